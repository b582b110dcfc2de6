// exports: java.base/jdk.internal.org.objectweb.asm
package harness;

import static jdk.internal.org.objectweb.asm.Opcodes.*;

import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.MethodVisitor;

/** For tests that assemble classes. */
public final class Constructors {
    /** Adds the public constructor that javac would give a class with this superclass. */
    public static void addDefault(ClassWriter writer, String superclass) {
        MethodVisitor code = writer.visitMethod(ACC_PUBLIC, "<init>", "()V", null, null);
        code.visitVarInsn(ALOAD, 0);
        code.visitMethodInsn(INVOKESPECIAL, superclass, "<init>", "()V", false);
        code.visitInsn(RETURN);
        code.visitMaxs(1, 1);
    }
}
