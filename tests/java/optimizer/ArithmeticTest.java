// modes: hot
// options: -XX:CompileCommand=compileonly,optimizer.ArithmeticTest::*
package optimizer;

import harness.Check;
import java.util.Arrays;
import java.util.function.Supplier;

/** Methods of Math that the compiler expands give, at their edges, what their own code gave in the interpreter. */
public final class ArithmeticTest {
    private static final double[] REALS = {0, -0.0, 0.5, -0.5, 0.49999999999999994, 0.49999997f, -1e-30, 2.5, -2.5,
        0x1p23 + 1, 0x1p52 + 1, -0x1p52 + 0.5, 0x1p31, -0x1p63, 1e300, Double.NEGATIVE_INFINITY, Double.NaN};
    private static final long[] WHOLES = {1, 7, 8, 1L << 31, 3037000500L, Long.MAX_VALUE, -9, -1, 0, Long.MIN_VALUE};

    private static double[] ofReals(double x, double y) {
        float f = (float) x;
        return new double[] {Math.round(x), Math.round(x) & 0xFFFF, Math.round(f), Math.min(x, y), Math.max(x, y),
            Math.min(f, (float) y), Math.max(f, (float) y), Math.max(0, x), Math.min(f, 0), Math.max(-0.0, x),
            Math.min(x, -0.0), Math.max(-1, Math.min(1, f)), Math.max(x, Double.NaN)};
    }

    private static long[] ofWholes(long x, long y) {
        return new long[] {Math.floorMod(x, 8L), Math.floorMod((int) x, 10), Long.compare(x, y),
            Integer.compare((int) x, (int) y), Math.floorMod(x, y)};
    }

    private static long product(long x, long y) {
        return Math.multiplyExact(x, y);
    }

    private static String orFailure(Supplier<String> result) {
        try {
            return result.get();
        } catch (ArithmeticException e) {
            return e.getMessage();
        }
    }

    private static String[] edges() {
        StringBuilder lines = new StringBuilder();
        for (int i = 0; i < REALS.length; i++)
            for (int j : new int[] {0, 1, REALS.length - 1})
                lines.append(Arrays.toString(ofReals(REALS[i], REALS[j]))).append('\n');
        for (long x : WHOLES)
            for (long y : WHOLES)
                lines.append(orFailure(() -> Arrays.toString(ofWholes(x, y))))
                        .append(orFailure(() -> Long.toString(product(x, y)))).append('\n');
        return lines.toString().split("\n");
    }

    public static void main(String[] args) {
        String[] interpreted = edges();
        for (int round = 1; round < 500; round++) {
            ofReals(round, 3);
            ofWholes(round, 3);
            product(round, 3);
        }
        String[] compiled = edges();
        for (int i = 0; i < interpreted.length; i++) Check.equal(interpreted[i], compiled[i]);
    }
}
