// modes: jit
// options: -Xmx24m
package worker;

import static harness.Check.equal;
import static harness.Check.thrown;

/** What compiled code holds in registers and in its frame survives every way of leaving it. */
public class TrapTest {
    static Object sink;

    record Cell(int value, Cell next) {}

    static void churn(boolean collects) {
        sink = new byte[64];
        if (collects)
            System.gc();
    }

    /** More live values than one asm statement can name, of every type, at an exit that is never taken in training. */
    static long crowded(int seed, boolean late) {
        int a = seed + 1, b = a * 3, c = b ^ 5, d = c - 7, e = d * d, f = e >> 1, g = f + a, h = g * b, i = h | 1;
        long j = a * 1000003L, k = j << 20, l = k + c, m = l * l, n = m >>> 3, o = n - j, p = o ^ k, q = p * 7, r = q + 1;
        float s = a / 3f, t = s * s, u = t - b, v = u * 0.5f, w = v + s, x = 1.5f;
        double y = j / 7.0, z = y * y, aa = z - t, bb = aa / 3, cc = bb + y, dd = -0.0;
        Cell one = new Cell(a, null), two = new Cell(b, one);
        int[] three = {c, d};
        if (late) {
            churn(true);
            seed += two.next() == one ? 11 : 0;
        }
        return seed + a + b + c + d + e + f + g + h + i + j + k + l + m + n + o + p + q + r
                + Float.floatToRawIntBits(s + t + u + v + w + x) + Double.doubleToRawLongBits(y + z + aa + bb + cc)
                + Double.doubleToRawLongBits(dd) + one.value() + two.next().value() + three[1];
    }

    /** Its arguments pass on the stack too, and each call may be the one that meets a collection on entry. */
    static int deep(int depth, Cell a, double b, Cell c, long d, float e, Cell f, Cell g) {
        if (depth == 0)
            return a.value() + (int) b + c.value() + (int) d + (int) e + f.value() + g.value();
        churn(false);
        return deep(depth - 1, new Cell(g.value(), null), b, a, d, e, c, f) + a.value() - a.value();
    }

    /** Floating-point values and references stay live across the slow paths of allocation. */
    static double allocating(int turns) {
        double sum = 0.5;
        Cell kept = new Cell(2, null), last = kept;
        for (int turn = 0; turn < turns; turn++) {
            last = new Cell(turn, (turn & 63) == 0 ? kept : last);
            sink = new long[turn & 31];
            sum += kept.value() + last.value() - turn;
        }
        return sum;
    }

    static int forever(Cell cell) {
        return forever(cell) + cell.value();
    }

    /** Each level leaves for the interpreter. */
    static int exiting(int depth, boolean late) {
        if (late)
            return depth == 0 ? 0 : 1 + exiting(depth - 1, true);
        return depth;
    }

    public static void main(String[] arguments) throws InterruptedException {
        long expected = crowded(12345, false);
        for (int i = 0; i < 1000; i++)
            equal(expected, crowded(12345, false));
        equal(expected + 11, crowded(12345, true));

        Thread collector = new Thread(() -> {
            for (int i = 0; i < 200_000; i++)
                sink = new byte[1000];
        });
        collector.start();
        for (int i = 0; i < 3000; i++)
            equal(127, deep(100, new Cell(1, null), 2, new Cell(4, null), 8, 16, new Cell(32, null), new Cell(64, null)));
        equal(2_000_000, (long) (allocating(1_000_000) - 0.5));
        collector.join();

        for (int i = 0; i < 3; i++)
            thrown(StackOverflowError.class, () -> forever(new Cell(1, null)));
        for (int i = 0; i < 1000; i++)
            exiting(i, false);
        equal(5000, exiting(5000, true));
    }
}
