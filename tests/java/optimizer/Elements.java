package optimizer;

import java.util.Arrays;
import java.util.Random;

/**
 * Loops whose elements are read in advance, kept in values, chosen without a branch or summed several at a time. Each
 * is compiled having seen only separate arrays that are long enough, and is then given the same array twice, short ones
 * and null. It prints what each leaves in the arrays, and what it throws.
 */
public final class Elements {
    private static final int SIZE = 23, TRIALS = 13, ROUNDS = 60;

    private interface Loop {
        long run(int[] a, int[] b, int[][] rows, int n);
    }

    private static final Loop[] LOOPS = {
        (a, b, rows, n) -> {
            for (int i = n - 1; i >= (b[2] & 3); i--) a[i] += b[2] + 1;
            return 0;
        },
        (a, b, rows, n) -> {
            for (int i = 0; i < n; i++) a[3] += b[i];
            return 0;
        },
        (a, b, rows, n) -> {
            int pivot = n / 8;
            for (int i = pivot + 1; i < n; i++) a[i] -= a[pivot] * b[i];
            return 0;
        },
        (a, b, rows, n) -> {
            for (int i = 1; i < n; i++) {
                a[i] = a[i - 1] + 1;
                b[i] = 7;
            }
            return 0;
        },
        (a, b, rows, n) -> {
            for (int i = n - 3; i >= 0; i -= 2) {
                a[i + 1] = a[i + 2] * 3;
                a[i] = a[i + 2] + b[i];
            }
            return 0;
        },
        (a, b, rows, n) -> {
            for (int i = 1; i < n; i++) if ((b[i] & 1) == 0) a[i] = a[i - 1] + 1;
            return 0;
        },
        (a, b, rows, n) -> {
            for (int i = 1; i < n; i++)
                for (int j = 1; j < n; j++)
                    if ((a[i] & 1) == (b[j] & 1)) rows[i][j] = rows[i - 1][j - 1] + 1;
                    else rows[i][j] = Math.max(rows[i - 1][j], rows[i][j - 1]);
            return 0;
        },
        (a, b, rows, n) -> {
            int[] to = rows[0];
            int i = 0, j = 0, k = 0;
            while (i < n / 2 && j < n / 2) {
                if (a[i] <= b[j]) to[k++] = a[i++];
                else to[k++] = b[j++];
            }
            return i * 100 + j;
        },
        (a, b, rows, n) -> {
            long sum = 0;
            for (int i = 0; i < n; i++) {
                int[] row = (a[i] & 1) == 0 ? null : b;
                sum = sum * 3 + (row == null ? 5 : row[i]);
            }
            return sum;
        },
        (a, b, rows, n) -> {
            long sum = 0;
            for (int i = 0; i < n; i++) {
                double x = (a[i] & 3) == 0 ? Double.NaN : a[i];
                sum = x < b[i] ? sum * 3 : sum + 1;
                sum = x >= b[i] ? sum ^ 9 : sum - 2;
            }
            return sum;
        },
        (a, b, rows, n) -> {
            for (int i = 0; i < n; i++) {
                int[] row = rows[i];
                float sum = i;
                for (int k = 0; k < n; k++) sum += row[k] * 0.1f * b[k];
                a[i] = (int) sum % 100;
            }
            return 0;
        },
        (a, b, rows, n) -> {
            for (int j = n - 1; j >= 0; j -= 2) {
                int sum = 0;
                for (int k = 0; k < n; k++) sum += b[k] * rows[k][j];
                a[j] = sum;
            }
            return 0;
        },
        (a, b, rows, n) -> {
            for (int j = 0; j < n; j++) for (int k = 0; k < n; k++) a[j] += b[k] * rows[k][j];
            return 0;
        },
        (a, b, rows, n) -> {
            for (int j = 0; j < n; j++) {
                int sum = 0, parity = 0;
                for (int k = 0; k < n; k++) {
                    int element = rows[k][j];
                    a[j] = sum += element;
                    b[j] = parity ^= element;
                }
            }
            return 0;
        },
        (a, b, rows, n) -> {
            for (int i = 0; i < n; i++) {
                double sum = 0;
                for (int k = 0; k < n; k++) sum += rows[i][k];
                if (sum > 1400) return i;
            }
            return -1;
        },
        (a, b, rows, n) -> {
            long sum = 0;
            for (int i = 0; i < n; i++) {
                double x = (a[i] & 3) / (double) (b[i] & 3), y = b[i] & 2;
                float f = (float) x, g = (float) y;
                sum = sum * 3 + (long) ((x < y ? 1.0 : 2.0) + (x >= y ? 4.0 : 8.0) + (x > y ? 16.0 : 32.0));
                sum += (long) ((f <= g ? 64f : 128f) + (f == g ? 256f : 512f) + (f != g ? 1024f : 2048f));
            }
            return sum;
        },
        (a, b, rows, n) -> {
            long total = 0;
            int first = n / 3 * (Integer.MAX_VALUE / 8) + 6, last = first + Math.min(30, Integer.MAX_VALUE - first);
            for (int i = first, left = 40; i <= last; i++) {
                double sum = 0;
                for (int k = 0; k < SIZE; k++) sum += i * 0.5;
                total += (long) sum;
                if (--left == 0) break;
            }
            return total;
        },
        (a, b, rows, n) -> {
            int weight = rows[1][1] % 8;
            for (int j = 0; j < n; j++) a[j] = j >= weight ? b[j - weight] + 1 : 0;
            return 0;
        },
        (a, b, rows, n) -> {
            for (int j = n - 1; j >= 0; j--) {
                if (j != 0) a[j] += b[j - 1];
                if (j + 2 < n) rows[0][j + 2] += 5;
            }
            return 0;
        },
        (a, b, rows, n) -> {
            int sum = 0;
            for (int i = 0; i < n; i++) {
                int index = SIZE - n + a[i] % SIZE;
                if ((a[i] & 1) == 0) sum += b[index];
            }
            return sum;
        },
        (a, b, rows, n) -> {
            int kept = 0;
            for (int i = 0; i < n; i++) if (a[i] < 50) b[kept++] = a[i];
            return kept;
        },
        (a, b, rows, n) -> {
            int lower = 0;
            for (int i = 0; i < n; i++) {
                if (b[i] < 50) {
                    int moved = a[lower];
                    a[lower++] = b[i];
                    b[i] = moved;
                }
            }
            return lower;
        },
        (a, b, rows, n) -> {
            int[] odd = rows[0];
            for (int i = 0, j = 0, k = 0; i < n; i++) {
                if ((b[i] & 1) == 0) a[j++] = i;
                else odd[k++] = i;
            }
            return 0;
        },
        (a, b, rows, n) -> {
            long sum = 0;
            for (int i = 0; i < n; i++) {
                int at = i * 7 % SIZE;
                if (a[at] < 50 && rows[at][at] < 50) sum += Long.toString(sum).length();
            }
            return sum;
        },
        (a, b, rows, n) -> {
            long sum = 0;
            for (int i = 0; i < n; i++) {
                int at = i * 7 % SIZE;
                if (a[at] >= 50) sum += b[at] * 3;
                if (a[i] < 50) sum ^= rows[at][i];
            }
            return sum;
        },
        (a, b, rows, n) -> {
            int step = n == 2 ? -1 : n > SIZE ? Integer.MAX_VALUE : 1 + (b[0] & 1);
            for (int i = 1; i <= n - 2; i += step) a[i + 1] += b[i - 1];
            return 0;
        },
        (a, b, rows, n) -> {
            long sum = 0;
            for (int i = 0; i < n; i++) {
                switch (n == SIZE ? a[i] / 12 - 2 : a[i] << 25 ^ i - 3) {
                    case -2, -1 -> sum += 3;
                    case 0 -> sum *= 5;
                    case 1, 4 -> sum ^= b[i];
                    case 3 -> sum -= i;
                    case 5, Integer.MAX_VALUE -> sum = ~sum;
                    case Integer.MIN_VALUE -> sum++;
                    default -> sum <<= 1;
                }
            }
            return sum;
        },
        (a, b, rows, n) -> {
            long sum = 0;
            for (int i = 0; i < n; i++) {
                double x = 0, c = 0.26 + a[i] * 1e-3;
                int steps = 0;
                for (; steps < 30 && x < 2; steps++) x = x * x + c;
                sum = sum * 7 + steps;
                a[(i + 2) % SIZE] += i & 1;
            }
            return sum;
        },
        (a, b, rows, n) -> {
            int seed = n;
            for (int i = 0; i < n; i++) {
                seed = seed * 75 + 74 & 0xFFFF;
                int at = seed % SIZE, steps = 0;
                for (; steps < 12 && b[at] != 3; steps++) at = b[at] % SIZE;
                a[i] = at + steps;
            }
            return 0;
        },
        (a, b, rows, n) -> {
            long sum = 0;
            for (int i = 0; i < n; i++) {
                int low = 0, high = 2000, key = a[i] * b[i];
                while (low <= high) {
                    int middle = low + high >>> 1, value = middle * 5;
                    if (value < key) low = middle + 1;
                    else if (value > key) high = middle - 1;
                    else break;
                }
                sum = sum * 3 + low;
            }
            return sum;
        },
        (a, b, rows, n) -> {
            int hash = 17;
            long wide = n;
            for (int i = 0; i < n; i++) hash = (hash << 5) - hash + (a[i] ^ i);
            for (int i = n - 1, j = 0; i >= 0; i--, j++) wide = b[i] - 1_000_003 * (wide + j);
            return hash + wide;
        },
        (a, b, rows, n) -> {
            int ahead = n == 2 ? Integer.MAX_VALUE : n > SIZE ? Integer.MIN_VALUE : 2 + (b[0] & 1);
            for (int i = 1, j = 0; i + ahead < n; i += 2, j += 3) a[j / 3] += b[i + 1] + rows[0][j - i + 1];
            for (int i = 0, j = 0; i + 2 <= n; i += 3, j += 2) a[j + 1] ^= b[i + 1];
            return 0;
        },
        (a, b, rows, n) -> {
            for (int i = 3; i != n; i++) a[i] += b[i - 3];
            return 0;
        },
        (a, b, rows, n) -> {
            int[] moduli = {101, -101, 1, -1, Integer.MAX_VALUE, 0x60000000, Integer.MIN_VALUE};
            int[] extremes = {0, Integer.MAX_VALUE - 50, Integer.MIN_VALUE, -100};
            long sum = 0;
            for (int i = 0; i < n; i++) {
                int modulus = moduli[b[i] % moduli.length], offset = extremes[a[i] & 3];
                sum = sum * 3 + (a[i] + offset) % modulus + (a[i] + b[i]) % 53 + ((long) offset + b[i]) % modulus;
            }
            return sum;
        },
        (a, b, rows, n) -> {
            for (int i = 0; i < n; i++) {
                for (int j = 0; j < i; j++) {
                    a[i] += b[j];
                    a[j] -= a[i] >> 2;
                }
            }
            return 0;
        },
        (a, b, rows, n) -> {
            int[] tested = new int[b.length], summed = new int[b.length];
            for (int i = 0; i < n; i++) summed[i] = tested[i] = b[i];
            long sum = 0;
            for (int i = 0; i < n; i++) {
                int at = i + (a[i] & 1) * 2_000_000_000;
                if (at < 1000 && tested[at] < 50 && (summed[at] & 1) == 0) sum += Long.toString(sum).length();
            }
            return sum;
        },
        (a, b, rows, n) -> {
            int[][] choices = {null, b};
            long sum = 0;
            for (int i = 0; i < n; i++) {
                int bits = a[i];
                int[] row = choices[bits & 1];
                if (row != null && (bits & 2) == 0 && row.length + bits > 70) sum += Long.toString(sum).length();
            }
            return sum;
        },
    };

