// options: -Xmx48m -Xmn6m -XX:ParallelGCThreads=16
// modes: int jit
package gc;

import static harness.Check.check;
import static harness.Check.equal;

import harness.Threads;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicReferenceArray;

/** Many more threads than processors rewire graphs, by every kind of store, while many GC threads move them. */
public class GraphTest {
    static final class Node {
        final int id;
        final int hash = System.identityHashCode(this);
        final long[] payload;
        Node link;
        int linkId;

        Node(int id) {
            this.id = id;
            payload = new long[1 + id % 9];
            equal(0, payload[payload.length - 1]);
            payload[payload.length - 1] = id;
        }

        void verify() {
            check(hash == System.identityHashCode(this), "the identity hash moved with the object");
            check(payload[payload.length - 1] == id && (link == null || link.id == linkId), "the node is whole");
        }
    }

    static final AtomicReferenceArray<Node> SHARED = new AtomicReferenceArray<>(5000);

    static void rewire(int thread) {
        SplittableRandom random = new SplittableRandom(thread);
        Node[] own = new Node[600];
        for (int step = 0; step < 1500; step++) {
            Node node = new Node(step);
            Node parent = own[random.nextInt(own.length)];
            if (parent != null) {
                synchronized (parent) {
                    parent.verify();
                    parent.link = new Node(step + 1);
                    parent.linkId = step + 1;
                }
            }
            System.arraycopy(new Node[] {node}, 0, own, random.nextInt(own.length), 1);
            Node foreign = SHARED.getAndSet(random.nextInt(SHARED.length()), new Node(step));
            if (foreign != null) {
                foreign.verify();
            }
        }
        for (Node node : own.clone()) {
            if (node != null) {
                node.verify();
            }
        }
    }

    public static void main(String[] args) throws Throwable {
        Threads.parallel(256, GraphTest::rewire);
    }
}
