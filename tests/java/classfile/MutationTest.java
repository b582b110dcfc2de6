package classfile;

import static harness.Check.check;

import harness.ClassFiles;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntSupplier;

/**
 * Damages class files at random, then defines and links them: each must be accepted or refused with a LinkageError.
 * With a seed and a count as arguments it prints each outcome, for comparing with another VM.
 */
public class MutationTest {
    sealed interface Shape permits Circle {
        default int corners() {
            return 0;
        }
    }

    record Circle(double radius, List<String> names) implements Shape {}

    static class Sample extends ArrayList<Object> implements Runnable {
        static final long LIMIT = 1L << 40;
        static final String NAME = "sample";
        static int[][] grid = new int[2][3];
        private double weight;

        Sample(boolean big) {
            super(big ? 100 : 1);
        }

        @Override
        public void run() {
            synchronized (this) {
                modCount += new Sample(isEmpty()).size();
            }
        }

        @Deprecated
        long mix(long total, Object[] items, byte[] bytes) throws IOException {
            for (Object item : items) {
                try (InputStream in = (InputStream) item) {
                    total += bytes[in.read()]++ * (weight += 2.5f);
                } catch (ClassCastException | IllegalStateException e) {
                    throw new IOException(NAME + e, e);
                }
            }
            return total % LIMIT;
        }

        static Number choose(int key, Integer small, Long large) {
            IntSupplier twice = () -> 2 * key;
            switch (key) {
                case 1, 2, 3:
                    return small;
                case 4:
                    return grid.clone().length;
                default:
            }
            return switch (twice.getAsInt()) {
                case 10, 1000 -> large;
                default -> (Number) (small instanceof Comparable ? (Number) small : new Number[] {large}[0]);
            };
        }
    }

    static String outcome(byte[] bytes) {
        try {
            Subjects.link(bytes);
            return "accepted";
        } catch (LinkageError | SecurityException e) {
            return e.getClass().getSimpleName() + ": " + String.valueOf(e.getMessage()).split("\n")[0];
        }
    }

    static byte[] mutant(byte[] original, Random random) {
        byte[] bytes = original.clone();
        int at = random.nextBoolean() ? random.nextInt(bytes.length) : bytes.length - 1 - random.nextInt(bytes.length / 2);
        bytes[at] = (byte) switch (random.nextInt(4)) {
            case 0 -> bytes[at] ^ 1 << random.nextInt(8);
            case 1 -> bytes[at] + random.nextInt(7) - 3;
            case 2 -> bytes[random.nextInt(bytes.length)];
            default -> random.nextInt(256);
        };
        if (random.nextInt(16) == 0) {
            bytes[7] = (byte) (45 + random.nextInt(17));
        }
        return bytes;
    }

    public static void main(String[] args) throws IOException {
        boolean print = args.length > 0;
        Random random = new Random(print ? Long.parseLong(args[0]) : 1);
        List<byte[]> originals = new ArrayList<>();
        for (Class<?> type : List.of(Sample.class, Sample.class, Sample.class, MutationTest.class, Shape.class)) {
            originals.add(ClassFiles.of(type));
        }
        originals.add(ClassFiles.of(Circle.class));
        Set<String> kinds = new TreeSet<>();
        for (int i = 0, count = print ? Integer.parseInt(args[1]) : 5000; i < count; i++) {
            String outcome = outcome(mutant(originals.get(i % originals.size()), random));
            kinds.add(outcome.split(":")[0]);
            if (print) {
                System.out.println(i + " " + outcome.replaceAll("[^ -~]", "?"));
            }
        }
        check(print || kinds.containsAll(Set.of("accepted", "ClassFormatError", "VerifyError")), "only " + kinds);
    }
}
