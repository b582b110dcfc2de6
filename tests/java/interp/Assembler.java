// exports: java.base/jdk.internal.org.objectweb.asm
package interp;

import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.MethodVisitor;

/** Makes methods that javac would not. Their classes are of version 49, which allows jsr and needs no stack maps. */
final class Assembler extends ClassLoader {
    private Assembler() {
        super(Assembler.class.getClassLoader());
    }

    static Class<?> define(Consumer<ClassWriter> members) {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(V1_5, ACC_PUBLIC, "Made", null, "java/lang/Object", null);
        members.accept(writer);
        byte[] bytes = writer.toByteArray();
        return new Assembler().defineClass("Made", bytes, 0, bytes.length);
    }

    static void addMethod(ClassWriter writer, int access, String descriptor, Consumer<MethodVisitor> body) {
        MethodVisitor code = writer.visitMethod(ACC_PUBLIC | ACC_STATIC | access, "run", descriptor, null, null);
        body.accept(code);
        code.visitMaxs(0, 0);
    }

    static Method method(int access, String descriptor, Consumer<MethodVisitor> body) {
        return define(writer -> addMethod(writer, access, descriptor, body)).getDeclaredMethods()[0];
    }

    static Method method(String descriptor, Consumer<MethodVisitor> body) {
        return method(0, descriptor, body);
    }

    static Object call(Method method, Object... arguments) throws Throwable {
        try {
            return method.invoke(null, arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }
}
