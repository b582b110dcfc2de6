// modes: jit
// options: -XX:CompileCommand=dontinline,*::step
// exports: java.base/jdk.internal.org.objectweb.asm
package optimizer;

import static jdk.internal.org.objectweb.asm.Opcodes.*;

import harness.Check;
import harness.Constructors;
import java.lang.invoke.MethodHandles;
import java.util.function.IntSupplier;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.MethodVisitor;

/** Before version 53, any method of a class may write its finals. */
public final class OldFinalTest {
    private static final String NAME = "optimizer/OldCounter";

    private static byte[] counterClass() {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(V1_8, ACC_PUBLIC, NAME, null, "java/lang/Object", new String[] {"java/util/function/IntSupplier"});
        writer.visitField(ACC_STATIC | ACC_FINAL, "count", "I", null, null);
        Constructors.addDefault(writer, "java/lang/Object");

        MethodVisitor next = writer.visitMethod(ACC_PUBLIC, "getAsInt", "()I", null, null);
        next.visitFieldInsn(GETSTATIC, NAME, "count", "I");
        next.visitInsn(ICONST_1);
        next.visitInsn(IADD);
        next.visitInsn(DUP);
        next.visitFieldInsn(PUTSTATIC, NAME, "count", "I");
        next.visitInsn(IRETURN);
        next.visitMaxs(0, 0);
        return writer.toByteArray();
    }

    /** getAsInt() gives how much step() has added to an instance's final field. */
    private static byte[] stepperClass() {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(V1_8, ACC_PUBLIC, NAME, null, "java/lang/Object", new String[] {"java/util/function/IntSupplier"});
        writer.visitField(ACC_FINAL, "count", "I", null, null);
        Constructors.addDefault(writer, "java/lang/Object");

        MethodVisitor step = writer.visitMethod(ACC_PUBLIC, "step", "()V", null, null);
        step.visitVarInsn(ALOAD, 0);
        loadCount(step);
        step.visitInsn(ICONST_1);
        step.visitInsn(IADD);
        step.visitFieldInsn(PUTFIELD, NAME, "count", "I");
        step.visitInsn(RETURN);
        step.visitMaxs(0, 0);

        MethodVisitor added = writer.visitMethod(ACC_PUBLIC, "getAsInt", "()I", null, null);
        loadCount(added);
        added.visitVarInsn(ALOAD, 0);
        added.visitMethodInsn(INVOKEVIRTUAL, NAME, "step", "()V", false);
        loadCount(added);
        added.visitInsn(SWAP);
        added.visitInsn(ISUB);
        added.visitInsn(IRETURN);
        added.visitMaxs(0, 0);
        return writer.toByteArray();
    }

    private static void loadCount(MethodVisitor method) {
        method.visitVarInsn(ALOAD, 0);
        method.visitFieldInsn(GETFIELD, NAME, "count", "I");
    }

    public static void main(String[] arguments) throws Exception {
        Class<?> type = MethodHandles.lookup().defineClass(counterClass());
        IntSupplier counter = (IntSupplier) type.getConstructor().newInstance();
        for (int expected = 1; expected <= 3000; expected++)
            Check.equal(expected, counter.getAsInt());

        Class<?> hidden = MethodHandles.lookup().defineHiddenClass(stepperClass(), true).lookupClass();
        IntSupplier stepper = (IntSupplier) hidden.getConstructor().newInstance();
        for (int round = 0; round < 3000; round++) Check.equal(1, stepper.getAsInt());
    }
}
