// modes: hot
package optimizer;

import harness.Check;

/** What is computed from a new array's length stays behind the check that its size is not negative. */
public final class NegativeLengthTest {
    private static final int ROUNDS = 1000, TRIPS = 20;
    private static final int[] TABLE = {1, 2, 3, 4};
    private static int[] latest;

    /** Only the optimiser sees which array the inner loop reads, and the allocation's check cannot leave its arm. */
    private static int fromLengths(int size, int trips) {
        int sum = 0;
        for (int i = 0; i < trips; i++) {
            if (i % 2 == 1) continue;
            latest = new int[size];
            for (int j = 0; j < trips; j++) sum += 12 / ((latest.length >> 1) + 1) + TABLE[Math.min(latest.length, 3)];
        }
        return sum;
    }

    public static void main(String[] args) {
        for (int round = 0; round < ROUNDS; round++) Check.equal(2000, fromLengths(3, TRIPS));
        Check.thrown(NegativeArraySizeException.class, () -> fromLengths(-2, TRIPS));
        Check.thrown(NegativeArraySizeException.class, () -> fromLengths(Integer.MIN_VALUE / 2, TRIPS));
    }
}