    private static int[] numbers(Random random, int count) {
        int[] numbers = new int[count];
        for (int i = 0; i < count; i++) numbers[i] = random.nextInt(100);
        return numbers;
    }

    private static String outcome(Loop loop, int trial) {
        Random random = new Random(trial);
        int[] a = numbers(random, SIZE), b = numbers(random, SIZE);
        int[][] rows = new int[SIZE][];
        for (int i = 0; i < SIZE; i++) rows[i] = numbers(random, SIZE);
        int n = SIZE;
        switch (trial) {
            case 0 -> b = a;
            case 1 -> a = rows[6];
            case 2 -> rows[7] = rows[6];
            case 3 -> a = numbers(random, 9);
            case 4 -> b = numbers(random, 9);
            case 5 -> rows[10] = numbers(random, 9);
            case 6 -> rows[10] = null;
            case 7 -> rows[0] = numbers(random, 5);
            case 8 -> { a = new int[0]; n = 0; }
            case 9 -> n = 2;
            case 10 -> n = SIZE + 1;
            default -> { }
        }
        String result;
        try {
            result = Long.toString(loop.run(a, b, rows, n));
        } catch (ArrayIndexOutOfBoundsException | NullPointerException e) {
            result = e.toString();
        }
        return result + " " + Arrays.deepHashCode(new Object[] {a, b, rows});
    }

    public static void main(String[] args) {
        for (Loop loop : LOOPS) {
            for (int round = 0; round < ROUNDS; round++) outcome(loop, TRIALS + round);
            for (int trial = 0; trial < TRIALS; trial++) System.out.println(outcome(loop, trial));
        }
    }
}
