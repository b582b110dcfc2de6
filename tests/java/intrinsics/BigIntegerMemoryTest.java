// options: -Xint -Xms400m -Xmx400m
package intrinsics;

import static harness.Check.check;
import static harness.Check.contains;
import static harness.Check.equal;
import static harness.Check.thrown;

import harness.Check.Action;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;

/** With too little native memory for the operands' copies, or for GMP's own work, the program gets an error. */
public class BigIntegerMemoryTest {
    static final long MB = 1 << 20, SPARE_BYTES = 100 * MB;

    static long addressSpaceBytes() throws Exception {
        return 4096 * Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ")[0]);
    }

    static void limitAddressSpace(long bytes) throws Exception {
        String pid = "--pid=" + ProcessHandle.current().pid();
        equal(0, new ProcessBuilder("prlimit", pid, "--as=" + bytes).inheritIO().start().waitFor());
    }

    static BigInteger ofMegabytes(int count) {
        return BigInteger.ONE.shiftLeft((int) (8 * count * MB)).subtract(BigInteger.valueOf(3));
    }

    static void runsOut(Action action) {
        contains(thrown(OutOfMemoryError.class, action).getMessage(), "native memory");
    }

    public static void main(String[] args) throws Throwable {
        BigInteger small = ofMegabytes(1), large = ofMegabytes(30), huge = ofMegabytes(120);
        BigInteger exponent = small.shiftRight(1000), square = small.multiply(small);
        /* Starting the first process starts a thread, which takes address space. */
        limitAddressSpace(Long.MAX_VALUE);
        limitAddressSpace(addressSpaceBytes() + SPARE_BYTES);
        long before = addressSpaceBytes();

        runsOut(() -> large.multiply(large));
        runsOut(() -> BigInteger.TEN.modPow(exponent, small));
        runsOut(() -> large.toString(3));
        runsOut(() -> huge.remainder(small));
        runsOut(() -> huge.divideAndRemainder(small));
        runsOut(() -> huge.divide(small));
        runsOut(() -> small.gcd(huge));
        runsOut(() -> huge.modInverse(small));
        runsOut(huge::sqrt);

        check(addressSpaceBytes() < before + SPARE_BYTES / 4, "the failures leaked");
        equal(square, small.multiply(small));
    }
}
