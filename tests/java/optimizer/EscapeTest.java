// modes: jit
// options: -XX:-TieredCompilation
package optimizer;

import harness.Check;

/** Objects that were never allocated come back whole at an exit, and escaping ones keep their identity. */
public final class EscapeTest {
    private static final int ROUNDS = 30_000;
    private static Object sink;

    private static final class Cell {
        byte small;
        long wide;
        double real;
        Cell link;
        int[] numbers;
    }

    private record Point(int x, int y) {
        Point plus(Point other) { return new Point(x + other.x, y + other.y); }
    }

    private static Cell nested(int seed, boolean escapes) {
        Cell outer = new Cell(), inner = new Cell();
        outer.link = inner;
        outer.small = (byte) seed;
        inner.wide = (long) seed << 33;
        inner.numbers = new int[] {seed, 0, -seed};
        for (int i = 0; i < 3; i++) outer.real += inner.numbers[i] + 0.5;
        return escapes ? outer : null;
    }

    private static Cell cyclic(boolean escapes) {
        Cell one = new Cell(), other = new Cell();
        one.link = other;
        other.link = one;
        return escapes ? one : null;
    }

    private static int sometimesEscapes(int seed) {
        Cell cell = new Cell();
        cell.wide = seed;
        if (seed % 16 == 0) {
            sink = cell;
            cell.wide++;
            return (int) ((Cell) sink).wide;
        }
        return (int) cell.wide + 1;
    }

    private static boolean lockedAtExit(int seed, boolean asks) {
        Cell cell = new Cell();
        synchronized (cell) {
            synchronized (cell) {
                cell.wide = seed;
                if (asks && !Thread.holdsLock(cell)) return false;
            }
            if (asks && !Thread.holdsLock(cell)) return false;
        }
        return !asks || !Thread.holdsLock(cell);
    }

    private static boolean realLockInside(Object real, boolean asks) {
        Cell cell = new Cell();
        synchronized (cell) {
            synchronized (real) {
                if (asks && !(Thread.holdsLock(cell) && Thread.holdsLock(real))) return false;
            }
        }
        return !asks || !Thread.holdsLock(real);
    }

    private static Object boxAtExit(int value, boolean escapes) {
        Integer box = value;
        return box + 1 == value || escapes ? box : null;
    }

    private static Point carried(int count, boolean escapes) {
        Point sum = new Point(0, 0), first = sum;
        for (int i = 0; i < count; i++) sum = sum.plus(i % 2 == 0 ? new Point(i, 1) : new Point(1, i));
        return escapes ? (sum == first ? null : sum) : sum.x < 0 ? sum : null;
    }

    private static int aliasedAfterMerge(boolean which) {
        Cell one = new Cell(), other = new Cell(), chosen = which ? one : other;
        chosen.wide = 5;
        return (int) (one.wide * 10 + other.wide);
    }

    private static final class Link {
        int number;
        Object next;
    }

    private static void markIfLink(Object object, int number) {
        if (object instanceof Link link) {
            link.number = number;
            link.next = "marked";
        }
    }

    /** A point's y lies where a link's next does, and the collector must never take it for a reference. */
    private static Object neverLink(int count, int y) {
        Object last = new Point(0, y);
        for (int i = 0; i < count; i++) {
            if ((i & 3) == 0) last = new Point(i, y);
            markIfLink(last, i);
        }
        return last;
    }

    private static void keepsToItsOwnFields() {
        for (int i = 0; i < ROUNDS; i++) {
            for (int j = 0; j < 10; j++) markIfLink(new Link(), i);
            int y = i * 0x9E3779B9 >>> i % 16, count = i < 1000 ? 20 : 200;
            Check.equal(new Point(count - 4, y), neverLink(count, y));
        }
    }

    public static void main(String[] args) {
        Object real = new Object();
        for (int i = 0; i < ROUNDS; i++) {
            nested(i, false);
            cyclic(false);
            lockedAtExit(i, false);
            realLockInside(real, false);
            boxAtExit(i, false);
            carried(4, false);
            Check.equal(i + 1, sometimesEscapes(i));
            Check.equal(i % 2 == 0 ? 50 : 5, aliasedAfterMerge(i % 2 == 0));
        }
        Cell outer = nested(300, true);
        Check.equal((byte) 300, outer.small);
        Check.equal(1.5, outer.real);
        Check.equal(300L << 33, outer.link.wide);
        Check.equal("[300, 0, -300]", java.util.Arrays.toString(outer.link.numbers));
        Cell one = cyclic(true);
        assert one.link != one && one.link.link == one;
        assert lockedAtExit(1, true);
        assert realLockInside(real, true);
        assert boxAtExit(7, true) == Integer.valueOf(7) : "a small box comes from the cache";
        Check.equal(70_000, boxAtExit(70_000, true));
        Check.equal(new Point(4, 6), carried(4, true));
        assert carried(0, true) == null;
        keepsToItsOwnFields();
    }
}
