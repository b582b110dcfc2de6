package differential;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.IntUnaryOperator;

/**
 * Idioms that javac spells better than a generator does. Programs call every public static method, and the compiler
 * inlines them. Each is quick, and takes only the types that {@link Program#letter} knows, or arrays of primitives.
 */
public final class Library {
    public record Pair(int first, long second) {}

    private static final class Cursor {
        final int[] array;
        int position;

        Cursor(int[] array, int position) {
            this.array = array;
            this.position = position;
        }

        synchronized int next() {
            return array[position++];
        }
    }

    /** Apart from the rest, so that only a program that uses a handle pays for making them. */
    private static final class Handles {
        static final VarHandle INT_FIELD;
        static final VarHandle LONG_FIELD;
        static final VarHandle INT_ELEMENT = MethodHandles.arrayElementVarHandle(int[].class);
        static final VarHandle LONG_VIEW = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
        static final VarHandle SHORT_VIEW = MethodHandles.byteArrayViewVarHandle(short[].class, ByteOrder.BIG_ENDIAN);
        static final MethodHandle SUM;

        static {
            try {
                INT_FIELD = MethodHandles.lookup().findVarHandle(Base.class, "fieldI", int.class);
                LONG_FIELD = MethodHandles.lookup().findVarHandle(Base.class, "fieldJ", long.class);
                SUM = MethodHandles.lookup().findStatic(Integer.class, "sum",
                        MethodType.methodType(int.class, int.class, int.class));
            } catch (ReflectiveOperationException e) {
                throw new AssertionError(e);
            }
        }
    }

    public static final class Site {
        static final MutableCallSite SITE = new MutableCallSite(MethodHandles.identity(int.class));
        static final MethodHandle INVOKER = SITE.dynamicInvoker();

        public static void retarget(int addend) {
            SITE.setTarget(MethodHandles.insertArguments(Handles.SUM, 0, addend));
        }
    }

    public static int throughSite(int value) throws Throwable {
        return (int) Site.INVOKER.invokeExact(value);
    }

    public static int throughHandle(int left, int right) throws Throwable {
        return (int) Handles.SUM.invokeExact(left, right);
    }

    public static Pair pair(int first, long second) {
        return new Pair(first, second);
    }

    public static Pair plus(Pair left, Pair right) {
        return new Pair(left.first + right.first, left.second + right.second);
    }

    public static Pair stepped(Pair pair, int amount) {
        return new Pair((int) pair.second, pair.first + (long) amount);
    }

    public static Pair raised(Pair pair, int least) {
        return pair.first < least ? new Pair(least, pair.second) : pair;
    }

    public static long digest(Pair pair) {
        return pair.first * 31L + pair.second;
    }

    public static boolean same(Pair left, Pair right) {
        return left == right;
    }

    public static Integer box(int value) {
        return value;
    }

    public static Integer add(Integer box, int amount) {
        return box + amount;
    }

    public static long digest(Integer box) {
        return box;
    }

    /** Only small boxes have an identity that the language specifies. */
    public static boolean isCanonical(Integer box) {
        return box != box.byteValue() || box == Integer.valueOf(box.intValue());
    }

    public static int apply(IntUnaryOperator operator, int value) {
        return operator.applyAsInt(value);
    }

    public static long digest(IntUnaryOperator operator) {
        return operator.applyAsInt(1);
    }

    public static long digest(Base node) {
        return node.fieldI;
    }

    public static Base orElse(Base node, Base other) {
        return Objects.requireNonNullElse(node, other);
    }

    public static boolean sameClass(Base left, Base right) {
        return left.getClass() == right.getClass();
    }

    public static boolean isInstance(Base left, Base right) {
        return left.getClass().isInstance(right);
    }

    public static boolean holdsLock(Base node) {
        return Thread.holdsLock(node);
    }

    public static int fetchAdd(Base node, int amount) {
        return (int) Handles.INT_FIELD.getAndAdd(node, amount);
    }

    public static boolean replace(Base node, int expected, long value) {
        return Handles.LONG_FIELD.compareAndSet(node, node.fieldJ + (expected & 1), value);
    }

    public static int release(Base node, int value) {
        int old = (int) Handles.INT_FIELD.get(node);
        Handles.INT_FIELD.setRelease(node, value);
        return old;
    }

    public static int exchange(int[] array, int index, int value) {
        return (int) Handles.INT_ELEMENT.getAndSet(array, index & 63, value);
    }

    public static long readLong(byte[] bytes, int index) {
        return (long) Handles.LONG_VIEW.get(bytes, (index & 31) + 28 + World.nudge0);
    }

    public static int writeShort(byte[] bytes, int index, int value) {
        int before = bytes[(index & 1) + 1];
        Handles.SHORT_VIEW.set(bytes, index & 3, (short) value);
        return before - bytes[(index & 1) + 1];
    }

    public static int throughBuffer(byte[] bytes, int value) {
        return ByteBuffer.wrap(bytes).putInt(2, value).getShort(1);
    }

    public static int fill(int[] array, int from, int value) {
        Arrays.fill(array, (from & 7) + 56, Program.ARRAY_LENGTH, value);
        return array[60];
    }

    public static int mismatch(long[] left, long[] right) {
        return Arrays.mismatch(left, right);
    }

    public static double copied(double[] array, int length) {
        return Arrays.copyOf(array, (length & 7) + 4)[3 + World.nudge1];
    }

    public static int readTwo(int[] array, int position) {
        Cursor cursor = new Cursor(array, (position & 63) + 2 + World.nudge2);
        return cursor.next() - cursor.next();
    }

    public static int text(char[] chars, int index) {
        return new String(chars, index & 31, 3).charAt((index & 1) + 1 + World.nudge0);
    }

    public static int letter(int index) {
        return ((index & 4) == 0 ? "latin" : "gr\u03b5\u03b5k").charAt((index & 3) + 1 + World.nudge1);
    }

    public static int built(int value) {
        return new StringBuilder().append((char) value).append(value & 255).toString().hashCode();
    }

    public static int listed(int first, int second) {
        List<Integer> list = new ArrayList<>(2);
        list.add(first);
        list.add(second);
        int hash = 0;
        for (int element : list) {
            hash = hash * 3 + element;
        }
        return hash;
    }

    public static int grid(int rows, int value) {
        int[][] grid = new int[(rows & 1) + 1][2 + World.nudge2];
        grid[rows & 1][1] = value;
        return grid[0][1];
    }

    public static int checked(int index) {
        return Objects.checkIndex((index & 15) + World.nudge1, 16);
    }

    public static int exactly(int left, int right) {
        try {
            return Math.multiplyExact(left, right);
        } catch (ArithmeticException e) {
            return Math.floorMod(left, right);
        }
    }

    public static int recursive(int depth, int value) {
        return (depth & 3) == 0 ? value : recursive((depth & 3) - 1, value * 5) - depth;
    }
}
