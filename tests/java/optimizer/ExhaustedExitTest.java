// modes: hot
// options: -Xmx16m -XX:CompileCommand=quiet -XX:CompileCommand=dontinline,optimizer.ExhaustedExitTest::fill
// exports: java.base/jdk.internal.org.objectweb.asm
package optimizer;

import static jdk.internal.org.objectweb.asm.Opcodes.*;

import harness.Check;
import java.lang.invoke.MethodHandles;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.MethodVisitor;

/** An exit that must make eliminated objects when the stack or the heap is full. */
public final class ExhaustedExitTest {
    private static final int ROUNDS = 2000;
    private static final Object OUTER = new Object(), INNER = new Object();
    private static int deepest = 5;
    private static boolean filling;
    private static Object[] kept, caught;

    private static void recurse(int depth, int value) {
        Integer integer = value;
        Long wide = (long) value;
        Short narrow = (short) value;
        Character letter = (char) value;
        int[] array = {value};
        try {
            if (depth < deepest) recurse(depth + 1, value);
        } catch (StackOverflowError e) {
            caught = new Object[] {integer, wide, narrow, letter, array[0]};
        }
    }

    private static void boxesAtOverflow(int value) {
        recurse(0, value);
        Object[] fresh = {value, (long) value, (short) value, (char) value, value};
        for (int i = 0; i < fresh.length; i++) {
            Check.equal(fresh[i], caught[i]);
            boolean isCached = value <= 127 && value >= (fresh[i] instanceof Character ? 0 : -128);
            Check.equal(isCached, fresh[i] == caught[i]);
        }
    }

    /** Divides 100 by its argument, in a method that declares half a megabyte of locals. */
    private static void divideSpaciously(MethodVisitor code) {
        code.visitIntInsn(BIPUSH, 100);
        code.visitVarInsn(ILOAD, 1);
        code.visitInsn(IDIV);
        code.visitInsn(IRETURN);
        code.visitMaxs(2, 65000);
    }

    /** The same, after many other divisions at which many arrays are eliminated. */
    private static void divideAmongArrays(MethodVisitor code) {
        int arrays = 100, divisions = 50, firstArray = 2;
        for (int i = 0; i < arrays; i++) {
            code.visitInsn(ICONST_1);
            code.visitIntInsn(NEWARRAY, T_INT);
            code.visitVarInsn(ASTORE, firstArray + i);
        }
        for (int i = divisions; i >= 0; i--) {
            code.visitIntInsn(BIPUSH, 100);
            code.visitVarInsn(ILOAD, 1);
            code.visitIntInsn(BIPUSH, i);
            code.visitInsn(IADD);
            code.visitInsn(IDIV);
            code.visitInsn(i > 0 ? POP : NOP);
        }
        for (int i = 0; i < arrays; i++) {
            code.visitVarInsn(ALOAD, firstArray + i);
            code.visitInsn(ICONST_0);
            code.visitInsn(IALOAD);
            code.visitInsn(IADD);
        }
        code.visitInsn(IRETURN);
        code.visitMaxs(3, firstArray + arrays);
    }

    private static IntUnaryOperator divider(String name, Consumer<MethodVisitor> body) throws Exception {
        ClassWriter writer = new ClassWriter(0);
        writer.visit(V17, ACC_PUBLIC, "optimizer/" + name, null, "java/lang/Object",
                new String[] {"java/util/function/IntUnaryOperator"});
        MethodVisitor code = writer.visitMethod(ACC_PUBLIC, "<init>", "()V", null, null);
        code.visitVarInsn(ALOAD, 0);
        code.visitMethodInsn(INVOKESPECIAL, "java/lang/Object", "<init>", "()V", false);
        code.visitInsn(RETURN);
        code.visitMaxs(1, 1);
        body.accept(writer.visitMethod(ACC_PUBLIC, "applyAsInt", "(I)I", null, null));
        Class<?> divider = MethodHandles.lookup().defineClass(writer.toByteArray());
        return (IntUnaryOperator) divider.getConstructor().newInstance();
    }

    /** Divides by zero as near to the stack's end as that works. */
    private static boolean dividesAtOverflow(IntUnaryOperator divider) {
        try {
            return dividesAtOverflow(divider);
        } catch (StackOverflowError overflow) {
            try {
                divider.applyAsInt(0);
                return false;
            } catch (ArithmeticException e) {
                return true;
            }
        }
    }

    private static void fill() {
        while (filling) kept = new Object[] {kept};
    }

    private static final class Tally {
        long count, second, third, fourth, fifth, sixth;

        synchronized void add() {
            fill();
            count++;
        }
    }

    private static long handlerReadsObject() {
        Tally tally = new Tally();
        tally.count = 7;
        try {
            synchronized (INNER) {
                fill();
            }
        } catch (OutOfMemoryError e) {
            return tally.count;
        }
        return 0;
    }

    private static synchronized long lockIsElided() {
        synchronized (INNER) {
            Tally tally = new Tally();
            tally.add();
            return tally.count;
        }
    }

    /** The heap stays full from one attempt to the next. Either the handler sees its object, or the error comes out. */
    private static void objectsAtFullHeap() {
        int wrong = 0;
        synchronized (OUTER) {
            for (int attempt = 0; attempt < 6; attempt++) {
                try {
                    wrong += (attempt % 2 == 0 ? handlerReadsObject() : lockIsElided()) == 7 ? 0 : 1;
                } catch (OutOfMemoryError e) {
                    wrong += holdsOnlyOuter() ? 0 : 1;
                }
            }
        }
        kept = null;
        Check.equal(0, wrong);
    }

    private static boolean holdsOnlyOuter() {
        return Thread.holdsLock(OUTER) && !Thread.holdsLock(INNER) && !Thread.holdsLock(ExhaustedExitTest.class);
    }

    public static void main(String[] args) throws Exception {
        IntUnaryOperator spacious = divider("Spacious", ExhaustedExitTest::divideSpaciously);
        IntUnaryOperator crowded = divider("Crowded", ExhaustedExitTest::divideAmongArrays);
        for (int i = 0; i < ROUNDS; i++) {
            Check.equal(20, spacious.applyAsInt(5));
            Check.equal(20, crowded.applyAsInt(5));
            recurse(0, i);
            handlerReadsObject();
            lockIsElided();
        }
        synchronized (OUTER) {
            Check.check(holdsOnlyOuter(), "a monitor is still held");
        }
        deepest = Integer.MAX_VALUE;
        for (int value : new int[] {127, 128, -128, -129, 0}) boxesAtOverflow(value);
        Check.check(dividesAtOverflow(spacious), "a division by zero gave a result");
        Check.check(dividesAtOverflow(crowded), "a division by zero gave a result");
        filling = true;
        objectsAtFullHeap();
    }
}
