// modes: int stress
package intrinsics;

import static harness.Check.check;
import static harness.Check.equal;
import static harness.Check.thrown;
import static java.math.BigInteger.ONE;
import static java.math.BigInteger.TEN;
import static java.math.BigInteger.TWO;
import static java.math.BigInteger.ZERO;

import java.math.BigInteger;
import java.util.Random;

/** The replaced operations, checked through those that are not: adding, shifting, parsing, multiplying by a word. */
public class BigIntegerTest {
    static final Random random = new Random(1);

    static BigInteger number(int bits) {
        BigInteger number = new BigInteger(bits, random).setBit(bits - 1);
        return random.nextBoolean() ? number : number.negate();
    }

    static BigInteger product(BigInteger x, BigInteger y) {
        BigInteger sum = ZERO;
        for (int shift = 0; shift < y.abs().bitLength(); shift += 31) {
            int digit = y.abs().shiftRight(shift).intValue() & Integer.MAX_VALUE;
            sum = sum.add(x.multiply(BigInteger.valueOf(digit)).shiftLeft(shift));
        }
        return y.signum() < 0 ? sum.negate() : sum;
    }

    public static void main(String[] args) {
        int[] sizes = {1, 32, 33, 64, 97, 700, 2049, 3000, 4200, 8000};
        for (int xBits : sizes) {
            for (int yBits : sizes) {
                arithmetic(number(xBits), number(yBits));
            }
        }
        BigInteger prime = ONE.shiftLeft(521).subtract(ONE);
        BigInteger x = number(500);
        equal(ONE, x.modPow(prime.subtract(ONE), prime));
        equal(ONE, x.modInverse(prime).multiply(x).mod(prime));
        equal(BigInteger.valueOf(24), TWO.modPow(TEN, BigInteger.valueOf(1000)));
        equal(ZERO, TEN.modInverse(ONE));
        equal(ZERO, TEN.modPow(TEN, ONE));
        equal(TEN, ZERO.gcd(TEN.negate()));
        equal(ZERO, ZERO.divide(TEN));
        equal("10", TEN.toString(99));
        equal("0", ZERO.toString());
        equal("BigInteger divide by zero", thrown(ArithmeticException.class, () -> TEN.divide(ZERO)).getMessage());
        equal("BigInteger not invertible.", thrown(ArithmeticException.class, () -> TWO.modInverse(TEN)).getMessage());
        thrown(ArithmeticException.class, () -> TEN.negate().sqrt());
        thrown(NullPointerException.class, () -> TEN.gcd(null));
        constants(x);
    }

    /** Programs write {@code x.mod(y) == ZERO}, and the class library's own code makes that work. */
    static void constants(BigInteger x) {
        BigInteger huge = TEN.pow(3000);
        BigInteger large = TEN.pow(900);
        check(TEN.mod(TWO) == ZERO && huge.remainder(large) == ZERO, "no remainder");
        check(TWO.divide(TEN) == ZERO && large.divide(huge) == ZERO, "no quotient");
        check(TEN.divideAndRemainder(TWO)[1] == ZERO && TWO.divideAndRemainder(TEN)[0] == ZERO, "one of a pair");
        check(ZERO.sqrt() == ZERO && ZERO.gcd(large) == large && ZERO.toString() == "0", "of zero");
        check(x.modInverse(ONE) == ZERO && large.add(ONE).modInverse(TEN) == ONE, "inverses");
    }

    static void arithmetic(BigInteger x, BigInteger y) {
        equal(product(x, y), x.multiply(y));
        BigInteger[] parts = x.divideAndRemainder(y);
        equal(x, parts[0].multiply(y).add(parts[1]));
        check(parts[1].abs().compareTo(y.abs()) < 0 && parts[1].signum() != -x.signum(), "the remainder's range");
        equal(parts, new BigInteger[] {x.divide(y), x.remainder(y)});
        equal(x.abs(), x.multiply(y).gcd(x.multiply(y.add(ONE))));
        equal(x.abs(), x.multiply(x).sqrt());
        int radix = 2 + random.nextInt(35);
        equal(x, new BigInteger(x.toString(radix), radix));
    }
}
