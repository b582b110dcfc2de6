// modes: hot
package optimizer;

import harness.Check;
import java.math.BigInteger;

/** A loop that multiplies a value by itself is not a product of independent factors, which vectors could share out. */
public final class ProductTest {
    private static final int STEPS = 11, ROUNDS = 3000;
    private static int field;

    private static int squares(int x, int steps) {
        for (int i = 0; i < steps; i++) x *= x;
        return x;
    }

    private static int fourthPowers(int x, int steps) {
        for (int i = 0; i < steps; i++) {
            x *= x;
            x *= x;
        }
        return x;
    }

    private static long wideFourthPowers(long x, int steps) {
        for (int i = 0; i < steps; i++) {
            x *= x;
            x *= x;
        }
        return x;
    }

    private static short narrowSquares(short x, int steps) {
        for (int i = 0; i < steps; i++) x *= x;
        return x;
    }

    private static int squaresOfField(int x, int steps) {
        field = x;
        for (int i = 0; i < steps; i++) field *= field;
        return field;
    }

    /** Gives x ^ 2 ^ steps times factor ^ (2 ^ steps - 1). */
    private static int scaledSquares(int x, int factor, int steps) {
        for (int i = 0; i < steps; i++) x = x * factor * x;
        return x;
    }

    private static long power(long base, long exponent) {
        return BigInteger.valueOf(base).modPow(BigInteger.valueOf(exponent), BigInteger.ONE.shiftLeft(64)).longValue();
    }

    public static void main(String[] arguments) {
        int x = 12347;
        long square = power(x, 1L << STEPS), fourth = power(x, 1L << 2 * STEPS), scale = power(3, (1L << STEPS) - 1);
        for (int round = 0; round < ROUNDS; round++) {
            Check.equal((int) square, squares(x, STEPS));
            Check.equal((int) fourth, fourthPowers(x, STEPS));
            Check.equal(fourth, wideFourthPowers(x, STEPS));
            Check.equal((short) square, narrowSquares((short) x, STEPS));
            Check.equal((int) square, squaresOfField(x, STEPS));
            Check.equal((int) (square * scale), scaledSquares(x, 3, STEPS));
        }
    }
}
