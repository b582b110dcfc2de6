// modes: jit
// options: -XX:-TieredCompilation
package optimizer;

import harness.Check;

/** Checks that were moved in front of a loop still fail at the right iteration, or not at all. */
public final class LoopTest {
    private static final int SIZE = 100, ROUNDS = 400;
    private static final Runnable[] IDLE = {() -> {}, () -> {}, () -> {}, () -> {}, () -> {}};
    private static final int[] SHUFFLED = java.util.stream.IntStream.range(0, SIZE).map(i -> i * 37 % SIZE).toArray();
    private static final double[] ROW = java.util.stream.DoubleStream.generate(() -> 0.25).limit(20).toArray();
    private static volatile boolean stop;
    private static Object published;

    private static class Box {
        int value;
        int[] numbers = new int[SIZE];
    }

    private static void affine(int[] to, int from, int until, int scale, int offset) {
        for (int i = from; i < until; i++) to[i * scale + offset] = 1;
    }

    private static void downward(int[] to, int from, int until) {
        for (int i = from; i >= until; i -= 3) to[i] = 1;
    }

    private static void inclusive(int[] to, int from, int until) {
        for (int i = from; i <= until; i++) to[i - from] = 1;
    }

    private static void testedLast(int[] to, int from, int until) {
        int i = from;
        do to[i] = 1;
        while (++i < until);
    }

    private static void twoCounters(int[] to, int count, int at) {
        for (int i = 0; i < count; i++, at += 2) to[at] = 1;
    }

    private static int find(int[] in, int until) {
        for (int i = 0; i < until; i++) if (in[i] == 1) return i;
        return -1;
    }

    private static int invariantLoads(Object box, int count, int divisor) {
        int sum = 0;
        for (int i = 0; i < count; i++) sum += ((Box) box).numbers[3] + 10 / divisor;
        return sum;
    }

    private static int guardedByTest(Object box, int count) {
        int sum = 0;
        for (int i = 0; i < count; i++) if (box instanceof Box known) sum += known.numbers.length;
        return sum;
    }

    /** Read as a Box, its fields are wild references. */
    private static final class Bits {
        int first = 0x7ffffff1, second = 0x7ffffff1;
    }

    private static int elementReadBeforeCast(Object[] array) {
        int sum = array[0] == null ? 1 : 0;
        for (int i = 0; i < SIZE; i++) if (array instanceof Box[] boxes) sum += boxes[0].numbers.length;
        return sum;
    }

    private static final class Crate extends Box {}

    private static final class Chest extends Box {}

    private static int elementReadBeforeEitherCast(Object[] array) {
        int sum = array[0] == null ? 1 : 0;
        for (int i = 0; i < 8; i++) {
            Box[] boxes;
            if (array instanceof Crate[] crates) boxes = crates;
            else if (array instanceof Chest[] chests) boxes = chests;
            else continue;
            sum += boxes[0].numbers.length;
        }
        return sum;
    }

    private static final class Holder {
        Object held;

        Holder(Object held) { this.held = held; }
    }

    private static int castAfterTestOfClass(Holder holder) {
        int sum = 0;
        for (int i = 0; i < SIZE; i++) if (holder.held.getClass() == Box.class) sum += ((Box) holder.held).numbers.length;
        return sum;
    }

    private static int castAfterTestOfOtherName(Object[] array) {
        Object first = array[0];
        if (first == null) return -1;
        int sum = 0;
        for (int i = 0; i < SIZE; i++) {
            if (!(array instanceof Box[] boxes)) continue;
            if (boxes[0].getClass() == Crate.class) sum++;
            sum += ((Box) first).numbers.length;
        }
        return sum;
    }

    /** The checks of both arms are masked, and an index that is read under a mask is right only in its own arm. */
    private static void scatter(int[] keys, int[] places, int[] to) {
        if (places.length + to.length == 0) return;
        for (int key : keys) {
            if (key < SIZE / 2) to[places[key]] = 1;
            else to[places[key]] = 2;
        }
    }

    /** What follows the rows in memory is no reference. */
    private static void publishRows(double[][] rows) {
        int[] neighbour = new int[SIZE];
        java.util.Arrays.fill(neighbour, -1);
        java.util.Arrays.fill(rows, ROW);
        published = new Object[] {rows, neighbour};
    }

    /** The break keeps the index in bounds, which it does not do for the iterations that are worked out ahead. */
    private static int sumsUntilBreak(int count) {
        double[][] rows = new double[145][];
        publishRows(rows);
        double total = 0;
        for (int i = 0, end = count & 0xFFF; i + 2 < end; i += 16) {
            double[] row = rows[i];
            double sum = 0;
            for (int j = 0; j < 20; j++) sum += row[j];
            total += sum;
            if (i >= 128) break;
        }
        return (int) total;
    }

    private static int orbitsUntilBreak(int count) {
        double[][] rows = new double[145][];
        publishRows(rows);
        int total = 0;
        for (int i = 0, at = 0; i != count; i++, at += 16) {
            double x = 0, c = rows[at][0];
            int steps = 0;
            for (; steps < 20 && x < 2; steps++) x = x * x + c;
            total += steps;
            if (at >= 128) break;
        }
        return total;
    }

