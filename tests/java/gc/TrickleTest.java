// options: -Xmx400m -XX:MaxTenuringThreshold=0 -XX:IdleCollectionMillis=10
// modes: int
package gc;

import static gc.Pressure.MB;
import static harness.Check.check;
import static harness.Check.equal;

import harness.FullCollector;
import java.lang.management.GarbageCollectorMXBean;

/** A busy program's promoted garbage is collected in time, however much room is left. Without any, no full collection comes. */
public class TrickleTest {
    static final GarbageCollectorMXBean FULL = FullCollector.bean();
    static final int BLOCK_BYTES = 50_000;
    static byte[] kept;

    static void collectAfterPause() throws Exception {
        Thread.sleep(10);
        Pressure.collectYoung();
    }

    public static void main(String[] args) throws Exception {
        for (int promotedBytes = 0; FULL.getCollectionCount() < 3; promotedBytes += BLOCK_BYTES) {
            check(promotedBytes < 8 * MB, "the trickle was collected three times");
            kept = new byte[BLOCK_BYTES];
            collectAfterPause();
        }
        for (int turn = 0; turn < 20; turn++) {
            collectAfterPause();
        }
        equal(3L, FULL.getCollectionCount());
    }
}
