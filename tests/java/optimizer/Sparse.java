package optimizer;

import java.util.Arrays;
import java.util.Random;

/**
 * Loops whose iterations seldom do anything, and are passed over several at a time, and running extremes.
 * Each is compiled having seen only
 * long arrays with few events, and is then given an event at every position, extreme values, arrays of every length
 * round a window's, and the same array twice. It prints a digest of what each returns, throws and leaves in the arrays.
 */
public final class Sparse {
    private static final int SIZE = 120, ROUNDS = 40, EDGE = 19;
    private static final long[] EXTREMES = {0, -1, Long.MIN_VALUE, Long.MAX_VALUE, Integer.MIN_VALUE, Integer.MAX_VALUE,
        0x80, 0x8000, Double.doubleToLongBits(Double.NaN), Double.doubleToLongBits(Double.NEGATIVE_INFINITY)};

    private static final class Data {
        int[] ints, others;
        long[] longs;
        double[] doubles;
        float[] floats;
        short[] shorts;
        byte[] bytes;
        char[] chars;
        String wide;
        int end;

        Data(Random random, int length) {
            ints = random.ints(length, 100, 200).toArray();
            others = random.ints(length, 200, 300).toArray();
            longs = new long[length];
            doubles = new double[length];
            floats = new float[length];
            shorts = new short[length];
            bytes = new byte[length];
            chars = new char[length];
            for (int i = 0; i < length; i++) put(i, 100 + random.nextInt(20));
            end = length;
        }

        void put(int at, long value) {
            if (at >= ints.length) return;
            longs[at] = value;
            ints[at] = (int) value;
            shorts[at] = (short) value;
            bytes[at] = (byte) value;
            chars[at] = (char) value;
            doubles[at] = value == (int) value ? value : Double.longBitsToDouble(value);
            floats[at] = (float) doubles[at];
        }
    }

    private interface Loop {
        long run(Data data, int from);
    }

    private static final Loop[] LOOPS = {
        (d, i) -> {
            while (d.bytes[i] > 50) i++;
            return i;
        },
        (d, from) -> {
            int i = d.end - 1 - from;
            while (i >= 0 && d.shorts[i] >= 50) i--;
            return i;
        },
        (d, from) -> {
            for (int i = from; i < d.end; i++) if (d.chars[i] < 'A' || d.chars[i] > 'z') return i;
            return -1;
        },
        (d, from) -> {
            String text = d.wide;
            for (int i = from; i < d.end; i++) if (text.charAt(i) == 7) return i;
            return -1;
        },
        (d, from) -> {
            int best = from;
            for (int i = from + 1; i < d.end; i++) if (d.longs[i] < d.longs[best]) best = i;
            return best;
        },
        (d, from) -> {
            double best = 0;
            int at = -1;
            for (int i = from; i < d.end; i++) {
                if (!(Math.abs(d.doubles[i] - 110) <= best)) {
                    best = Math.abs(d.doubles[i] - 110);
                    at = i;
                }
            }
            return at;
        },
        (d, from) -> {
            long sum = 0;
            for (int i = d.end - 1, j = from; i > 0; i--, j += 3)
                if (d.floats[i] * 2 + d.ints[i - 1] < 250 || d.floats[i] != d.floats[i]) sum = sum * 31 + j;
            return sum;
        },
        (d, from) -> {
            int[] to = d.others, row = d.ints;
            for (int i = 0; i < d.end; i++) if (to[from] + row[i] < to[i]) to[i] = to[from] + row[i];
            return 0;
        },
        (d, from) -> {
            for (int i = d.end - 1; i >= 3; i--) if (d.ints[i - 3] + 40 < d.ints[i]) d.ints[i] = d.ints[i - 3] + 40;
            return 0;
        },
        (d, from) -> {
            long sum = 0;
            for (int i = from; i < d.end; ) {
                if ((d.ints[i] >>> 6 ^ 1) == 0 && d.others[i] << from != i) {
                    i++;
                } else {
                    sum += Integer.toString(i).hashCode();
                    i += 5;
                }
            }
            return sum;
        },
        (d, from) -> {
            long sum = 0;
            for (long i = from; i < d.end; i++) if (d.ints[(int) i] < 50) sum = sum * 3 + i;
            for (int i = d.end - 1; i >= from; i--) if (d.longs[i] + d.bytes[i] < i) sum = sum * 3 + i;
            return sum;
        },
        (d, from) -> {
            int[] marks = d.ints;
            for (int i = from; i < d.end; i++) if (marks[i] < 50) for (int j = i; j < d.end; j += 17) marks[j] -= 60;
            return 0;
        },
        (d, from) -> {
            byte[] wanted = {7, (byte) (100 + from)};
            long found = 0;
            for (int i = from; i + wanted.length <= d.end; i++) {
                int j = 0;
                while (j < d.end / 60 + 1 && j < wanted.length && d.bytes[i + j] == wanted[j]) j++;
                if (j > 0) found = found * 31 + i * j;
            }
            return found;
        },
        (d, from) -> {
            double[] doubles = d.doubles;
            float[] floats = d.floats;
            double most = from == 0 ? -0.0 : Double.NEGATIVE_INFINITY, least = 0;
            float mostFloat = -0f, leastFloat = Float.POSITIVE_INFINITY;
            for (int i = 0; i < d.end; i++) {
                most = Math.max(most, -doubles[i]);
                least = Math.min(doubles[i], least);
            }
            for (int i = 0; i < d.end; i++) {
                mostFloat = Math.max(floats[i] * -1, mostFloat);
                leastFloat = Math.min(leastFloat, floats[i]);
            }
            return Arrays.hashCode(new double[] {most, least, mostFloat, leastFloat});
        },
    };

    private static long outcome(Loop loop, Data data, int from) {
        data.wide = new String(data.chars).concat("\u1234");
        long result;
        try {
            result = loop.run(data, from);
        } catch (IndexOutOfBoundsException e) {
            result = e.toString().hashCode();
        }
        return result * 31 + Arrays.deepHashCode(new Object[] {data.ints, data.others});
    }

    private static long trials(Loop loop, Random random) {
        long digest = 0;
        for (int at = 0; at < EDGE; at++) {
            for (long value : EXTREMES) {
                Data data = new Data(random, 2 * EDGE);
                data.put(at, value);
                data.put(data.end - 1 - random.nextInt(EDGE), 7);
                if (random.nextInt(4) == 0) data.others = data.ints;
                digest = digest * 31 + outcome(loop, data, random.nextInt(4));
            }
            Data shorter = new Data(random, at + 3);
            shorter.end += at % 3 - 1;
            digest = digest * 31 + outcome(loop, shorter, at % 2);
        }
        return digest;
    }

    public static void main(String[] args) {
        Random random = new Random(1);
        for (Loop loop : LOOPS) {
            for (int round = 0; round < ROUNDS; round++) {
                Data data = new Data(random, SIZE);
                data.put(SIZE / 2 + random.nextInt(20), 7);
                outcome(loop, data, round % 3);
            }
            System.out.println(trials(loop, random));
        }
    }
}
