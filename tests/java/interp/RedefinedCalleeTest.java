// options: -javaagent:$JARS/Rewriter.jar
// exports: java.base/jdk.internal.org.objectweb.asm
// modes: default int
package interp;

import static harness.Check.equal;

import java.lang.instrument.ClassFileTransformer;
import java.security.ProtectionDomain;
import jdk.internal.org.objectweb.asm.*;

/** Callees that were cached, run in line or copied into a running caller are replaced all the same. */
public final class RedefinedCalleeTest {
    static class Target {
        int value = 1;

        int getter() { return value; }

        int small() { return value + 1; }

        static int looping(int turns) {
            int sum = 0;
            while (turns-- > 0) {
                sum++;
            }
            return sum;
        }
    }

    /** Makes every method of Target return ten times what it did. */
    static final class Multiplier implements ClassFileTransformer {
        @Override
        public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
            if (old != Target.class) {
                return null;
            }
            ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
            new ClassReader(bytes).accept(new ClassVisitor(Opcodes.ASM8, writer) {
                @Override
                public MethodVisitor visitMethod(int access, String method, String type, String generic, String[] thrown) {
                    return new MethodVisitor(Opcodes.ASM8, super.visitMethod(access, method, type, generic, thrown)) {
                        @Override
                        public void visitInsn(int opcode) {
                            if (opcode == Opcodes.IRETURN) {
                                super.visitIntInsn(Opcodes.BIPUSH, 10);
                                super.visitInsn(Opcodes.IMUL);
                            }
                            super.visitInsn(opcode);
                        }
                    };
                }
            }, 0);
            return writer.toByteArray();
        }
    }

    /** Has a loop so that it is really called, and its caller's code is on the stack meanwhile. */
    private static void redefineAt(int step, int chosen) throws Exception {
        for (int candidate = step; candidate <= step; candidate++) {
            if (candidate == chosen) {
                Rewriter.instrumentation.addTransformer(new Multiplier(), true);
                Rewriter.instrumentation.retransformClasses(Target.class);
            }
        }
    }

    public static void main(String[] args) throws Exception {
        Target target = new Target();
        int redefinedAt = 1500;
        for (int i = 0; i < 2 * redefinedAt; i++) {
            redefineAt(i, redefinedAt);
            int sum = target.getter() + target.small() + Target.looping(3);
            equal(i < redefinedAt ? 6 : 60, sum);
        }
    }
}
