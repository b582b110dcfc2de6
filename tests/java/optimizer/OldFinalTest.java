// modes: jit
// exports: java.base/jdk.internal.org.objectweb.asm
package optimizer;

import static jdk.internal.org.objectweb.asm.Opcodes.*;

import harness.Check;
import harness.Constructors;
import java.lang.invoke.MethodHandles;
import java.util.function.IntSupplier;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.MethodVisitor;

/** Before version 53, any method of a class may write its static finals. */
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

    public static void main(String[] arguments) throws Exception {
        Class<?> type = MethodHandles.lookup().defineClass(counterClass());
        IntSupplier counter = (IntSupplier) type.getConstructor().newInstance();
        for (int expected = 1; expected <= 3000; expected++)
            Check.equal(expected, counter.getAsInt());
    }
}
