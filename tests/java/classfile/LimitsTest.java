// exports: java.base/jdk.internal.org.objectweb.asm
// options: -Xss8m
// modes: default jit
package classfile;

import static harness.Check.check;
import static harness.Check.contains;
import static harness.Check.equal;
import static harness.Check.thrown;
import static jdk.internal.org.objectweb.asm.Opcodes.*;

import harness.Resident;
import harness.Threads;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import jdk.internal.org.objectweb.asm.AnnotationVisitor;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;

/** The largest of everything that a class file can hold. */
public class LimitsTest {
    static final String OBJECT = "java/lang/Object";
    static final int MOST = 65535, MOST_SLOTS = 255, DEEPEST_HIERARCHY = 4096, SMALL_STACK_BYTES = 256 << 10;

    static class Definer extends ClassLoader {
        Class<?> define(ClassWriter writer) {
            return define(writer.toByteArray());
        }

        Class<?> define(byte[] bytes) {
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
        long before = Resident.peakBytes();
        Object argument = new Object();
        check(method.invoke(null, argument) == argument, "the reference was not updated");
        check(Resident.peakBytes() - before < 200_000_000, "the collection took too much memory");
    }

    static Label[] labels(int count) {
        return Stream.generate(Label::new).limit(count).toArray(Label[]::new);
    }

    static void startHandler(MethodVisitor code, Label label) {
        code.visitLabel(label);
        code.visitFrame(F_SAME1, 0, null, 1, new Object[] {"java/lang/Throwable"});
    }

    /** The code must leave its argument alone and fall through, and then a collection must find the argument. */
    static void keepsArgument(int locals, Consumer<MethodVisitor> body) throws Exception {
        Method method = method("(Ljava/lang/Object;)Ljava/lang/Object;", 1, locals, body.andThen(code -> {
            collect(code);
            code.visitVarInsn(ALOAD, 0);
            code.visitInsn(ARETURN);
        }));
        Object argument = new Object();
        check(method.invoke(null, argument) == argument, "the reference was not updated");
    }

    /** Each of these would cost the square of its size if it were analysed simply, and so be refused. */
    static void largeButLinear() throws Exception {
        keepsArgument(1, code -> { // each handler is reached only from the one before
            Label[] starts = labels(30_000);
            for (int i = 1; i < starts.length; i++) {
                code.visitTryCatchBlock(starts[i - 1], starts[i], starts[i], "java/lang/Throwable");
            }
            Label end = new Label();
            code.visitVarInsn(ALOAD, 0);
            code.visitJumpInsn(IFNONNULL, end);
            code.visitLabel(starts[0]);
            code.visitInsn(ACONST_NULL);
            for (int i = 1; i < starts.length; i++) {
                code.visitInsn(ATHROW);
                startHandler(code, starts[i]);
            }
            code.visitInsn(POP);
            code.visitLabel(end);
            code.visitFrame(F_SAME, 0, null, 0, null);
        });
        keepsArgument(1, code -> { // the blocks run from last to first
            Label[] blocks = labels(10_000);
            for (int i = 0; i < blocks.length; i++) {
                if (i > 0) {
                    code.visitLabel(blocks[i]);
                    code.visitFrame(F_SAME, 0, null, 0, null);
                }
                code.visitJumpInsn(GOTO, blocks[(i + blocks.length - 1) % blocks.length]);
            }
            code.visitLabel(blocks[0]);
            code.visitFrame(F_SAME, 0, null, 0, null);
        });
        keepsArgument(9000, code -> { // each frame has one more local
            for (int local = 1; local < 9000; local++) {
                code.visitInsn(ICONST_0);
                code.visitVarInsn(ISTORE, local);
                code.visitFrame(F_APPEND, 1, new Object[] {INTEGER}, 0, null);
            }
        });
    }

    static void isTooComplex(int locals, Consumer<MethodVisitor> body) {
        ClassWriter writer = type(0, "Large", OBJECT);
        add(writer, "()V", 1, locals, body.andThen(code -> code.visitInsn(RETURN)));
        Class<?> type = new Definer().define(writer);
        equal("method 'void Large.run()' has too many handlers, branches and locals for its size",
                thrown(LinkageError.class, type::getMethods).getMessage());
    }

    /** Every handler covers every store, or every block. */
    static Consumer<MethodVisitor> overlappingHandlers(int handlers, int stores, int blocks) {
        return code -> {
            Label start = new Label(), end = new Label();
            for (int i = 0; i < handlers; i++) {
                code.visitTryCatchBlock(start, end, end, "java/lang/Throwable");
            }
            code.visitLabel(start);
            for (int i = 0; i < stores; i++) {
                code.visitInsn(i % 2 == 0 ? ICONST_0 : FCONST_0);
                code.visitVarInsn(i % 2 == 0 ? ISTORE : FSTORE, 0);
            }
            for (int i = 0; i < blocks; i++) {
                code.visitInsn(ACONST_NULL);
                code.visitInsn(MONITOREXIT);
            }
            code.visitInsn(RETURN);
            startHandler(code, end);
        };
    }

