// exports: java.base/jdk.internal.org.objectweb.asm
// options: -Xss8m
package classfile;

import static harness.Check.check;
import static harness.Check.contains;
import static harness.Check.equal;
import static harness.Check.thrown;
import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;

/** The largest of everything that a class file can hold. */
public class LimitsTest {
    static final String OBJECT = "java/lang/Object";
    static final int MOST = 65535, MOST_SLOTS = 255, DEEPEST_HIERARCHY = 4096;

    static class Definer extends ClassLoader {
        Class<?> define(ClassWriter writer) {
            byte[] bytes = writer.toByteArray();
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    static ClassWriter type(int access, String name, String parent, String... interfaces) {
        ClassWriter writer = new ClassWriter(0);
        writer.visit(V11, ACC_PUBLIC | access, name, null, parent, interfaces);
        return writer;
    }

    static void add(ClassWriter writer, String descriptor, int stack, int locals, Consumer<MethodVisitor> body) {
        MethodVisitor code = writer.visitMethod(ACC_PUBLIC | ACC_STATIC, "run", descriptor, null, null);
        body.accept(code);
        code.visitMaxs(stack, locals);
    }

    static Method method(String descriptor, int stack, int locals, Consumer<MethodVisitor> body) {
        ClassWriter writer = type(0, "Large", OBJECT);
        add(writer, descriptor, stack, locals, body);
        return new Definer().define(writer).getDeclaredMethods()[0];
    }

    static void collect(MethodVisitor code) {
        code.visitMethodInsn(INVOKESTATIC, "java/lang/System", "gc", "()V", false);
    }

    /** Often enough to be stitched and compiled. */
    static void repeat(Object expected, Method method, Object... arguments) throws Exception {
        for (int i = 0; i < 3000; i++) {
            equal(expected, method.invoke(null, arguments));
        }
    }

    static void longestMethod() throws Exception {
        int steps = (MOST - 3) / 3;
        repeat(steps + 1, method("(I)I", 1, 1, code -> {
            for (int i = 0; i < steps; i++) {
                code.visitIincInsn(0, 1);
            }
            code.visitInsn(NOP);
            code.visitVarInsn(ILOAD, 0);
            code.visitInsn(IRETURN);
        }), 1);
    }

    static long peakKilobytes() throws Exception {
        return Long.parseLong(Files.readString(Path.of("/proc/self/status")).split("VmHWM:\\s*")[1].split(" ")[0]);
    }

    /** A collection must find the one reference. A table of each local at each block would take 2.6 GB. */
    static void mostLocalsInMostBlocks() throws Exception {
        Method method = method("(Ljava/lang/Object;)Ljava/lang/Object;", 1, MOST, code -> {
            for (int i = 0; i < 20_000; i++) {
                Label next = new Label();
                code.visitJumpInsn(GOTO, next);
                code.visitLabel(next);
                code.visitFrame(F_SAME, 0, null, 0, null);
            }
            code.visitVarInsn(ALOAD, 0);
            code.visitVarInsn(ASTORE, MOST - 1);
            collect(code);
            code.visitVarInsn(ALOAD, MOST - 1);
            code.visitInsn(ARETURN);
        });
        long before = peakKilobytes();
        Object argument = new Object();
        check(method.invoke(null, argument) == argument, "the reference was not updated");
        check(peakKilobytes() - before < 200_000, "the collection took too much memory");
    }

    static void deepestOperandStack() throws Exception {
        int depth = 30_000;
        equal(depth, method("()I", MOST, 0, code -> {
            for (int i = 0; i < depth; i++) {
                code.visitInsn(ICONST_1);
            }
            collect(code);
            for (int i = 1; i < depth; i++) {
                code.visitInsn(IADD);
            }
            code.visitInsn(IRETURN);
        }).invoke(null));
    }

    static void mostConstants() throws Exception {
        ClassWriter writer = type(0, "Large", OBJECT);
        int[] last = {100_000};
        add(writer, "()I", 1, 0, code -> {
            writer.newUTF8("Code");
            while (writer.newConst(last[0]) < MOST - 1) {
                last[0]++;
            }
            code.visitLdcInsn(last[0]);
            code.visitInsn(IRETURN);
        });
        repeat(last[0], new Definer().define(writer).getMethod("run"));
    }

    static void mostMembers() {
        ClassWriter writer = type(ACC_ABSTRACT, "Large", OBJECT);
        for (int i = 0; i < MOST; i++) {
            String name = "m" + i / 256, type = "LT" + i % 256 + ";";
            writer.visitField(ACC_PRIVATE, name, type, null, null);
            writer.visitMethod(ACC_ABSTRACT, name, "()" + type, null, null);
        }
        equal(0, new Definer().define(writer).getConstructors().length);
    }

    static void mostParameters() throws Throwable {
        Method sum = method("(" + "I".repeat(MOST_SLOTS) + ")I", 2, MOST_SLOTS, code -> {
            code.visitInsn(ICONST_0);
            for (int i = 0; i < MOST_SLOTS; i++) {
                code.visitVarInsn(ILOAD, i);
                code.visitInsn(IADD);
            }
            code.visitInsn(IRETURN);
        });
        Object[] arguments = new Object[MOST_SLOTS];
        Arrays.setAll(arguments, i -> i);
        repeat(MOST_SLOTS * (MOST_SLOTS - 1) / 2, sum, arguments);
        thrown(ClassFormatError.class,
                () -> method("(" + "J".repeat(128) + ")V", 0, 256, code -> code.visitInsn(RETURN)));
    }

    static void mostDimensions() throws Exception {
        String name = "[".repeat(MOST_SLOTS) + "I";
        Object array = method("()Ljava/lang/Object;", MOST_SLOTS, 0, code -> {
            for (int i = 0; i < MOST_SLOTS; i++) {
                code.visitInsn(ICONST_1);
            }
            code.visitMultiANewArrayInsn(name, MOST_SLOTS);
            code.visitInsn(ARETURN);
        }).invoke(null);
        equal(name, array.getClass().getName());
        thrown(IllegalArgumentException.class, () -> Array.newInstance(Class.forName(name), 1));
        for (int i = 0; i < MOST_SLOTS; i++) {
            array = Array.get(array, 0);
        }
        equal(0, array);
    }

    /** Interfaces and classes count alike. */
    static void deepestHierarchy() {
        Definer definer = new Definer();
        Class<?> top = definer.define(type(ACC_INTERFACE | ACC_ABSTRACT, "T1", OBJECT));
        Class<?> bottom = definer.define(type(0, "T2", OBJECT, "T1"));
        for (int depth = 3; depth <= DEEPEST_HIERARCHY; depth++) {
            bottom = definer.define(type(0, "T" + depth, "T" + (depth - 1)));
        }
        check(top.isAssignableFrom(bottom), "the deepest class has lost its interface");
        ClassWriter over = type(0, "Over", bottom.getName());
        contains(thrown(LinkageError.class, () -> definer.define(over)).getMessage(),
                "class Over has more than 4096 levels of supertypes");
    }

    public static void main(String[] args) throws Throwable {
        mostLocalsInMostBlocks();
        longestMethod();
        deepestOperandStack();
        mostConstants();
        mostMembers();
        mostParameters();
        mostDimensions();
        deepestHierarchy();
    }
}
