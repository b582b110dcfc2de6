// options: -Xmx100m -Xmn70m -XX:ParallelGCThreads=4
// modes: int
package gc;

import static gc.Pressure.MB;
import static harness.Check.check;
import static harness.Check.equal;

import harness.Resident;
import java.lang.ref.WeakReference;
import java.util.SplittableRandom;

/** Nearly all of Eden is live, and the old generation has room for half of it. */
public class PromotionFailureTest {
    static final int COUNT = 46_000, LOCKED_EVERY = 2000;
    static final Node[] NODES = new Node[COUNT];

    static final class Node {
        final int hash = System.identityHashCode(this);
        final int[] payload = new int[256];
        final WeakReference<Node> self = new WeakReference<>(this);
        Node other;
        int otherHash;
    }

    /** Every second monitor is inflated. */
    static void collectHoldingLocksFrom(int index) throws InterruptedException {
        if (index >= COUNT) {
            Pressure.collectYoung();
            return;
        }
        synchronized (NODES[index]) {
            if (index / LOCKED_EVERY % 2 == 0) {
                NODES[index].wait(1);
            }
            collectHoldingLocksFrom(index + LOCKED_EVERY);
            check(Thread.holdsLock(NODES[index]), "a held lock is still held");
        }
    }

    public static void main(String[] args) throws Exception {
        long before = Resident.bytes();
        SplittableRandom random = new SplittableRandom(1);
        for (int i = 0; i < COUNT; i++) {
            Node node = NODES[i] = new Node();
            node.payload[255] = i;
            node.other = NODES[random.nextInt(i + 1)];
            node.otherHash = node.other.hash;
        }
        collectHoldingLocksFrom(0);
        long grown = Resident.peakBytes() - before;
        check(grown < 108 * MB, "the heap and the collector's tables stayed near -Xmx: " + grown / MB + " MB");
        for (int i = 0; i < COUNT; i++) {
            Node node = NODES[i];
            synchronized (node) {
                equal(i, node.payload[255]);
                equal(node.hash, System.identityHashCode(node));
                equal(node.otherHash, System.identityHashCode(node.other));
                check(node.self.refersTo(node), "a weak reference follows its referent");
            }
        }
    }
}
