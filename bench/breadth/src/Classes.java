import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.lang.invoke.LambdaMetafactory;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Proxy;
import java.util.function.IntUnaryOperator;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;

final class Classes {
    static final class Loader extends ClassLoader {
        Class<?> define(byte[] file) throws ClassNotFoundException {
            return Class.forName(defineClass(null, file, 0, file.length).getName(), true, this);
        }
    }

    static byte[] classFile(int methods) {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_FRAMES);
        writer.visit(V11, ACC_PUBLIC, "Made", null, "java/lang/Object", null);
        for (int i = 0; i < methods; i++) {
            MethodVisitor code = writer.visitMethod(ACC_PUBLIC | ACC_STATIC, "m" + i, "(I)I", null, null);
            Label zero = new Label();
            code.visitVarInsn(ILOAD, 0);
            code.visitJumpInsn(IFEQ, zero);
            code.visitLdcInsn("text " + i);
            code.visitMethodInsn(INVOKEVIRTUAL, "java/lang/String", "length", "()I", false);
            code.visitVarInsn(ISTORE, 0);
            code.visitLabel(zero);
            code.visitVarInsn(ILOAD, 0);
            code.visitInsn(IRETURN);
            code.visitMaxs(0, 0);
        }
        return writer.toByteArray();
    }

    private static int interned;

    public static void main(String[] args) throws Throwable {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        for (int methods : new int[] {1, 2000}) {
            byte[] file = classFile(methods);
            Probe.time("define-" + methods, () -> new Loader().define(file));
            Probe.time("define-and-call-" + methods,
                    () -> new Loader().define(file).getMethod("m0", int.class).invoke(null, 1));
            Probe.time("define-and-list-" + methods, () -> new Loader().define(file).getDeclaredMethods().length);
            Probe.time("define-hidden-" + methods, () -> lookup.defineHiddenClass(file, true).lookupClass().isHidden());
        }
        MethodType type = MethodType.methodType(int.class, int.class);
        MethodHandle abs = lookup.findStatic(Math.class, "abs", type);
        Probe.time("make-lambda", () -> ((IntUnaryOperator) LambdaMetafactory.metafactory(lookup, "applyAsInt",
                MethodType.methodType(IntUnaryOperator.class), type, abs, type).getTarget().invoke()).applyAsInt(-1));
        Probe.time("make-proxy", () -> Proxy.newProxyInstance(new Loader(), new Class<?>[] {CharSequence.class},
                (self, method, arguments) -> "proxy").toString());
        Probe.time("absent-class", () -> Class.forName(Object.class.getModule(), "java.lang.Absent"));
        Probe.time("resource", () -> Object.class.getResourceAsStream("Object.class").readAllBytes().length);
        Probe.time("intern-old", () -> new String("main").intern());
        Probe.time("intern-new", () -> Integer.toString(interned++).intern());
    }
}