    private static int limit(int end, boolean shrinks, int i) {
        return shrinks ? end - i : end;
    }

    /** The first test is a plain one only once the check of shrinks has left the loop, so the break bounds the index. */
    private static int sumsUntilLateBreak(double[][] rows, int count, int last, boolean shrinks) {
        double total = 0;
        for (int i = 0, end = count & 0xFFF; i < limit(end, shrinks, i);) {
            double[] row = rows[i];
            double sum = 0;
            for (int j = 0; j < 20; j++) sum += row[j];
            total += sum;
            if (shrinks) published = null;
            if ((i += 16) > last) break;
        }
        return (int) total;
    }

    private static int orbitsUntilLateBreak(double[][] rows, int count, int last, boolean shrinks) {
        int total = 0;
        for (int i = 0, end = count & 0xFFF; i < limit(end, shrinks, i);) {
            double x = 0, c = rows[i][0];
            int steps = 0;
            for (; steps < 20 && x < 2; steps++) x = x * x + c;
            total += steps;
            if (shrinks) published = null;
            if ((i += 16) > last) break;
        }
        return total;
    }

    private static void lateBreaks(boolean breaks) {
        Check.equal(breaks ? 0 : 1, limit(1, breaks, 1));
        double[][] rows = new double[529][];
        publishRows(rows);
        Check.equal(breaks ? 165 : 160, sumsUntilLateBreak(rows, breaks ? 1000 : 512, 512, false));
        Check.equal(breaks ? 660 : 640, orbitsUntilLateBreak(rows, breaks ? 1000 : 512, 512, false));
    }

    private static int aliased(Box one, Box other) {
        int sum = 0;
        for (int i = 0; i < SIZE; i++) {
            sum += one.value;
            other.value = i;
        }
        return sum;
    }

    private static int carriedField(Box box, Box other, Runnable seldom) {
        for (int i = 0; i < SIZE; i++) {
            box.value += 2;
            if (i == 50) seldom.run();
            if (i == 70) other.value = 1000;
        }
        return box.value;
    }

    private static void overlapping(int[] from, int[] to) {
        for (int i = 1; i < to.length; i++) to[i] = from[i - 1] + 1;
    }

    /** The loop starts at the first bytecode, and assigns a parameter that is dead there. */
    private static int deadParameter(int count, int unused) {
        for (;;) {
            unused = count--;
            if (unused == 0) return count;
        }
    }

    private static int wraps(int from) {
        int trips = 0;
        for (int i = from; i < Integer.MAX_VALUE && trips < SIZE; i += 2) trips += i >= 0 ? 1 : 10;
        return trips;
    }

    private static void longCounter(int[] to, long from, long until) {
        for (long i = from; i < until; i++) to[(int) i + 1] = 1;
    }

    private static long inStrips(int from, int until) {
        long sum = 0;
        for (int i = from; i < until; i++) sum += i;
        return sum;
    }

    private static long downInStrips(long from, long until) {
        long trips = 0;
        for (long i = from; i > until; i--) trips += 1 + (i & 1);
        return trips;
    }

    /** How many elements the loop set before it threw, or that number negated if it did not throw. */
    private static int stored(java.util.function.Consumer<int[]> loop) {
        int[] array = new int[SIZE];
        int sign = -1;
        try {
            loop.accept(array);
        } catch (ArrayIndexOutOfBoundsException e) {
            sign = 1;
        }
        return sign * java.util.Arrays.stream(array).sum();
    }

    private static void warmUp() {
        int[] array = new int[SIZE], zeros = new int[SIZE];
        Box box = new Box();
        for (int round = 0; round < ROUNDS; round++) {
            affine(array, 0, SIZE, 1, 0);
            downward(array, SIZE - 1, 0);
            inclusive(array, 5, SIZE);
            testedLast(array, 0, SIZE);
            twoCounters(array, SIZE / 2, 0);
            find(round % 50 == 0 ? array : zeros, SIZE);
            invariantLoads(box, SIZE, 1);
            guardedByTest(round % 2 == 0 ? box : "", SIZE);
            elementReadBeforeCast(round % 4 == 0 ? new Object[] {new Bits()} : new Box[] {box});
            elementReadBeforeEitherCast(round % 4 == 0 ? new Object[] {new Bits()}
                    : round % 4 == 1 ? new Crate[] {new Crate()} : new Chest[] {new Chest()});
            castAfterTestOfClass(new Holder(round % 4 == 0 ? new Crate() : box));
            castAfterTestOfOtherName(round % 4 == 0 ? new Object[] {box} : new Box[] {round % 4 == 1 ? new Crate() : box});
            Check.equal(-SIZE * 3 / 2, stored(a -> scatter(SHUFFLED, SHUFFLED, a)));
            Check.equal(round % 2 == 0 ? 45 : 40, sumsUntilBreak(round % 2 == 0 ? 1000 : 128));
            Check.equal(round % 2 == 0 ? 180 : 160, orbitsUntilBreak(round % 2 == 0 ? 1000 : 8));
            lateBreaks(round % 2 == 0);
            aliased(box, new Box());
            carriedField(new Box(), box, IDLE[round % IDLE.length]);
            overlapping(zeros, new int[SIZE]);
            wraps(0);
            longCounter(array, 0, SIZE - 1);
            inStrips(0, SIZE);
            downInStrips(SIZE, 0);
            Check.equal(-1, deadParameter(SIZE, round));
        }
    }

