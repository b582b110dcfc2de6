import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;

/**
 * Usage: Soak SECONDS CORES
 *
 * <p>Keeps SteadyShop's customers coming, each with a new basket, at a pace that takes this share of a core. The run is
 * cut into windows. The first sixth is for warming up; the last third must be no worse than the third that follows that.
 * Nothing asks for a collection, so the memory is what an operator would see.
 */
public final class Soak {
    private static final int WINDOWS = 30, VISITS_PER_ROUND = 5 * SteadyShop.CUSTOMERS;

    /** Throughput is by CPU time, which other work on the machine changes least. */
    record Window(long requests, double cpuSeconds, double residentMb, int descriptors, int threads) {
        double throughput() {
            return requests / cpuSeconds;
        }
    }

    private static double cpuSeconds() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos() / 1e9;
    }

    private static double residentMb() throws IOException {
        return Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ")[1]) * 4096.0 / (1 << 20);
    }

    private static Window serve(SteadyShop shop, long firstSeed, double seconds, double cores) throws Exception {
        long start = System.nanoTime(), visits = 0;
        double cpuAtStart = cpuSeconds(), residentMb = 0;
        while (System.nanoTime() - start < seconds * 1e9) {
            long seed = firstSeed + visits;
            Work.parallel(SteadyShop.CUSTOMERS, VISITS_PER_ROUND, index -> shop.visit(seed + index));
            visits += VISITS_PER_ROUND;
            residentMb = Math.max(residentMb, residentMb());
            double aheadSeconds = (cpuSeconds() - cpuAtStart) / cores - (System.nanoTime() - start) / 1e9;
            Thread.sleep(Math.max(0, (long) (aheadSeconds * 1000)));
        }
        return new Window(visits * SteadyShop.REQUESTS_PER_VISIT, cpuSeconds() - cpuAtStart, residentMb,
                new File("/proc/self/fd").list().length, ManagementFactory.getThreadMXBean().getThreadCount());
    }

    private static double median(List<Window> windows, ToDoubleFunction<Window> figure) {
        return windows.stream().mapToDouble(figure).sorted().toArray()[windows.size() / 2];
    }

    /** Whether the late figure over the early one is within these limits. */
    private static boolean holds(String name, List<Window> windows, ToDoubleFunction<Window> figure, double least, double most) {
        double early = median(windows.subList(WINDOWS / 6, WINDOWS / 2), figure);
        double late = median(windows.subList(WINDOWS * 2 / 3, WINDOWS), figure);
        boolean holds = late >= least * early && late <= most * early;
        System.out.printf("%-22s %9.1f early, %9.1f late: %s%n", name, early, late, holds ? "ok" : "FAILED");
        return holds;
    }

    public static void main(String[] args) throws Exception {
        double seconds = Double.parseDouble(args[0]), cores = Double.parseDouble(args[1]);
        List<Window> windows = new ArrayList<>();
        var shop = new SteadyShop();
        try {
            System.out.println("window  requests  a CPU-second  resident MB  descriptors  threads");
            for (long index = 0; index < WINDOWS; index++) {
                Window window = serve(shop, index << 32, seconds / WINDOWS, cores);
                windows.add(window);
                System.out.printf("%6d %9d %13.0f %12.1f %12d %8d%n", index + 1, window.requests(), window.throughput(),
                        window.residentMb(), window.descriptors(), window.threads());
            }
        } finally {
            shop.close();
        }
        System.out.println(windows.stream().mapToLong(Window::requests).sum() + " requests, all answered correctly");
        boolean passed = holds("requests a CPU-second", windows, Window::throughput, 0.85, Double.POSITIVE_INFINITY)
                & holds("resident MB", windows, Window::residentMb, 0, 1.05)
                & holds("descriptors", windows, Window::descriptors, 0, 1.25)
                & holds("threads", windows, Window::threads, 0, 1.25);
        System.exit(passed ? 0 : 1);
    }
}
