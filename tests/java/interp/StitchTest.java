// options: -XX:StitchThreshold=40 -XX:CompileThreshold=1000000000 -XX:-UseShippedCode
// modes: default stress
package interp;

import static harness.Check.*;

/** Stitched code leaving the paths that it was made from. Each case warms up on one path, then takes another. */
public final class StitchTest {
    private static final int WARM = 3000;

    static class Cell {
        int count;
        int[] values = {1, 2, 3};
        Cell next;

        int at(int index) { return values[index]; }

        int twiceAt(int index) { return index < 0 ? -1 : at(index) + at(index); }

        int countThenRead(int index) {
            count++;
            return values[index];
        }

        int readThenCount(int index) {
            int value = values[index];
            count += value;
            return value;
        }

        int consume(int left) {
            left -= count;
            return values[left];
        }

        int sum(int a, long b, int c, int d, Cell e) { return a + (int) b + c + d + e.count; }
    }

    static final class Other extends Cell {
        @Override int at(int index) { return 100; }
    }

    public static void main(String[] args) {
        copiedCalleesThrowFromTheirOwnFrames();
        storesHappenOnce();
        argumentsSurviveARedoneCall();
        checksAreRenewedAfterAWrite();
        recursionOverflowsAndUnwinds();
    }

    private static int twiceAt(Cell cell, int index) { return cell.twiceAt(index); }

    private static void copiedCalleesThrowFromTheirOwnFrames() {
        Cell cell = new Cell();
        for (int i = 0; i < WARM; i++) {
            equal(2 * (i % 3 + 1), twiceAt(cell, i % 3));
        }
        equal(-1, twiceAt(cell, -5));
        equal(200, twiceAt(new Other(), 0));
        StackTraceElement[] trace = thrown(ArrayIndexOutOfBoundsException.class, () -> twiceAt(cell, 3)).getStackTrace();
        equal("at twiceAt twiceAt",
                trace[0].getMethodName() + " " + trace[1].getMethodName() + " " + trace[2].getMethodName());
        contains(thrown(NullPointerException.class, () -> twiceAt(null, 0)).getMessage(), "Cell.twiceAt(int)");
    }

    private static int both(Cell cell, int first, int second) {
        return cell.readThenCount(first) + cell.countThenRead(second);
    }

    private static void storesHappenOnce() {
        Cell cell = new Cell();
        for (int i = 0; i < WARM; i++) {
            equal(2, both(cell, 0, 0));
        }
        thrown(ArrayIndexOutOfBoundsException.class, () -> both(cell, 0, 7));
        thrown(ArrayIndexOutOfBoundsException.class, () -> both(cell, 7, 0));
        equal(2 * WARM + 2, cell.count);
    }

    private static int consumeAndSum(Cell cell, int left, Cell last) {
        return cell.consume(left) + cell.sum(left, 2, 3, left + 1, last);
    }

    private static void argumentsSurviveARedoneCall() {
        Cell cell = new Cell();
        cell.count = 10;
        for (int i = 0; i < WARM; i++) {
            equal(2 + 11 + 2 + 3 + 12 + 10, consumeAndSum(cell, 11, cell));
        }
        contains(thrown(ArrayIndexOutOfBoundsException.class, () -> consumeAndSum(cell, 20, cell)).getMessage(), "Index 10 ");
        contains(thrown(NullPointerException.class, () -> consumeAndSum(cell, 11, null)).getMessage(), "\"e\" is null");
    }

    private static int third(Cell cell) {
        cell = cell.next;
        cell = cell.next;
        return cell.count;
    }

    private static void checksAreRenewedAfterAWrite() {
        Cell ring = new Cell();
        ring.next = ring;
        for (int i = 0; i < WARM; i++) {
            equal(0, third(ring));
        }
        Cell last = new Cell();
        thrown(NullPointerException.class, () -> third(last));
        ring.next = last;
        thrown(NullPointerException.class, () -> third(ring));
    }

    private static int entered;
    private static int left;

    private static synchronized int descend(int depth) {
        entered++;
        try {
            return depth == 0 ? 0 : 1 + descend(depth - 1);
        } finally {
            left++;
        }
    }

    private static void recursionOverflowsAndUnwinds() {
        equal(WARM, descend(WARM));
        thrown(StackOverflowError.class, () -> descend(-1));
        equal(entered, left);
        check(!Thread.holdsLock(StitchTest.class), "unwinding left a monitor held");
        equal(WARM, descend(WARM));
    }
}