    private static int[] newUnlessNegative(int kind, int length, int[] other) {
        return kind >= 0 ? new int[length] : other;
    }

    /** Half of an array's length is never negative, but half of the number that it was made from may be. */
    private static int halves(int length, int[] kinds) {
        int sum = 0, i = 0;
        do {
            int kind = kinds[i];
            if (kind > 0) sum += newUnlessNegative(kind, length, kinds).length >> 1;
        } while (++i < kinds.length);
        return length >> 1 < 0 ? -1 : sum;
    }

    private static void rangeStaysBehindItsCheck() {
        int[] kinds = java.util.stream.IntStream.range(0, 64).map(i -> i % 8).toArray();
        for (int round = 0; round < 5 * ROUNDS; round++) {
            for (int i = 0; i < 8; i++) newUnlessNegative(-1, 1, kinds);
            Check.equal(112, halves(4, kinds));
            Check.equal(-1, halves(-4, new int[1]));
        }
    }

    public static void main(String[] args) throws InterruptedException {
        warmUp();
        Check.equal(0, stored(a -> affine(a, 5, 5, 1, 1000)));
        Check.equal(-SIZE, stored(a -> affine(a, 0, SIZE, -1, SIZE - 1)));
        Check.equal(90, stored(a -> affine(a, 0, SIZE, 1, 10)));
        Check.equal(1, stored(a -> affine(a, 0, 3, Integer.MIN_VALUE, 0)));
        Check.equal(-4, stored(a -> affine(a, Integer.MAX_VALUE - 4, Integer.MAX_VALUE, 2, 10)));
        Check.equal(34, stored(a -> downward(a, SIZE - 1, -3)));
        Check.equal(-34, stored(a -> downward(a, SIZE - 1, -2)));
        Check.equal(SIZE, stored(a -> inclusive(a, Integer.MAX_VALUE - 9, Integer.MAX_VALUE)));
        Check.equal(-1, stored(a -> testedLast(a, 7, 0)));
        Check.equal(0, stored(a -> testedLast(a, SIZE, 0)));
        Check.equal(45, stored(a -> twoCounters(a, SIZE, 10)));
        Check.equal(2, find(new int[] {0, 0, 1}, SIZE));
        Check.equal(0, invariantLoads(null, 0, 0));
        Check.equal(0, invariantLoads("not a box", 0, 1));
        Check.equal(0, guardedByTest(null, SIZE));
        Check.equal(0, elementReadBeforeCast(new Object[] {new Bits()}));
        Check.equal(0, elementReadBeforeEitherCast(new Object[] {new Bits()}));
        Check.equal(0, castAfterTestOfClass(new Holder(new Bits())));
        Check.equal(0, castAfterTestOfOtherName(new Object[] {new Bits()}));
        Box box = new Box();
        Check.equal(98 * 99 / 2, aliased(box, box));
        Check.equal(98, carriedField(box, new Box(), () -> box.value = 0));
        Check.equal(1058, carriedField(box, box, IDLE[0]));
        overlapping(box.numbers, box.numbers);
        Check.equal(SIZE - 1, box.numbers[SIZE - 1]);
        Check.equal(101, wraps(Integer.MAX_VALUE - 1));
        Check.equal(90, stored(a -> longCounter(a, 9, SIZE)));
        Check.equal(-5, stored(a -> longCounter(a, 1L << 32, (1L << 32) + 5)));
        Check.equal(0, stored(a -> longCounter(a, Long.MIN_VALUE + Integer.MAX_VALUE, Long.MAX_VALUE)));
        for (long trips : new long[] {0, 4095, 4096, 4097, 10_000}) {
            Check.equal(trips * (trips - 1) / 2, inStrips(0, (int) trips));
            Check.equal(trips * Integer.MAX_VALUE - trips * (trips + 1) / 2,
                    inStrips((int) (Integer.MAX_VALUE - trips), Integer.MAX_VALUE));
            Check.equal(trips + (trips + 1) / 2, downInStrips(Long.MIN_VALUE + trips, Long.MIN_VALUE));
        }
        rangeStaysBehindItsCheck();
        Thread endless = new Thread(() -> downInStrips(Long.MAX_VALUE, 0));
        endless.setDaemon(true);
        endless.start();

        Thread spinner = new Thread(() -> {
            while (!stop) Thread.onSpinWait();
        });
        spinner.start();
        Thread.sleep(100);
        System.gc();
        stop = true;
        spinner.join();
    }
}
