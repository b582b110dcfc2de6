// exports: java.base/jdk.internal.misc
package litmus;

import static harness.Check.*;

import harness.Threads;
import java.lang.invoke.VarHandle;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.IntConsumer;
import jdk.internal.misc.Unsafe;

/**
 * Usage: Hazards NAME... Code that a C compiler may change in ways that Java's memory model forbids. What is under test
 * is in the class Compiled. A race that no run happens to meet passes, so none of these fails by chance.
 */
public final class Hazards {
    private static final Unsafe UNSAFE = Unsafe.getUnsafe();
    private static final int LENGTH = 4096;
    private static final int MEETINGS = 20;
    private static final int MOST_TURNS = Integer.MAX_VALUE / LENGTH;
    private static final long BYTES = Unsafe.ARRAY_BYTE_BASE_OFFSET;

    static final class Cell {
        int selector;
        int data;
        volatile int left;
        volatile int right;
        long version;
        double real;
        double difference;
        Cell next;
    }

    static final class Frozen {
        final int value;
        final long negated;

        Frozen(int value) {
            this.value = value;
            negated = -value;
        }
    }

    static final class Compiled {
        /** It has too many keys to become a tree of tests, so GCC checks the range and jumps through a table. */
        static int select(int selector, int value) {
            return switch (selector) {
                case 0, 8, 16, 24 -> value + 1;
                case 1, 9, 17, 25 -> value * 3;
                case 2, 10, 18, 26 -> value ^ 77;
                case 3, 11, 19, 27 -> value << 2;
                case 4, 12, 20, 28 -> value - 9;
                case 5, 13, 21, 29 -> value >> 1;
                case 6, 14, 22, 30 -> -value;
                default -> value;
            };
        }

        static int switchOnField(Cell cell, int value) {
            return select(cell.selector, value);
        }

        static int switchOnElement(int[] selectors, int value) {
            return select(selectors[0], value);
        }

        /** Zero if the seed is, by way of more values than there are registers. */
        static double crowd(double value, double seed) {
            double a = seed * (value + 1), b = seed * (value + 2), c = seed * (value + 3);
            double d = seed * (value + 4), e = seed * (value + 5), f = seed * (value + 6);
            double g = seed * (value + 7), h = seed * (value + 8), i = seed * (value + 9);
            double j = seed * (value + 10), k = seed * (value + 11), l = seed * (value + 12);
            double m = seed * (value + 13), n = seed * (value + 14), o = seed * (value + 15);
            double p = seed * (value + 16), q = seed * (value + 17), r = seed * (value + 18);
            double all = a * b + c * d + e * f + g * h + i * j + k * l + m * n + o * p + q * r;
            all = ((((((all * a + b) * c + d) * e + f) * g + h) * i + j) * k + l) * m + n;
            return (all * o + p) * q + r;
        }

        /** Zero if the seed is, by way of more values than there are registers. */
        static long crowd(long value, long seed) {
            long a = seed * (value + 1), b = seed * (value + 2), c = seed * (value + 3);
            long d = seed * (value + 4), e = seed * (value + 5), f = seed * (value + 6);
            long g = seed * (value + 7), h = seed * (value + 8), i = seed * (value + 9);
            long j = seed * (value + 10), k = seed * (value + 11), l = seed * (value + 12);
            long m = seed * (value + 13), n = seed * (value + 14), o = seed * (value + 15);
            long p = seed * (value + 16), q = seed * (value + 17), r = seed * (value + 18);
            long all = a * b + c * d + e * f + g * h + i * j + k * l + m * n + o * p + q * r;
            all = ((((((all * a + b) * c + d) * e + f) * g + h) * i + j) * k + l) * m + n;
            return (all * o + p) * q + r;
        }

        static void crowdField(Cell cell, double seed) {
            double value = cell.real, first = value + seed;
            cell.difference = crowd(first, seed) + value - first;
        }

        static void crowdElement(double[] pair, double seed) {
            pair[1] = 0;
            double value = pair[0], first = value + seed;
            pair[1] = crowd(first, seed) + value - first;
        }

        static void crowdElement(long[] pair, long seed) {
            pair[1] = 0;
            long value = pair[0], first = value | seed;
            pair[1] = (crowd(first, seed) ^ value) - first;
        }

