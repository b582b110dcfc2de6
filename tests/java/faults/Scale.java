// exports: java.base/jdk.internal.org.objectweb.asm
package faults;

import static harness.Check.*;
import static jdk.internal.org.objectweb.asm.Opcodes.*;

import harness.Constructors;
import harness.Threads;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.function.IntSupplier;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.MethodVisitor;

/** Usage: Scale classes|loaders|methods|threads COUNT. Makes and uses so many, for tests/scale to measure. */
public final class Scale extends ClassLoader {
    private static final int METHODS_PER_CLASS = 1000;

    public abstract static class Base implements IntSupplier {}

    /** A Base whose getAsInt calls so many methods of its own, and gives their number. */
    private Base define(String name, int methods) throws ReflectiveOperationException {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(V1_8, ACC_PUBLIC | ACC_SUPER, name, null, "faults/Scale$Base", null);
        Constructors.addDefault(writer, "faults/Scale$Base");
        MethodVisitor caller = writer.visitMethod(ACC_PUBLIC, "getAsInt", "()I", null, null);
        caller.visitInsn(ICONST_0);
        for (int i = 0; i < methods; i++) {
            MethodVisitor code = writer.visitMethod(ACC_PUBLIC, name + "_" + i, "()I", null, null);
            code.visitInsn(ICONST_1);
            code.visitInsn(IRETURN);
            code.visitMaxs(0, 0);
            caller.visitVarInsn(ALOAD, 0);
            caller.visitMethodInsn(INVOKEVIRTUAL, name, name + "_" + i, "()I", false);
            caller.visitInsn(IADD);
        }
        caller.visitInsn(IRETURN);
        caller.visitMaxs(0, 0);
        byte[] bytes = writer.toByteArray();
        return (Base) defineClass(name, bytes, 0, bytes.length).getConstructor().newInstance();
    }

    /** Every call site sees every class, and at the end they are all unloaded. */
    private static void classes(int count, int methods, boolean ownLoaders) throws ReflectiveOperationException {
        Scale shared = new Scale();
        List<Base> objects = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            objects.add((ownLoaders ? new Scale() : shared).define(ownLoaders ? "Same" : "Class" + i, methods));
            equal(methods, objects.get(i).getAsInt());
        }
        for (int round = 0; round < 40; round++) {
            long sum = 0;
            for (IntSupplier object : objects) {
                sum += object.getAsInt();
            }
            equal((long) count * methods, sum);
        }
        System.gc();
    }

    /** All are alive at once, and then queue for one monitor. */
    private static void threads(int count) throws Throwable {
        CountDownLatch started = new CountDownLatch(count);
        int[] ended = {0};
        Threads.parallel(count, index -> {
            synchronized (ended) {
                started.countDown();
                if (started.getCount() == 0) {
                    System.gc();
                    ended.notifyAll();
                }
                while (started.getCount() > 0) {
                    ended.wait();
                }
                ended[0]++;
            }
        });
        equal(count, ended[0]);
    }

    public static void main(String[] args) throws Throwable {
        int count = Integer.parseInt(args[1]);
        switch (args[0]) {
            case "classes" -> classes(count, 1, false);
            case "loaders" -> classes(count, 1, true);
            case "methods" -> classes(count / METHODS_PER_CLASS, METHODS_PER_CLASS, false);
            default -> threads(count);
        }
        System.gc();
    }
}
