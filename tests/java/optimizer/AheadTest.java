// modes: jit hot
// options: -XX:CompileCommand=quiet -XX:CompileCommand=dontinline,optimizer.AheadTest::*Until*
package optimizer;

import harness.Check;
import java.util.Arrays;
import sun.misc.Unsafe;

/** What a loop works out ahead does no harm if it ends first, and passes over no check that would fail. */
public final class AheadTest {
    private static final int ROUNDS = 2000, ROWS = 40, LAST_ROW = 32, WIDTH = 50, NEVER = -1;
    private static final Unsafe UNSAFE = findUnsafe();

    private static Unsafe findUnsafe() {
        try {
            var field = Unsafe.class.getDeclaredField("theUnsafe");
            field.setAccessible(true);
            return (Unsafe) field.get(null);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    private static long sumsUntil(long[] rows, int last) {
        double total = 0;
        for (int i = 0; i < rows.length; i++) {
            long row = rows[i];
            double sum = 0;
            for (int j = 0; j < WIDTH; j++) sum += UNSAFE.getLong(row + 8L * j);
            total += sum;
            if (i == last) break;
        }
        return (long) total;
    }

    private static long divisorsUntil(long[] rows, int last) {
        long total = 0;
        for (int i = 0; i < rows.length; i++) {
            int one = 701408733 * UNSAFE.getInt(rows[i]), other = 1134903170;
            while (other != 0) {
                int rest = one % other;
                one = other;
                other = rest;
            }
            total += one;
            if (i == last) break;
        }
        return total;
    }

    private static long chainsUntil(long[] rows, int last) {
        long total = 0;
        for (int i = 0; i < rows.length; i++) {
            long row = rows[i], at = 0;
            while (at < WIDTH) at += UNSAFE.getLong(row + 8 * at);
            total += at;
            if (i == last) break;
        }
        return total;
    }

    private static void readsNoAddressBeyondTheEnd() {
        long ones = UNSAFE.allocateMemory(8 * WIDTH);
        for (int j = 0; j < WIDTH; j++) UNSAFE.putLong(ones + 8 * j, 1);
        long[] rows = new long[ROWS];
        Arrays.fill(rows, ones);
        for (int round = 0; round <= ROUNDS; round++) {
            if (round == ROUNDS) Arrays.fill(rows, LAST_ROW + 1, ROWS, 0);
            int last = round % 2 == 0 ? LAST_ROW : NEVER, count = last == NEVER ? ROWS : last + 1;
            Check.equal(count * WIDTH, sumsUntil(rows, last));
            Check.equal(count, divisorsUntil(rows, last));
            Check.equal(count * WIDTH, chainsUntil(rows, last));
        }
    }

    private static void checkPosition(long position, long size) {
        int order = Long.compare(position, size);
        if (position < 0 || order >= 0) throw new IllegalStateException("" + position);
    }

    private static int scanUntilSet(int[] flags, int position, long size) {
        for (int i = 0; i < flags.length; i++, position++) {
            checkPosition(position, size & Long.MAX_VALUE);
            if (flags[i] != 0) return i;
        }
        return -1;
    }

    private static void noticesWhereAnIntWraps() {
        int[] flags = new int[300];
        flags[290] = 1;
        for (int round = 0; round < ROUNDS; round++) Check.equal(290, scanUntilSet(flags, 0, 1L << 40));
        var failure =
                Check.thrown(IllegalStateException.class, () -> scanUntilSet(flags, Integer.MAX_VALUE - 2, 1L << 40));
        Check.equal("" + Integer.MIN_VALUE, failure.getMessage());
    }

    public static void main(String[] arguments) {
        readsNoAddressBeyondTheEnd();
        noticesWhereAnIntWraps();
    }
}
