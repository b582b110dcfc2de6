// modes: jit hot
// options: -XX:CompileCommand=quiet -XX:CompileCommand=dontinline,optimizer.MisreadTest::*
package optimizer;

import harness.Check;
import java.util.Arrays;
import java.util.Random;
import java.util.function.IntToLongFunction;

/** Code that GCC 12.2 compiles wrongly if it is left to. The first calls are interpreted, and give the right answers. */
public final class MisreadTest {
    private static final int CASES = 8, ROUNDS = 150, LENGTH = 200;
    private static final int[] LEVELS = new Random(5).ints(LENGTH, -60, 60).toArray();
    private static final double[] SAMPLES = new Random(6).doubles(LENGTH, -9, 9).toArray();
    private static double total;

    private static long lastSignal(int[] levels, int count) {
        boolean on = false;
        for (int i = 0; i < count; i++) {
            if (levels[i] > 0) on = true;
            if (levels[i + 70] > 0) on = false;
        }
        return on ? 1 : 0;
    }

    private static long lastChannel(int[] levels, int count) {
        int channel = 0;
        for (int i = 0; i < count; i++) {
            for (int side = 0; side < 2; side++) if (levels[2 * i + side] > 0) channel = side + 1;
        }
        return channel;
    }

    private static long swappedSum(double[] samples, int count) {
        double sum = 0;
        for (int i = 0; i < count; i++) {
            sum += samples[2 * i + 1];
            sum += samples[2 * i];
        }
        return Double.doubleToLongBits(sum);
    }

    private static long balance(int[] levels) {
        int left = 0, right = 0;
        for (int i = 0; i < 6; i++) {
            left += levels[2 * i];
            right += levels[2 * i + 1];
        }
        return left < -40 || left > 40 ? right : -right;
    }

    private static double[] rotate(double[] points, double[] turns, int count) {
        for (int i = 0; i < count; i++) {
            double x = points[2 * i], y = points[2 * i + 1], cos = turns[2 * i], sin = turns[2 * i + 1];
            points[2 * i] = x * cos - y * sin;
            points[2 * i + 1] = x * sin + y * cos;
        }
        return points;
    }

    private static double[] shearBesideFma(double[] points, double[] factors, int count) {
        points[LENGTH - 1] = Math.fma(points[0], factors[1], count);
        for (int i = 0; i < count; i++) {
            double x = factors[2 * i] * factors[2 * i] - points[2 * i];
            double y = factors[2 * i + 1] * factors[2 * i + 1] + points[2 * i + 1];
            points[2 * i] = x;
            points[2 * i + 1] = y;
        }
        return points;
    }

    private static int crossedBounds(int x) {
        return x < 1 ? 1 : Math.min(x, 0);
    }

    /** An integer has no negative zero, so a small negative number comes back as the positive one. */
    private static long wholeParts(double[] samples, int count) {
        long signs = 0;
        for (int i = 0; i < count; i++) {
            double fraction = samples[i] / 8;
            signs = 31 * signs + Double.hashCode((double) (int) fraction) + Double.hashCode((double) (long) -fraction);
        }
        return signs;
    }

    private static long wholePartCarried(float value, int count) {
        for (int i = 0; i < count; i++) value = (int) value;
        return Float.floatToRawIntBits(value);
    }

    /** In these, no sample from the 100th on passes the test, so the sum is still the negative zero that it began as. */
    private static long sumIf(double sum, double[] samples, int from) {
        for (int i = from; i < from + 100; i++) if (samples[i] > 0) sum += samples[i];
        return Double.doubleToRawLongBits(sum);
    }

    private static long floatSumIf(double[] samples, int from) {
        float sum = -0f;
        for (int i = from; i < from + 100; i++) if (samples[i] > 0) sum += (float) samples[i];
        return Float.floatToRawIntBits(sum);
    }

    private static long widenedSumIf(float sum, double[] samples, int from) {
        for (int i = from; i < from + 100; i++) if (samples[i] > 0) sum += 0.5;
        return Float.floatToRawIntBits(sum);
    }

    private static long sumOfChoices(double sum, double[] samples, int from) {
        for (int i = from; i < from + 100; i++) sum -= samples[i] > 0 ? 1.0 : 0.0;
        return Double.doubleToRawLongBits(sum);
    }

    private static long storedSumIf(double[] samples, int from) {
        total = -0.0;
        for (int i = from; i < from + 100; i++) if (samples[i] > 0) total += samples[i];
        return Double.doubleToRawLongBits(total);
    }

    private static long storedChoiceOfSum(double[] samples, int from) {
        total = -0.0;
        for (int i = from; i < from + 100; i++) total = samples[i] > 0 ? total + samples[i] : total;
        return Double.doubleToRawLongBits(total);
    }

    private static void staysTheSame(IntToLongFunction function) {
        long[] expected = new long[CASES];
        for (int n = 0; n < CASES; n++) expected[n] = function.applyAsLong(n);
        for (int round = 0; round < ROUNDS; round++) {
            for (int n = 0; n < CASES; n++) Check.equal(expected[n], function.applyAsLong(n));
        }
    }

    public static void main(String[] arguments) {
        staysTheSame(n -> lastSignal(LEVELS, 16 + 8 * n));
        staysTheSame(n -> lastChannel(Arrays.copyOfRange(LEVELS, 7 * n, LENGTH), 64));
        staysTheSame(n -> swappedSum(SAMPLES, 16 + 8 * n));
        staysTheSame(n -> balance(Arrays.copyOfRange(LEVELS, 12 * n, LENGTH)));
        staysTheSame(n -> Arrays.hashCode(rotate(SAMPLES.clone(), SAMPLES, 16 + 8 * n)));
        staysTheSame(n -> Arrays.hashCode(shearBesideFma(SAMPLES.clone(), SAMPLES, 16 + 8 * n)));
        staysTheSame(n -> crossedBounds(LEVELS[n]));
        staysTheSame(n -> wholeParts(SAMPLES, 16 + 8 * n));
        staysTheSame(n -> wholePartCarried(-0.2f * n, 16 + 8 * n));

        double[] fading = SAMPLES.clone();
        Arrays.fill(fading, 100, LENGTH, -1);
        staysTheSame(n -> sumIf(-0.0, fading, n > 0 ? n : 100));
        staysTheSame(n -> floatSumIf(fading, n > 0 ? n : 100));
        staysTheSame(n -> widenedSumIf(-0f, fading, n > 0 ? n : 100));
        staysTheSame(n -> sumOfChoices(-0.0, fading, n > 0 ? n : 100));
        staysTheSame(n -> storedSumIf(fading, n > 0 ? n : 100));
        staysTheSame(n -> storedChoiceOfSum(fading, n > 0 ? n : 100));
    }
}
