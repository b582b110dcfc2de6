// modes: default stress
package intrinsics;

import static harness.Check.check;
import static harness.Check.equal;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

/** Arrays.sort and Arrays.hashCode for numbers give what they do for the same numbers in boxes. */
public class SortTest {
    private static final double[] ODD = {Double.NaN, -0.0, 0.0, Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY,
        Double.longBitsToDouble(-1), -Double.MIN_VALUE, 1.5};

    /** Sorts all but the first and the last. */
    private static <T> String sorted(T[] boxes) {
        Arrays.sort(boxes, 1, boxes.length - 1);
        return Arrays.toString(boxes);
    }

    private static void sortEachType(long[] longs) {
        int length = longs.length;
        int[] ints = Arrays.stream(longs).mapToInt(value -> (int) value).toArray();
        Object[] boxedLongs = Arrays.stream(longs).boxed().toArray(), boxedInts = Arrays.stream(ints).boxed().toArray();
        char[] chars = new char[length];
        byte[] bytes = new byte[length];
        float[] floats = new float[length];
        double[] doubles = new double[length];
        for (int i = 0; i < length; i++) {
            chars[i] = (char) ints[i];
            bytes[i] = (byte) ints[i];
            doubles[i] = ints[i] % 5 == 4 ? ODD[i % ODD.length] : ints[i] / 4;
            floats[i] = (float) doubles[i];
        }
        Object[] boxedChars = IntStream.range(0, length).mapToObj(i -> chars[i]).toArray();
        Object[] boxedFloats = IntStream.range(0, length).mapToObj(i -> floats[i]).toArray();
        Object[] boxedDoubles = Arrays.stream(doubles).boxed().toArray();
        equal(Arrays.hashCode(boxedInts), Arrays.hashCode(ints));
        equal(Arrays.hashCode(boxedChars), Arrays.hashCode(chars));
        equal(Arrays.hashCode(IntStream.range(0, length).mapToObj(i -> bytes[i]).toArray()), Arrays.hashCode(bytes));

        Arrays.sort(longs, 1, length - 1);
        Arrays.sort(ints, 1, length - 1);
        Arrays.sort(chars, 1, length - 1);
        Arrays.sort(floats, 1, length - 1);
        Arrays.sort(doubles, 1, length - 1);
        equal(sorted(boxedLongs), Arrays.toString(longs));
        equal(sorted(boxedInts), Arrays.toString(ints));
        equal(sorted(boxedChars), Arrays.toString(chars));
        equal(sorted(boxedFloats), Arrays.toString(floats));
        equal(sorted(boxedDoubles), Arrays.toString(doubles));
    }

    public static void main(String[] args) throws InterruptedException {
        Random random = new Random(1);
        List<IntToLongFunction> shapes = List.of(i -> random.nextLong(), i -> random.nextInt(3), i -> 7, i -> 5L * i,
                i -> -5L * i, i -> i % 100 * 5, i -> i % 9, i -> i % 2 == 0 ? Long.MIN_VALUE : Long.MAX_VALUE);
        for (int length : new int[] {2, 3, 9, 14, 15, 40, 99, 300})
            for (IntToLongFunction shape : shapes) sortEachType(IntStream.range(0, length).mapToLong(shape).toArray());
        equal(0, Arrays.hashCode((int[]) null));

        int[] large = random.ints(300_000).toArray(), inParallel = large.clone();
        Thread collector = new Thread(() -> IntStream.range(0, 3).forEach(round -> System.gc()));
        collector.start();
        Arrays.sort(large);
        collector.join();
        Arrays.parallelSort(inParallel);
        check(Arrays.equals(large, inParallel), "a sort during which the array may move");
    }
}