    static void beyondLinear() {
        isTooComplex(1, overlappingHandlers(4000, 4000, 0));
        isTooComplex(1, overlappingHandlers(1000, 0, 1000));
        isTooComplex(MOST, code -> { // each frame needs its own copy of the locals
            Object[] unused = new Object[MOST - 1];
            Arrays.fill(unused, TOP);
            code.visitInsn(NOP);
            code.visitFrame(F_FULL, unused.length, unused, 0, null);
            for (int i = 0; i < 2000; i++) {
                code.visitInsn(NOP);
                code.visitFrame(i % 2 == 0 ? F_CHOP : F_APPEND, 1, unused, 0, null);
            }
        });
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

    /** A class whose superclass, when it is asked for, has another, and so on for ever. */
    static void endlessSupertypes() {
        ClassLoader loader = new Definer() {
            @Override
            protected Class<?> findClass(String name) {
                return define(type(0, name, "T" + (Integer.parseInt(name.substring(1)) + 1)));
            }
        };
        thrown(StackOverflowError.class, () -> loader.loadClass("T1"));
    }

    /** Each dynamic constant is the argument of the next. ASM cannot write so many, since it recurses too. */
    static byte[] nestedConstants(int depth) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        String[] texts = {"Large", OBJECT, "java/lang/invoke/ConstantBootstraps", "explicitCast",
            "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/Class;Ljava/lang/Object;)"
                    + "Ljava/lang/Object;",
            "Ljava/lang/Object;", "run", "()Ljava/lang/Object;", "Code", "BootstrapMethods"};
        int innermost = 18;
        out.writeLong(0xCAFEBABEL << 32 | V11);
        out.writeShort(innermost + depth + 1);
        for (String text : texts) {
            out.write(1);
            out.writeUTF(text);
        }
        out.write(new byte[] {7, 0, 1, 7, 0, 2, 7, 0, 3, 12, 0, 4, 0, 5, 10, 0, 13, 0, 14}); // 11 to 15
        out.write(new byte[] {15, H_INVOKESTATIC, 0, 15, 12, 0, 7, 0, 6, 8, 0, 1}); // the handle, a name, a string
        for (int i = 0; i < depth; i++) {
            out.write(17);
            writeShorts(out, i, 17);
        }
        writeShorts(out, ACC_PUBLIC, 11, 12, 0, 0, 1, ACC_PUBLIC | ACC_STATIC, 7, 8, 1, 9, 0, 16, 1, 0, 0, 4);
        out.write(LDC + 1);
        out.writeShort(innermost + depth);
        out.write(ARETURN);
        writeShorts(out, 0, 0, 1, 10);
        out.writeInt(2 + 6 * depth);
        out.writeShort(depth);
        for (int i = 0; i < depth; i++) {
            writeShorts(out, 16, 1, innermost + i);
        }
        return bytes.toByteArray();
    }

    static void writeShorts(DataOutputStream out, int... values) throws IOException {
        for (int value : values) {
            out.writeShort(value);
        }
    }

    static void deepestConstants() throws Exception {
        equal("Large", new Definer().define(nestedConstants(20)).getMethod("run").invoke(null));
        Method deep = new Definer().define(nestedConstants(60_000)).getMethod("run");
        equal(StackOverflowError.class,
                thrown(InvocationTargetException.class, () -> deep.invoke(null)).getCause().getClass());
    }

    static void nestedAnnotations() throws Exception {
        ClassWriter writer = type(0, "Large", OBJECT);
        MethodVisitor code = writer.visitMethod(ACC_PUBLIC | ACC_STATIC, "run", "()V", null, null);
        Deque<AnnotationVisitor> open = new ArrayDeque<>(List.of(code.visitAnnotation("LNote;", true)));
        while (open.size() < 100_000) {
            open.push(open.peek().visitAnnotation("value", "LNote;"));
        }
        open.forEach(AnnotationVisitor::visitEnd);
        code.visitInsn(RETURN);
        code.visitMaxs(0, 0);
        equal("run", new Definer().define(writer).getMethod("run").getName());
    }

    public static void main(String[] args) throws Throwable {
        mostLocalsInMostBlocks();
        largeButLinear();
        beyondLinear();
        longestMethod();
        deepestOperandStack();
        mostConstants();
        mostMembers();
        mostParameters();
        mostDimensions();
        deepestHierarchy();
        nestedAnnotations();
        Threads.start(SMALL_STACK_BYTES, LimitsTest::endlessSupertypes).finish();
        Threads.start(SMALL_STACK_BYTES, LimitsTest::deepestConstants).finish();
    }
}
