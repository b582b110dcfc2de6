// modes: int jit
package intrinsics;

import static harness.Check.check;
import static harness.Check.equal;

import java.util.Random;

/** Math's special cases, and its distance from StrictMath, which is itself within an ulp of the truth. */
public class MathTest {
    static final double INFINITY = Double.POSITIVE_INFINITY;
    static final double[] SPECIAL = {0, -0.0, 1, -1, 2, -2, 3, -3, INFINITY, -INFINITY, Double.NaN};

    static void near(double strict, double actual) {
        boolean exact = strict == 0 || !Double.isFinite(strict);
        check(exact ? Double.compare(strict, actual) == 0 : Math.abs(strict - actual) <= Math.ulp(strict),
                strict + " against " + actual);
    }

    static void compare(double x, double y) {
        near(StrictMath.sin(x), Math.sin(x));
        near(StrictMath.cos(x), Math.cos(x));
        near(StrictMath.tan(x), Math.tan(x));
        near(StrictMath.exp(x), Math.exp(x));
        near(StrictMath.log(x), Math.log(x));
        near(StrictMath.pow(x, y), Math.pow(x, y));
        equal(StrictMath.floor(x), Math.floor(x));
        equal(StrictMath.ceil(x), Math.ceil(x));
        equal(StrictMath.rint(x), Math.rint(x));
    }

    static double remainder(double x, double y) {
        return x % y;
    }

    /** The first answers are the interpreter's. The dividends lie round multiples, where the quotient rounds. */
    static void remainders(Random random) {
        double[][] cases = new double[150][];
        for (int i = 0; i < cases.length; i++) {
            double y = Math.scalb(random.nextGaussian(), i % 10 == 0 ? -1060 : random.nextInt(40));
            double x = y * (random.nextLong() >> 8 + random.nextInt(56));
            x = i % 3 == 0 ? x : i % 3 == 1 ? Math.nextDown(x) : Math.nextUp(x);
            if (i < 3 * SPECIAL.length) x = SPECIAL[i % SPECIAL.length];
            if (i >= 2 * SPECIAL.length && i < 4 * SPECIAL.length) y = SPECIAL[(i + i / 11) % SPECIAL.length];
            cases[i] = new double[] {x, y, remainder(x, y)};
        }
        for (int round = 0; round < 4; round++)
            for (double[] known : cases) equal(known[2], remainder(known[0], known[1]));
    }

    public static void main(String[] args) {
        for (double x : SPECIAL) {
            for (double y : SPECIAL) {
                compare(x, y);
            }
        }
        Random random = new Random(1);
        for (int i = 0; i < 3000; i++) {
            compare(random.nextGaussian() * 50, random.nextGaussian() * 5);
        }
        remainders(random);
        // No double is nearer to a multiple of half pi.
        compare(0x1.6ac5b262ca1ffp849, 1);
        compare(0x1.6ac5b262ca1ffp850, 1);
        double power = 1;
        for (int exponent = 0; exponent <= 22; exponent++, power *= 10) {
            equal((double) exponent, Math.log10(power));
            equal(power, Math.pow(10, exponent));
        }
        equal(Math.sqrt(1.0 / 723), Math.pow(1.0 / 723, 0.5));
        equal(0.0, Math.pow(-0.0, 0.5));
        equal(0x1p-54, Math.fma(0.1, 10, -1));
        equal(0x1p-26f, Math.fma(0.1f, 10f, -1f));
        equal(2.356194490192345, StrictMath.atan2(1, -1));
        equal(-1.0, StrictMath.IEEEremainder(7, 4));
        equal(1.1752011936438014, Math.sinh(1));
    }
}