        static void crowdLoop(double[] values, double[] differences, double seed) {
            for (int i = 0; i < values.length; i++) {
                double value = values[i], first = value + seed;
                differences[i] = crowd(first, seed) + value - first;
            }
        }

        static void crowdLoop(long[] values, long[] differences, long seed) {
            for (int i = 0; i < values.length; i++) {
                long value = values[i], first = value | seed;
                differences[i] = (crowd(first, seed) ^ value) - first;
            }
        }

        static int followOnce(Cell cell) {
            Cell next = cell.next;
            return next == null ? 0 : next.data;
        }

        static void publishByRelease(Cell cell, AtomicIntegerArray flags, int round) {
            for (int i = 0; i < LENGTH; i++) {
                cell.data = round * LENGTH + i;
                flags.setRelease(i, round);
            }
        }

        /** Nothing that a compiler sees reads the first store. */
        static void writeVersioned(Cell cell, int[] data, int round) {
            cell.version = -1;
            VarHandle.storeStoreFence();
            data[0] = data[1] = data[2] = data[3] = data[4] = data[5] = data[6] = data[7] = round;
            VarHandle.releaseFence();
            cell.version = round;
        }

        static void rewrite(Cell cell, int[] data, int first) {
            for (int i = 0; i < LENGTH; i++) {
                writeVersioned(cell, data, first + i);
            }
        }

        static void publishByVolatile(Cell cell, int round) {
            for (int i = 0; i < LENGTH; i++) {
                cell.data = round * LENGTH + i;
                cell.left = round * LENGTH + i;
            }
        }

        static void publishFinals(Frozen[] slots, int round) {
            for (int i = 0; i < slots.length; i++) {
                slots[i] = new Frozen(round | 1);
            }
        }

        static boolean isFrozen(Frozen frozen) {
            return frozen == null || frozen.value != 0 && frozen.value == -frozen.negated;
        }

        static boolean sawChange(Cell cell) {
            int first = cell.left;
            int last = first;
            for (int i = 0; i < 100_000; i++) {
                last |= cell.left ^ first;
            }
            return last != first;
        }

        static void storeLeft(Cell cell, int[] seen) {
            for (int i = 1; i < seen.length; i++) {
                cell.left = i;
                seen[i] = cell.right;
            }
        }

        static void storeRight(Cell cell, int[] seen) {
            for (int i = 1; i < seen.length; i++) {
                cell.right = i;
                seen[i] = cell.left;
            }
        }

        static void shiftDown(int[] array) {
            for (int i = 0; i < array.length - 1; i++) {
                array[i] = array[i + 1];
            }
        }

        static void clear(int[] array) {
            for (int i = 0; i < array.length; i++) {
                array[i] = 0;
            }
        }

        static int overwriteAsLong(byte[] one, byte[] other, long value) {
            int before = UNSAFE.getInt(one, BYTES);
            UNSAFE.putLong(other, BYTES, value);
            return UNSAFE.getInt(one, BYTES) - before;
        }

        static int opaque(int value) {
            return value;
        }

        /** It has the caller's registers on its stack, and its own values in them, when it exits. */
        static int exitsOnce(int value) {
            int a = opaque(value);
            int b = opaque(value);
            int c = opaque(value);
            int d = opaque(value);
            int e = opaque(value);
            return (opaque(value) == -1 ? Integer.toString(value).length() : value) + a - b + c - d + (e ^ value);
        }

        /** Only the calls after its loop need a prologue, and the exit from the loop has operands to compute. */
        static long exitsBeforePrologue(double[] array) {
            for (int i = 1; i < array.length; i++) {
                int next = i + 1;
                int twice = i * 2;
                if (array[i] < 0) {
                    return twice - next + 1;
                }
                array[i] *= array[i - 1];
            }
            int a = opaque(1);
            int b = opaque(2);
            int c = opaque(3);
            return opaque(4) * a + b * c;
        }

        static long keepAcrossLoop(int a, int b, double[] array) {
            int sum = opaque(a + b);
            int product = opaque(a * b);
            int difference = opaque(b - a);
            return exitsBeforePrologue(array) + sum * 1000L + product * 1000_000L + difference * 1000_000_000L;
        }

