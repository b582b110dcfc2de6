// modes: jit
package interp;

import static harness.Check.*;

/** Compiled code hands its frames back at instructions that the translator fused away or kept operands aside for. */
public final class ResumeTest {
    private static final int WARM = 2000;
    private static final Object LOCK = new Object();

    private static String join(Object first, long second, Object third, int fourth, Object fifth, double sixth) {
        return first + " " + second + " " + third + " " + fourth + " " + fifth + " " + sixth;
    }

    private static int collect(int result) {
        System.gc();
        return result;
    }

    /** The operands below each comparison are the last uses of their locals. */
    private static String afterComparison(Object first, long number, double real) {
        return join(first, number, null, number < 100 ? real > 0.5 ? 1 : collect(2) : collect(3), "k", 1.5);
    }

    private static synchronized long inner(long[] values, int index) {
        synchronized (LOCK) {
            return index == 0 ? values[0] : values[collect(index)];
        }
    }

    private static String outer(Object kept, long[] values, int index) {
        synchronized (kept) {
            long stored = inner(values, index);
            return join(kept, stored, "x", (int) stored, values.length, inner(values, index));
        }
    }

    private static long loop(long wide, int turns, int rareTurn) {
        long sum = 0;
        for (int i = 0; i < turns; i++) {
            sum += (int) wide + wide + (i == rareTurn ? collect(1000) : 1);
        }
        return sum;
    }

    public static void main(String[] args) {
        StringBuilder kept = new StringBuilder("o");
        long[] values = {5, (1L << 32) + 6};
        for (int i = 0; i < WARM; i++) {
            equal("o 7 null 1 k 1.5", afterComparison(kept, 7, 1));
            equal("o 5 x 5 2 5.0", outer(kept, values, 0));
        }
        equal("n 7 null 2 k 1.5", afterComparison(new StringBuilder("n"), 7, Double.NaN));
        equal("m 4294967296 null 3 k 1.5", afterComparison(new StringBuilder("m"), 1L << 32, 1));
        equal("p 4294967302 x 6 2 4.294967302E9", outer(new StringBuilder("p"), values, 1));
        thrown(NullPointerException.class, () -> outer(kept, null, 0));
        check(!Thread.holdsLock(kept) && !Thread.holdsLock(LOCK) && !Thread.holdsLock(ResumeTest.class), "a monitor is held");

        long wide = (1L << 33) + 2;
        equal(200_000 * (wide + 3) + 999, loop(wide, 200_000, 150_000));
    }
}
