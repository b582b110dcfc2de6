// modes: jit
// options: -XX:-TieredCompilation
package optimizer;

import harness.Check;

/** Checks that fail often throw from compiled code just what the interpreter would, and with the same state. */
public final class FailedCheckTest
{
    private static final int ROUNDS = 4000;
    private static final int[] TABLE = {5, 0, 2};
    private static final Object[] CELLS = {0, null, "text", 1, 3, -1, 2};
    private static final Object LOCK = new Object();

    private static final class Progress
    {
        int steps;
    }

    private static int rate(Object cell, Progress progress)
    {
        Integer boxed = (Integer)cell;
        progress.steps++;
        int index = boxed.intValue();
        progress.steps++;
        int divisor = TABLE[index];
        progress.steps++;
        return 100 / divisor;
    }

    private static String describe(RuntimeException thrown)
    {
        StackTraceElement[] trace = thrown.getStackTrace();
        return thrown + " at " + trace[0] + " from " + trace[1];
    }

    private static String caughtByCaller(Object cell)
    {
        Progress progress = new Progress();
        try {
            synchronized (LOCK) { return "rate " + rate(cell, progress); }
        } catch (RuntimeException e) {
            return describe(e) + " after " + progress.steps + (Thread.holdsLock(LOCK) ? " locked" : "");
        }
    }

    private static synchronized long escaping(Object[] array, Object cell, int length)
    {
        array[0] = cell;
        return 7L % (new int[length].length + (Integer)cell);
    }

    private static String uncaught(Object cell, int length)
    {
        try {
            return "remainder " + escaping(new Integer[1], cell, length);
        } catch (RuntimeException e) {
            return describe(e) + Thread.holdsLock(FailedCheckTest.class);
        }
    }

    private static int caughtInLoop(int limit)
    {
        int sum = 0;
        for (int i = -2; i < limit; i++) {
            try {
                sum++;
                sum += 10 / TABLE[i];
            } catch (ArrayIndexOutOfBoundsException e) {
                sum += 100;
            } catch (ArithmeticException e) {
                sum += 1000;
            }
        }
        return sum;
    }

    private static int ignored(Object cell)
    {
        Progress progress = new Progress();
        try {
            return rate(cell, progress);
        } catch (NullPointerException | ClassCastException e) {
            return -progress.steps;
        } catch (RuntimeException e) {
            return -10 * progress.steps;
        }
    }

    private static RuntimeException thrownFor(Object cell)
    {
        try {
            throw new AssertionError(rate(cell, new Progress()));
        } catch (RuntimeException e) {
            return e;
        }
    }

    /** What is done to one exception must not show in the next, and more messages than are remembered stay right. */
    private static void checkIndependence(int round)
    {
        int index = 3 + round / 2 % 100;
        RuntimeException thrown = thrownFor(round % 8 < 6 ? (Object)index : round % 8 == 6 ? null : 1L);
        if (round % 8 < 6)
            Check.equal("Index " + index + " out of bounds for length 3", thrown.getMessage());
        else
            Check.contains(thrown.getMessage(), round % 8 == 6 ? "intValue" : "class java.lang.Long cannot be cast");
        Check.equal(0, thrown.getSuppressed().length);
        Check.equal("thrownFor", thrown.getStackTrace()[1].getMethodName());
        thrown.initCause(new Error()).addSuppressed(new Error());
        thrown.setStackTrace(new StackTraceElement[0]);
    }

    public static void main(String[] args)
    {
        String[] interpreted = new String[3 * CELLS.length];
        for (int i = 0; i < ROUNDS; i++) {
            Object cell = CELLS[i % CELLS.length];
            String outcome = caughtByCaller(cell) + uncaught(cell, i % 3 - 1);
            if (i < interpreted.length)
                interpreted[i] = outcome;
            Check.equal(interpreted[i % interpreted.length], outcome);
            Check.equal(new int[] {20, -1, 0, -30, -20, -20, 50}[i % CELLS.length], ignored(cell));
            Check.equal(7 + 400 + 1000 + 2 + 5, caughtInLoop(5));
            checkIndependence(i);
        }
        Check.contains(interpreted[1], "because \"");
        Check.contains(interpreted[4], "Index 3 out of bounds for length 3");
    }
}
