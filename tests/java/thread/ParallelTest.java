// modes: int jit
package thread;

import static harness.Check.*;
import static harness.Threads.*;

import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Two Java threads run at the same instant. They pass a counter back and forth by spinning, which on one processor, or
 * under a global lock, would take a context switch for every pass. The kernel counts those.
 */
public class ParallelTest {
    static final int PASSES = 20_000;
    static volatile int ball;

    static long contextSwitches() throws Exception {
        return Files.readAllLines(Path.of("/proc/thread-self/status")).stream()
            .filter(line -> line.contains("ctxt_switches"))
            .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
            .sum();
    }

    public static void main(String[] args) throws Throwable {
        if (Runtime.getRuntime().availableProcessors() < 2) {
            System.out.println("skipped: this needs two processors");
            return;
        }
        parallel(2, id -> {
            long before = contextSwitches();
            for (int next = id; next < PASSES; next += 2) {
                while (ball != next) {
                    Thread.onSpinWait();
                }
                ball = next + 1;
            }
            long switches = contextSwitches() - before;
            check(switches < PASSES / 4, switches + " context switches for " + PASSES + " passes");
        });
    }
}
