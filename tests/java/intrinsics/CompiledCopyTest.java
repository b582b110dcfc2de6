// modes: hot exits
// options: -Xmn1m -XX:+VerifyHeap
package intrinsics;

import static harness.Check.check;
import static harness.Check.thrown;

import java.util.Arrays;

/** The copies and the zeroing that hot code does in line: every length, both ways of overlap, and bad bounds. */
public class CompiledCopyTest {
    static final int LENGTH = 80, START = 4;
    static final byte[] bytes = new byte[LENGTH];
    static final char[] chars = new char[LENGTH];
    static final int[] ints = new int[LENGTH];
    static final long[] longs = new long[LENGTH];
    static final Object[] boxes = new Object[LENGTH];
    static Object kept;

    static void reset() {
        for (int i = 0; i < LENGTH; i++) boxes[i] = (int) (longs[i] = ints[i] = chars[i] = (char) (bytes[i] = (byte) (i + 1)));
    }

    static void move(int from, int to, int count) {
        System.arraycopy(bytes, from, bytes, to, count);
        System.arraycopy(chars, from, chars, to, count);
        System.arraycopy(ints, from, ints, to, count);
        System.arraycopy(longs, from, longs, to, count);
        System.arraycopy(boxes, from, boxes, to, count);
    }

    static void checkMoved(int to, int count) {
        for (int i = 0; i < LENGTH; i++) {
            int expected = 1 + (i >= to && i < to + count ? i - to + START : i);
            check(bytes[i] == expected && chars[i] == expected && ints[i] == expected && longs[i] == expected
                    && (int) boxes[i] == expected, "moved");
        }
        reset();
    }

    static void moveConstantLengths(int to) {
        move(START, to, 0);
        checkMoved(to, 0);
        move(START, to, 1);
        checkMoved(to, 1);
        move(START, to, 3);
        checkMoved(to, 3);
        move(START, to, 7);
        checkMoved(to, 7);
        move(START, to, 25);
        checkMoved(to, 25);
    }

    static void copy(int from, int to) {
        byte[] someBytes = Arrays.copyOfRange(bytes, from, to), blank = new byte[to - from];
        char[] someChars = Arrays.copyOfRange(chars, from, to).clone();
        long[] someLongs = Arrays.copyOfRange(longs, from, to);
        int[] longer = Arrays.copyOf(Arrays.copyOfRange(ints, from, to), 2 * (to - from));
        long[][] matrix = new long[from % 4][to - from];
        check(someBytes.length == to - from && someChars.length == to - from && someLongs.length == to - from, "length");
        for (int i = 0; i < to - from; i++) {
            int expected = from + i < LENGTH ? from + i + 1 : 0;
            check(someBytes[i] == expected && someChars[i] == expected && someLongs[i] == expected && longer[i] == expected, "copied");
            check(blank[i] == 0 && longer[to - from + i] == 0, "zeroed");
            for (long[] row : matrix) check(row[i]++ == 0, "a row of its own");
        }
        kept = blank;
    }

    /** The original is made only where it escapes, which is after its clone. */
    static Object[] cloneLate(int value) {
        Object[] original = new Object[12];
        original[11] = new int[] {value};
        return original.clone();
    }

    public static void main(String[] args) {
        reset();
        for (int round = 0; round < 3000; round++) {
            int count = round % 71, to = round % 9;
            move(START, to, count);
            checkMoved(to, count);
            moveConstantLengths(to);
            copy(to, to + count);
            for (int i = 0; i < 40; i++) check(((int[]) cloneLate(i)[11])[0] == i && cloneLate(i)[3] == null, "cloned");
            Object[] some = Arrays.copyOf(boxes, count).clone();
            for (int i = 0; i < count; i++) check(some[i] == boxes[i], "cloned");
        }
        int most = Integer.MAX_VALUE;
        for (int[] bad : new int[][] {{-1, 0, 1}, {0, -1, 1}, {1, 1, -1}, {LENGTH, 0, 1}, {0, LENGTH + 1, 0}, {1, 1, most}, {most, 0, most}})
            thrown(ArrayIndexOutOfBoundsException.class, () -> move(bad[0], bad[1], bad[2]));
        checkMoved(0, 0);
        copy(LENGTH - 3, LENGTH + 20);
        thrown(IllegalArgumentException.class, () -> copy(2, 1));
        thrown(IllegalArgumentException.class, () -> copy(most, 1));
        thrown(ArrayIndexOutOfBoundsException.class, () -> copy(-1, 1));
        thrown(ArrayIndexOutOfBoundsException.class, () -> copy(LENGTH + 1, LENGTH + 1));
    }
}
