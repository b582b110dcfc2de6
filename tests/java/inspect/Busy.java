// exports: java.base/jdk.internal.org.objectweb.asm
package inspect;

import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;

/** Computes in a thread and a class whose names would be markup, if a page let them. */
public class Busy extends ClassLoader {
    static volatile Object kept;

    static int churn(int seed) {
        for (int i = 0; i < 1000; i++) {
            seed = seed * 31 + i;
        }
        kept = new int[100];
        return seed;
    }

    Method defineOddMethod(String markup) {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(Opcodes.V17, Opcodes.ACC_PUBLIC, markup, null, "java/lang/Object", null);
        MethodVisitor code = writer.visitMethod(Opcodes.ACC_PUBLIC | Opcodes.ACC_STATIC,
                "\"'&amp\n%s\u202e\ud800\0", "()Ljava/lang/Object;", null, null);
        code.visitLdcInsn(markup);
        code.visitInsn(Opcodes.ARETURN);
        code.visitMaxs(0, 0);
        byte[] file = writer.toByteArray();
        return defineClass(null, file, 0, file.length).getDeclaredMethods()[0];
    }

    public static void main(String[] args) throws Exception {
        Method odd = new Busy().defineOddMethod(args[0]);
        for (int i = 0; i < 50_000; i++) {
            kept = odd.invoke(null);
        }
        ByteBuffer direct = ByteBuffer.allocateDirect(3 << 20);
        Thread thread = new Thread(() -> {
            for (int i = 0; i < 300_000; i++) {
                direct.putInt(0, churn(i));
            }
        }, args[0]);
        thread.start();
        thread.join();
    }
}
