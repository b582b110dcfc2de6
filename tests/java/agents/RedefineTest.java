// options: -javaagent:$JARS/RedefineTest.jar=greeting
// exports: java.base/jdk.internal.org.objectweb.asm
// modes: int jit stress
package agents;

import static harness.Check.check;
import static harness.Check.contains;
import static harness.Check.equal;
import static harness.Check.thrown;

import harness.ClassFiles;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.math.BigInteger;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.function.UnaryOperator;
import jdk.internal.org.objectweb.asm.ClassReader;
import jdk.internal.org.objectweb.asm.ClassVisitor;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;
import jdk.internal.org.objectweb.asm.RecordComponentVisitor;

/** Transforming, redefining and retransforming classes through java.lang.instrument. */
public class RedefineTest {
    static Instrumentation instrumentation;

    public static void premain(String argument, Instrumentation given) {
        equal("greeting", argument);
        instrumentation = given;
    }

    static class Target {
        static int calls;

        String word() {
            calls++;
            return "one";
        }

        String around(Runnable inside) {
            inside.run();
            return "one " + word();
        }
    }

    static class Late {
        static String word() {
            return "one";
        }
    }

    record Box<T>(T content) {}

    static byte[] edited(byte[] bytes, UnaryOperator<ClassVisitor> editor) {
        ClassWriter writer = new ClassWriter(0);
        new ClassReader(bytes).accept(editor.apply(writer), 0);
        return writer.toByteArray();
    }

    static byte[] replaced(byte[] bytes, Object constant, Object replacement) {
        return edited(bytes, next -> new ClassVisitor(Opcodes.ASM8, next) {
            @Override
            public MethodVisitor visitMethod(int access, String name, String type, String generic, String[] thrown) {
                return new MethodVisitor(Opcodes.ASM8, super.visitMethod(access, name, type, generic, thrown)) {
                    @Override
                    public void visitLdcInsn(Object value) {
                        super.visitLdcInsn(value.equals(constant) ? replacement : value);
                    }
                };
            }
        });
    }

    static class Editor implements ClassFileTransformer {
        final String target;
        final String from;
        final String to;
        byte[] seen;

        Editor(String target, String from, String to) {
            this.target = target;
            this.from = from;
            this.to = to;
        }

        @Override
        public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
            if (!target.equals(name)) {
                return null;
            }
            seen = bytes;
            return replaced(bytes, from, to);
        }
    }

    static void redefine(byte[] bytes) {
        try {
            instrumentation.redefineClasses(new ClassDefinition(Target.class, bytes));
        } catch (ClassNotFoundException | UnmodifiableClassException e) {
            throw new AssertionError(e);
        }
    }

    static String hotCaller(Target target) {
        return target.word();
    }

    static void redefinition() throws Exception {
        byte[] original = ClassFiles.named("agents/RedefineTest$Target");
        Target target = new Target();
        for (String word : new String[] {"one", "two", "three", "one"}) {
            redefine(replaced(original, "one", word));
            for (int i = 0; i < 1000; i++) {
                equal(word, hotCaller(target));
            }
        }
        equal(4000, Target.calls);
        equal("one two", target.around(() -> redefine(replaced(original, "one", "two"))));

        thrown(VerifyError.class, () -> redefine(replaced(original, "one", 1.5f)));
        thrown(ClassFormatError.class, () -> redefine(Arrays.copyOf(original, 100)));
        thrown(NoClassDefFoundError.class, () -> redefine(ClassFiles.named("agents/RedefineTest$Late")));
        byte[] withField = edited(original, next -> new ClassVisitor(Opcodes.ASM8, next) {
            @Override
            public void visitEnd() {
                visitField(0, "extra", "I", null, null);
            }
        });
        contains(thrown(UnsupportedOperationException.class, () -> redefine(withField)).getMessage(), "schema");
        equal("two", target.word());
    }

    static void recordComponents() throws Exception {
        byte[] erased = edited(ClassFiles.named("agents/RedefineTest$Box"), next -> new ClassVisitor(Opcodes.ASM8, next) {
            @Override
            public RecordComponentVisitor visitRecordComponent(String name, String type, String generic) {
                return super.visitRecordComponent(name, type, null);
            }
        });
        thrown(UnsupportedOperationException.class, () -> instrumentation.redefineClasses(new ClassDefinition(Box.class, erased)));
    }

    /** What an agent that cannot retransform has done stays; what the others did is undone each time. */
    static void retransformation() throws Exception {
        Editor fixed = new Editor("agents/RedefineTest$Late", "one", "two");
        Editor removable = new Editor(fixed.target, "two", "three");
        instrumentation.addTransformer(removable, true);
        instrumentation.addTransformer(fixed, false);
        equal("three", Late.word());
        instrumentation.removeTransformer(fixed);
        instrumentation.removeTransformer(removable);
        instrumentation.retransformClasses(Late.class);
        equal("two", Late.word());
    }

    static void object() throws Exception {
        Editor editor = new Editor("java/lang/Object", "@", "#");
        instrumentation.addTransformer(editor, true);
        instrumentation.retransformClasses(Object.class);
        String changed = new Object().toString();
        instrumentation.removeTransformer(editor);
        instrumentation.retransformClasses(Object.class);
        contains(changed, "Object#");
        contains(new Object().toString(), "Object@");
    }

    static void questions() {
        Runnable lambda = () -> {};
        check(!instrumentation.isModifiableClass(lambda.getClass()), "a hidden class is modifiable");
        thrown(UnmodifiableClassException.class, () -> instrumentation.retransformClasses(int[].class));
        check(instrumentation.getObjectSize(new long[100]) >= 800, "an array is too small");
        check(Arrays.asList(instrumentation.getAllLoadedClasses()).contains(Target.class), "a class is not listed");
        Class<?>[] initiated = instrumentation.getInitiatedClasses(RedefineTest.class.getClassLoader());
        check(Arrays.asList(initiated).contains(Late.class), "an initiated class is not listed");
    }

    static long mix(long value) {
        return Math.multiplyHigh(value, value) + Long.rotateLeft(value, 1);
    }

    static void makeReturn(Class<?> type, String method, int constant, int returning) throws Exception {
        byte[] bytes = edited(ClassFiles.named(type.getName().replace('.', '/')), next -> new ClassVisitor(Opcodes.ASM8, next) {
            @Override
            public MethodVisitor visitMethod(int access, String name, String descriptor, String generic, String[] thrown) {
                MethodVisitor code = super.visitMethod(access, name, descriptor, generic, thrown);
                if (!name.equals(method)) {
                    return code;
                }
                code.visitInsn(constant);
                code.visitInsn(returning);
                code.visitMaxs(2, 4);
                return null;
            }
        });
        instrumentation.redefineClasses(new ClassDefinition(type, bytes));
    }

    static void intrinsics() throws Exception {
        for (int i = 0; i < 1000; i++) {
            equal(6, mix(3));
        }
        makeReturn(Math.class, "multiplyHigh", Opcodes.LCONST_1, Opcodes.LRETURN);
        equal(7, mix(3));
        makeReturn(Long.class, "rotateLeft", Opcodes.LCONST_1, Opcodes.LRETURN);
        equal(2, mix(3));
        makeReturn(BigInteger.class, "gcd", Opcodes.ACONST_NULL, Opcodes.ARETURN);
        equal(null, BigInteger.TEN.gcd(BigInteger.TWO));
    }

    public static void main(String[] args) throws Exception {
        redefinition();
        recordComponents();
        retransformation();
        object();
        questions();
        if (!Boolean.getBoolean("stress")) {
            intrinsics();
        }
    }
}
