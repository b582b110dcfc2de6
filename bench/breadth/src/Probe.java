import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** Times one operation. Its first result is printed, so it must be the same on every VM. */
final class Probe {
    interface Operation {
        Object run() throws Throwable;
    }

    private static final long BUDGET_NANOS = (long) (Double.parseDouble(System.getProperty("seconds", "2")) * 1e9 / 20);
    private static final long BATCH_NANOS = BUDGET_NANOS / 50;
    private static final long WARMING_NANOS = 300_000_000;
    private static final Pattern WANTED = Pattern.compile(System.getProperty("probes", ""));

    static volatile Object sink;
    private static boolean isWarm;

    private static long nanosFor(Operation operation, int repeats) throws Throwable {
        long start = System.nanoTime();
        for (int i = 0; i < repeats; i++) sink = operation.run();
        return System.nanoTime() - start;
    }

    /**
     * Every probe must be called in the same way, from a compiled loop that has inlined none of them. Otherwise a case's
     * first figures tell how far the VM has got with that loop. So it first meets more classes than any VM tests for.
     */
    private static void warmLoop() throws Throwable {
        List<Operation> idle = List.of(() -> "a", () -> "b", () -> "c", () -> "d", () -> "e", () -> "f", () -> "g", () -> "h",
                () -> "i", () -> "j", () -> "k", () -> "l", () -> "m", () -> "n", () -> "o", () -> "p");
        for (long start = System.nanoTime(); System.nanoTime() - start < WARMING_NANOS; )
            for (Operation operation : idle) nanosFor(operation, 100);
        isWarm = true;
    }

    static void time(String name, Operation operation) throws Throwable {
        time(name, 1, operation);
    }

    /** For an operation so short that it is run in a loop of its own, this many times. */
    static void time(String name, int count, Operation operation) throws Throwable {
        if (!WANTED.matcher(name).find()) return;
        if (!isWarm) warmLoop();
        System.out.println(name + " " + operation.run());
        List<Double> times = new ArrayList<>();
        long start = System.nanoTime();
        for (int batch = 1; times.size() < 3 || System.nanoTime() - start < BUDGET_NANOS; ) {
            long nanos = nanosFor(operation, batch);
            times.add(nanos / 1e3 / batch / count);
            if (nanos < BATCH_NANOS) batch *= 2;
        }
        List<Double> late = times.subList(times.size() / 2, times.size());
        Collections.sort(late);
        System.out.printf(Locale.ROOT, "#metric %s_us %.5f%n", name, late.get((late.size() - 1) / 2));
    }

    static Object atDepth(int depth, Operation operation) throws Throwable {
        return depth == 0 ? operation.run() : atDepth(depth - 1, operation);
    }

    static void timeAtDepth(String name, int depth, Operation operation) throws Throwable {
        atDepth(depth, () -> {
            time(name + "-" + depth, operation);
            return null;
        });
    }
}
