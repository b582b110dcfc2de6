// exports: java.base/jdk.internal.org.objectweb.asm
// modes: default int jit
package interp;

import static harness.Check.*;
import static interp.Assembler.*;
import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.lang.reflect.Method;
import jdk.internal.org.objectweb.asm.Label;

/** Legal bytecode that javac does not write. */
public final class OddCodeTest {
    public static void main(String[] args) throws Throwable {
        subroutineWithLocalOfEitherType();
        nullMessageAfterSubroutine();
        loopTestedAtItsEnd();
        sparseLocals();
        narrowing();
        farFields();
        unstructuredLocking();
    }

    private static void repeat(Method method, Object expected, Object... arguments) throws Throwable {
        for (int i = 0; i < 300; i++) {
            equal(expected, call(method, arguments));
        }
    }

    private static void subroutineWithLocalOfEitherType() throws Throwable {
        Method method = method("(I)Ljava/lang/String;", code -> {
            Label subroutine = new Label();
            code.visitLdcInsn(0x12345678);
            code.visitVarInsn(ISTORE, 1);
            code.visitJumpInsn(JSR, subroutine);
            code.visitVarInsn(ILOAD, 1);
            code.visitMethodInsn(INVOKESTATIC, "java/lang/Integer", "toHexString", "(I)Ljava/lang/String;", false);
            code.visitVarInsn(ASTORE, 1);
            code.visitJumpInsn(JSR, subroutine);
            code.visitVarInsn(ALOAD, 1);
            code.visitInsn(ARETURN);

            Label done = new Label();
            code.visitLabel(subroutine);
            code.visitVarInsn(ASTORE, 2);
            code.visitVarInsn(ILOAD, 0);
            code.visitJumpInsn(IFEQ, done);
            code.visitMethodInsn(INVOKESTATIC, "java/lang/System", "gc", "()V", false);
            code.visitLabel(done);
            code.visitVarInsn(RET, 2);
        });
        equal("12345678", call(method, 1));
        repeat(method, "12345678", 0);
    }

    /** HotSpot does not say what was null in code that only a ret reaches. */
    private static void nullMessageAfterSubroutine() throws Throwable {
        Method method = method("([I)I", code -> {
            Label subroutine = new Label();
            code.visitJumpInsn(JSR, subroutine);
            code.visitVarInsn(ALOAD, 0);
            code.visitInsn(ARRAYLENGTH);
            code.visitInsn(IRETURN);

            code.visitLabel(subroutine);
            code.visitVarInsn(ASTORE, 1);
            code.visitVarInsn(RET, 1);
        });
        equal("Cannot read the array length",
                thrown(NullPointerException.class, () -> call(method, (Object) null)).getMessage());
    }

    /** The body is reached only by a backward branch, with the sum on the operand stack. */
    private static void loopTestedAtItsEnd() throws Throwable {
        Method method = method("(I)I", code -> {
            Label body = new Label();
            Label test = new Label();
            code.visitInsn(ICONST_0);
            code.visitJumpInsn(GOTO, test);
            code.visitLabel(body);
            code.visitVarInsn(ILOAD, 0);
            code.visitIincInsn(0, -1);
            code.visitInsn(IADD);
            code.visitLabel(test);
            code.visitVarInsn(ILOAD, 0);
            code.visitJumpInsn(IFGT, body);
            code.visitInsn(IRETURN);
        });
        repeat(method, 500500, 1000);
    }

    private static void sparseLocals() throws Throwable {
        repeat(method("(J)J", code -> {
            code.visitVarInsn(LLOAD, 0);
            code.visitVarInsn(LSTORE, 65533);
            code.visitVarInsn(LLOAD, 65533);
            code.visitVarInsn(LLOAD, 0);
            code.visitInsn(LADD);
            code.visitInsn(LRETURN);
        }), 1L << 41, 1L << 40);
    }

    /** Passes an int through a result and through a field of a narrower type. */
    private static void narrowing() throws Throwable {
        int wide = 0x1234_8182;
        int[] narrowed = {0, (byte) wide, (char) wide, (short) wide};
        for (int i = 0; i < narrowed.length; i++) {
            String type = "ZBCS".substring(i, i + 1);
            Class<?> made = define(writer -> {
                writer.visitField(ACC_STATIC, "field", type, null, null);
                addMethod(writer, 0, "(I)" + type, code -> {
                    code.visitVarInsn(ILOAD, 0);
                    code.visitInsn(IRETURN);
                });
                addMethod(writer, 0, "(II)I", code -> {
                    code.visitVarInsn(ILOAD, 0);
                    code.visitMethodInsn(INVOKESTATIC, "Made", "run", "(I)" + type, false);
                    code.visitVarInsn(ILOAD, 1);
                    code.visitFieldInsn(PUTSTATIC, "Made", "field", type);
                    code.visitFieldInsn(GETSTATIC, "Made", "field", type);
                    code.visitInsn(IADD);
                    code.visitInsn(IRETURN);
                });
            });
            repeat(made.getMethod("run", int.class, int.class), 2 * narrowed[i], wide, wide);
        }
        repeat(method("([Z)I", code -> {
            code.visitVarInsn(ALOAD, 0);
            code.visitInsn(ICONST_0);
            code.visitInsn(DUP2);
            code.visitInsn(ICONST_3);
            code.visitInsn(BASTORE);
            code.visitInsn(BALOAD);
            code.visitInsn(IRETURN);
        }), 1, new boolean[1]);
    }

    private static void farFields() throws Throwable {
        int count = 9000;
        Class<?> made = define(writer -> {
            for (int i = 0; i < count; i++) {
                writer.visitField(ACC_STATIC, "f" + i, "J", null, null);
            }
            addMethod(writer, 0, "(J)J", code -> {
                code.visitInsn(LCONST_0);
                for (String field : new String[] {"f0", "f" + (count - 1)}) {
                    code.visitVarInsn(LLOAD, 0);
                    code.visitFieldInsn(PUTSTATIC, "Made", field, "J");
                    code.visitFieldInsn(GETSTATIC, "Made", field, "J");
                    code.visitInsn(LADD);
                }
                code.visitInsn(LRETURN);
            });
        });
        repeat(made.getMethod("run", long.class), -2L << 40, -1L << 40);
    }

    private static Method locking(int access, int... steps) {
        return method(access, "(Ljava/lang/Object;Ljava/lang/Object;)V", code -> {
            for (int i = 0; i < steps.length; i += 2) {
                code.visitVarInsn(ALOAD, steps[i + 1]);
                code.visitInsn(steps[i]);
            }
            code.visitInsn(RETURN);
        });
    }

    private static void unstructuredLocking() throws Throwable {
        Object first = new Object();
        Object second = new Object();
        repeat(locking(0, MONITORENTER, 0, MONITORENTER, 1, MONITOREXIT, 0, MONITOREXIT, 1), null, first, second);
        thrown(IllegalMonitorStateException.class, () -> call(locking(0, MONITORENTER, 0), first, second));
        check(!Thread.holdsLock(first) && !Thread.holdsLock(second), "a monitor outlived its frame");
        synchronized (first) {
            thrown(IllegalMonitorStateException.class, () -> call(locking(0, MONITOREXIT, 0), first, second));
            check(Thread.holdsLock(first), "a callee released its caller's monitor");
        }
        Method releasing = locking(ACC_SYNCHRONIZED, MONITOREXIT, 0);
        thrown(IllegalMonitorStateException.class, () -> call(releasing, releasing.getDeclaringClass(), second));
        check(!Thread.holdsLock(releasing.getDeclaringClass()), "a synchronized method kept its monitor");
    }
}