        static long keepAcrossExit(int a, int b, double c, int argument) {
            int sum = opaque(a + b);
            int product = opaque(a * b);
            double half = c / 2;
            return exitsOnce(argument) + sum * 1000L + product * 1000_000L + (long) half * 1000_000_000L;
        }
    }

    private static volatile boolean finished;
    private static volatile int rivalTurn;

    /**
     * Runs the subject at least so many times, while another thread runs the rival. On a busy machine that may take
     * less than one time slice, so it goes on until the two have met often, or the subject's numbers would wrap.
     */
    private static void race(int times, IntConsumer subject, IntConsumer rival) throws Throwable {
        finished = false;
        Threads.Worker worker = Threads.start(() -> {
            while (!finished) {
                rival.accept(rivalTurn++);
            }
        });
        int meetings = 0;
        for (int turn = 0; (turn < times || meetings < MEETINGS && worker.isAlive()) && turn < MOST_TURNS; turn++) {
            int before = rivalTurn;
            subject.accept(turn);
            meetings += rivalTurn == before ? 0 : 1;
        }
        finished = true;
        worker.finish();
    }

    /** A second load could find a value that the first one's test would have refused, and jump or read through it. */
    private static void repeatedLoad() throws Throwable {
        Cell cell = new Cell();
        int[] selectors = new int[1];
        IntConsumer subject = turn -> {
            for (int i = 0; i < 100; i++) {
                Compiled.switchOnField(cell, turn);
                Compiled.switchOnElement(selectors, turn);
                Compiled.followOnce(cell);
            }
        };
        IntConsumer rival = turn -> {
            cell.selector = selectors[0] = turn % 2 == 0 ? turn >> 1 & 31 : 1 << 28;
            cell.next = turn % 2 == 0 ? cell : null;
        };
        for (int turn = 0; turn < 1000; turn++) {
            rival.accept(turn);
            Compiled.switchOnField(cell, turn);
            Compiled.switchOnElement(selectors, turn);
            Compiled.followOnce(cell);
        }
        race(40_000, subject, rival);
    }

    /** A value that has lost its register must come back from the stack, and not from where it was loaded. */
    private static void spilledLoad() throws Throwable {
        Cell cell = new Cell();
        double[] reals = new double[2];
        long[] longs = new long[2];
        IntConsumer subject = turn -> {
            for (int i = 0; i < 100; i++) {
                Compiled.crowdField(cell, 0);
                Compiled.crowdElement(reals, 0);
                Compiled.crowdElement(longs, 0);
                check(cell.difference == 0, "one read of a field gave two values");
                check(reals[1] == 0, "one read of a double[] gave two values");
                check(longs[1] == 0, "one read of a long[] gave two values");
            }
        };
        race(20_000, subject, turn -> cell.real = reals[0] = longs[0] = turn);
    }

    /** The same in a loop that may be vectorised, with a length that leaves some elements to its scalar form. */
    private static void spilledElement() throws Throwable {
        double[] reals = new double[19], realDifferences = new double[19];
        long[] longs = new long[19], longDifferences = new long[19];
        IntConsumer subject = turn -> {
            for (int i = 0; i < 20; i++) {
                Compiled.crowdLoop(reals, realDifferences, 0);
                Compiled.crowdLoop(longs, longDifferences, 0);
                for (int k = 0; k < reals.length; k++) {
                    check(realDifferences[k] == 0, "one read of a double[] in a loop gave two values");
                    check(longDifferences[k] == 0, "one read of a long[] in a loop gave two values");
                }
            }
        };
        race(10_000, subject, turn -> reals[turn % 19] = longs[turn % 19] = turn);
    }

