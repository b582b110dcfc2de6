// exports: java.base/jdk.internal.org.objectweb.asm
package cache;

import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.lang.reflect.Method;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.MethodVisitor;

/** As a script engine does, generates a class with its argument in its name, descriptors and strings, and runs it. */
public class Script extends ClassLoader {
    public static void main(String[] arguments) throws Exception {
        String name = "script" + arguments[0];
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(V17, ACC_PUBLIC, name, null, "java/lang/Object", null);
        MethodVisitor code = writer.visitMethod(ACC_PUBLIC | ACC_STATIC, "name", "(L" + name + ";)Ljava/lang/String;",
                null, null);
        code.visitLdcInsn("from " + name);
        code.visitInsn(ARETURN);
        code.visitMaxs(0, 0);
        byte[] bytes = writer.toByteArray();
        Class<?> script = new Script().defineClass(name, bytes, 0, bytes.length);
        Method method = script.getMethod("name", script);
        Object result = null;
        for (int turn = 0; turn < 5000; turn++)
            result = method.invoke(null, (Object) null);
        System.out.println(result);
    }
}
