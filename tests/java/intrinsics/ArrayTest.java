// modes: int jit stress
package intrinsics;

import static harness.Check.check;
import static harness.Check.equal;
import static harness.Check.thrown;

import java.util.Arrays;

/** arraycopy, clone and the methods of Arrays that the VM replaces. */
public class ArrayTest {
    static class Plain {
        Object copy() throws CloneNotSupportedException {
            return clone();
        }
    }

    static class Pair extends Plain implements Cloneable {
        long number = 7;
        String text = new String("text");
    }

    static void copyFails(String message, Object from, int fromIndex, Object to, int toIndex, int count) {
        Throwable failure = thrown(RuntimeException.class, () -> System.arraycopy(from, fromIndex, to, toIndex, count));
        equal("arraycopy: " + message, failure.getMessage());
    }

    public static void main(String[] args) throws Exception {
        copyErrors();
        for (Class<?> element : new Class<?>[] {byte.class, short.class, int.class, long.class})
            overlappingCopies(element);
        Pair pair = new Pair();
        synchronized (pair) {
            Pair copy = (Pair) pair.copy();
            check(copy != pair && copy.number == 7 && copy.text == pair.text && !Thread.holdsLock(copy), "a clone");
        }
        equal(Plain.class.getName(), thrown(CloneNotSupportedException.class, new Plain()::copy).getMessage());
        for (int length = 0; length < 1200; length += 1 + length / 8) {
            fillAndCopy(length);
            mismatch(length);
        }
        thrown(NullPointerException.class, () -> Arrays.fill((int[]) null, 1));
        thrown(IllegalArgumentException.class, () -> Arrays.fill(new int[3], 2, 1, 1));
        thrown(ArrayIndexOutOfBoundsException.class, () -> Arrays.fill(new long[3], 2, 4, 1));
        thrown(ArrayStoreException.class, () -> Arrays.fill(new String[1], 1));
        thrown(NegativeArraySizeException.class, () -> Arrays.copyOf(new byte[1], -1));
        thrown(ArrayIndexOutOfBoundsException.class, () -> Arrays.copyOfRange(new char[1], 2, 3));
    }

    static void copyErrors() {
        copyFails("source type java.lang.String is not an array", "", 0, new int[1], 0, 0);
        copyFails("destination type java.lang.String is not an array", new int[1], 0, "", 0, 0);
        copyFails("type mismatch: can not copy int[] into object array[]", new int[1], 0, new String[1], 0, 0);
        copyFails("source index -1 out of bounds for int[1]", new int[1], -1, new int[1], 0, 0);
        copyFails("length -1 is negative", new int[1], 0, new int[1], 0, -1);
        copyFails("last destination index 2147483648 out of bounds for object array[2]",
                new Object[1], 0, new Object[2], Integer.MAX_VALUE, 1);
        String[] partial = new String[3];
        copyFails("element type mismatch: can not cast one of the elements of java.lang.Object[] to the type of the "
                + "destination array, java.lang.String", new Object[] {"a", 1, "c"}, 0, partial, 0, 3);
        equal(new String[] {"a", null, null}, partial);
    }

    static void fillAndCopy(int length) {
        int from = length / 3;
        int to = length - length / 4;
        char[] chars = new char[length];
        double[] doubles = new double[length];
        int[] ints = new int[length];
        String[] texts = new String[length];
        String text = "n" + length;
        Arrays.fill(chars, from, to, '\u20ac');
        Arrays.fill(doubles, from, to, -0.5);
        Arrays.fill(ints, -7);
        Arrays.fill(texts, from, to, text);
        int[] longer = Arrays.copyOf(ints, length + 5);
        String[] tail = Arrays.copyOfRange(texts.clone(), from, length + 1);
        for (int i = 0; i < length; i++) {
            boolean inside = i >= from && i < to;
            check(chars[i] == (inside ? '\u20ac' : 0) && doubles[i] == (inside ? -0.5 : 0), "filled range");
            check(longer[i] == -7 && (i < from || tail[i - from] == (inside ? text : null)), "copied");
        }
        check(longer[length] == 0 && longer[length + 4] == 0 && tail[length - from] == null, "padded");
    }

    static void overlappingCopies(Class<?> element) {
        int length = 44;
        Object array = java.lang.reflect.Array.newInstance(element, length);
        for (int count = 0; count <= 35; count++) {
            for (int to : new int[] {1, 4, 7}) {
                for (int i = 0; i < length; i++) java.lang.reflect.Array.setByte(array, i, (byte) i);
                System.arraycopy(array, 4, array, to, count);
                for (int i = 0; i < length; i++)
                    equal(i >= to && i < to + count ? i - to + 4 : i, java.lang.reflect.Array.getLong(array, i));
            }
        }
    }

    static void mismatch(int length) {
        byte[] bytes = new byte[length];
        long[] longs = new long[length];
        equal(-1, Arrays.mismatch(bytes, bytes.clone()));
        for (int at = length - 1; at >= 0; at -= 1 + (length - at) / 4) {
            bytes[at] = -1;
            longs[at] = 1L << 60;
            equal(at, Arrays.mismatch(bytes, new byte[length]));
            equal(at, Arrays.mismatch(longs, new long[length]));
        }
    }
}
