// modes: int jit hot
// options: -XX:CompileCommand=dontinline,management.ElidedMonitorTest::outside*
package management;

import static harness.Check.equal;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.Arrays;
import java.util.List;

/** A frame whose monitor was elided is not given one that a younger frame holds. */
public final class ElidedMonitorTest {
    private static final int ROUNDS = 3000;
    private static final Object OUTER = new int[0];
    private static final Object INNER = new Inner();
    private static final List<String> EXPECTED = List.of("Inner outsideLock", "[I real");
    private static List<String> seen;

    static class Local {
        synchronized void method(boolean looks) { outsideLock(looks); }
    }

    static final class Inner extends Local {}

    private static void outsideLook(boolean looks) {
        if (!looks) return;
        long[] self = {Thread.currentThread().getId()};
        ThreadInfo info = ManagementFactory.getThreadMXBean().getThreadInfo(self, true, false)[0];
        seen = Arrays.stream(info.getLockedMonitors())
                   .filter(monitor -> !monitor.getClassName().equals(Local.class.getName()))
                   .map(monitor
                        -> monitor.getClassName().replaceAll(".*\\$", "") + " "
                            + monitor.getLockedStackFrame().getMethodName())
                   .toList();
    }

    private static void outsideLock(boolean looks) {
        synchronized (INNER) {
            outsideLook(looks);
        }
    }

    private static void block(boolean looks) {
        synchronized (new Local()) {
            outsideLock(looks);
        }
    }

    private static void real(boolean byMethod, int turns, boolean looks) {
        synchronized (OUTER) {
            for (int turn = 1; turn <= turns; turn++) {
                if (byMethod ^ turn % 2 == 0)
                    new Local().method(looks & turn == turns);
                else
                    block(looks & turn == turns);
            }
        }
    }

    private static void expect(boolean byMethod, int turns) {
        seen = null;
        real(byMethod, turns, true);
        equal(EXPECTED, seen);
    }

    public static void main(String[] args) {
        expect(false, 1);
        expect(false, 100 * ROUNDS + 1); // in a loop body, which starts with a monitor
        for (int round = 0; round < ROUNDS; round++) real(round % 2 == 0, 3, false);
        expect(false, 1);
        expect(true, 1);
    }
}
