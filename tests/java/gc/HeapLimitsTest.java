// options: -Xmx24m
// modes: int jit
package gc;

import static harness.Check.check;
import static harness.Check.equal;
import static harness.Check.thrown;

public class HeapLimitsTest {
    static long held;

    static void fill(int blockBytes) {
        held = 0;
        for (Object[] chain = null; ; held += 40 + blockBytes) {
            chain = new Object[] {chain, new byte[blockBytes]};
        }
    }

    public static void main(String[] args) {
        equal(24 * Pressure.MB, Runtime.getRuntime().maxMemory());
        for (int blockBytes : new int[] {0, 1000, 2 * Pressure.MB}) {
            equal("Java heap space", thrown(OutOfMemoryError.class, () -> fill(blockBytes)).getMessage());
            check(held > 19 * Pressure.MB && held < 24 * Pressure.MB, "nearly all of the heap was usable: " + held);
        }
        equal("Requested array size exceeds VM limit",
                thrown(OutOfMemoryError.class, () -> Pressure.sink = new byte[Integer.MAX_VALUE]).getMessage());
        equal("Java heap space",
                thrown(OutOfMemoryError.class, () -> Pressure.sink = new long[Integer.MAX_VALUE - 2]).getMessage());
        equal("-2", thrown(NegativeArraySizeException.class, () -> Pressure.sink = new int[0][-2]).getMessage());
        for (long word : new long[2 * Pressure.MB]) {
            check(word == 0, "reused memory is zeroed");
        }
    }
}
