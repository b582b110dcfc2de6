// exports: java.base/jdk.internal.org.objectweb.asm
package cache;

import static jdk.internal.org.objectweb.asm.Opcodes.*;

import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.MethodVisitor;

/** Defines and runs classes, half of which have its argument in their names. */
public class Generator extends ClassLoader {
    public static void main(String[] arguments) throws Exception {
        Generator loader = new Generator();
        for (int number = 0; number < 400; number++) {
            String name = "Made" + number + (number % 2 == 0 ? "" : "_" + arguments[0]);
            ClassWriter writer = new ClassWriter(0);
            writer.visit(V17, ACC_PUBLIC, name, null, "java/lang/Object", null);
            MethodVisitor code = writer.visitMethod(ACC_STATIC, "<clinit>", "()V", null, null);
            for (int i = 0; i < 1000; i++)
                code.visitInsn(NOP);
            code.visitInsn(RETURN);
            code.visitMaxs(0, 0);
            byte[] bytes = writer.toByteArray();
            loader.defineClass(name, bytes, 0, bytes.length);
            Class.forName(name, true, loader);
        }
    }
}