    /** A store must not sink below the one that publishes it. */
    private static void sunkStore() throws Throwable {
        Cell cell = new Cell();
        AtomicIntegerArray flags = new AtomicIntegerArray(LENGTH);
        race(10_000, round -> Compiled.publishByRelease(cell, flags, round), turn -> {
            int round = flags.getAcquire(LENGTH / 2);
            check(cell.data >= round * LENGTH, "a release overtook the store before it");
        });
        int[] data = new int[8];
        race(10_000, round -> Compiled.rewrite(cell, data, round * LENGTH), turn -> {
            long version = cell.version;
            VarHandle.acquireFence();
            int seen = data[turn & 7];
            VarHandle.acquireFence();
            check(version < 0 || seen == version || cell.version != version, "a store crossed a fence");
        });
        Cell other = new Cell();
        race(1000, round -> Compiled.publishByVolatile(other, round),
                turn -> check(other.left <= other.data, "a volatile store overtook the store before it"));
        Frozen[] slots = new Frozen[64];
        race(100_000, round -> Compiled.publishFinals(slots, round),
                turn -> check(Compiled.isFrozen(slots[turn & 63]), "a final field was seen unset"));
    }

    /** A volatile load must stay in its loop. */
    private static void hoistedLoad() throws Throwable {
        Cell cell = new Cell();
        for (int turn = 0; turn < 5; turn++) {
            check(!Compiled.sawChange(cell), "nothing changed");
        }
        race(1, turn -> {
            for (int missed = 0, before = cell.left; !Compiled.sawChange(cell); before = cell.left) {
                missed += cell.left == before ? 0 : 1;
                check(missed < 100, "a volatile field was read only once");
            }
        }, turn -> cell.left = turn << 1 ^ 1 << (turn & 31));
    }

    /** Gives whether the threads ran at the same time, and so could have shown a fault. */
    private static boolean storeThenLoad(int[] sawRight, int[] sawLeft) throws Throwable {
        Cell cell = new Cell();
        Threads.parallel(2, side -> {
            if (side == 0) {
                Compiled.storeLeft(cell, sawRight);
            } else {
                Compiled.storeRight(cell, sawLeft);
            }
        });
        int changes = 0;
        for (int left = 1; left < sawRight.length; left++) {
            int unseen = sawRight[left] + 1;
            check(unseen == sawLeft.length || sawLeft[unseen] >= left, "a volatile load overtook a volatile store");
            changes += sawRight[left] == sawRight[left - 1] ? 0 : 1;
        }
        return changes > 1000;
    }

    /** Of two threads that each store and then load, one must see the other's store. */
    private static void bufferedStore() throws Throwable {
        for (int turn = 0; turn < 500; turn++) {
            Compiled.storeLeft(new Cell(), new int[1000]);
            Compiled.storeRight(new Cell(), new int[1000]);
        }
        int[][] seen = new int[2][1 << 19];
        for (int round = 0, met = 0; round < 40 && met < 3; round++) {
            met += storeThenLoad(seen[0], seen[1]) ? 1 : 0;
        }
    }

    /** The C library may copy an element in pieces. */
    private static void libraryCopy() throws Throwable {
        int[] array = new int[LENGTH + 1];
        race(2000, turn -> {
            Compiled.shiftDown(array);
            if (turn % 2 == 0) {
                Compiled.clear(array);
            }
        }, turn -> {
            array[turn & LENGTH - 1] = -1;
            int element = array[turn * 7 & LENGTH - 1];
            check(element == 0 || element == -1, "an element was torn");
        });
    }

    private static void mixedTypes() {
        byte[] bytes = new byte[8];
        for (int turn = 1; turn < 2000; turn++) {
            equal(1, Compiled.overwriteAsLong(bytes, bytes, turn));
        }
    }

    /** An exit runs the interpreter in the callee's place, and must first give the caller its registers back. */
    private static void registersAcrossExit() {
        for (int turn = 0; turn < 2000; turn++) {
            equal(4_012_007_001L, Compiled.keepAcrossExit(3, 4, 8, 1));
        }
        equal(4_012_007_002L, Compiled.keepAcrossExit(3, 4, 8, -1));
    }

    private static void registersBeforePrologue() {
        double[] array = new double[60];
        for (int turn = 0; turn < 2000; turn++) {
            equal(1_012_007_010L, Compiled.keepAcrossLoop(3, 4, array));
        }
        for (int negative = 2; negative < 10; negative++) {
            array = new double[60];
            array[negative] = -1;
            equal(1_012_007_000L + negative, Compiled.keepAcrossLoop(3, 4, array));
        }
    }

    public static void main(String[] names) throws Throwable {
        for (String name : names) {
            Hazards.class.getDeclaredMethod(name).invoke(null);
        }
    }
}
