import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.function.Supplier;

/**
 * Usage: java Pauses wide | graph | lists | young OLD_MB | full LIVE_MB | train.
 * Prints the median pause in milliseconds; train only makes every method hot.
 */
public final class Pauses {
    private static final int NODE_BYTES = 24, NODES_PER_MB = (1 << 20) / NODE_BYTES, YOUNG_NODES = 32 * NODES_PER_MB;

    private static final class Node {
        Node left, right;
        int value;

        Node(Node left, Node right) {
            this.left = left;
            this.right = right;
        }
    }

    private static volatile Object live, garbage;

    private static Node tree(int nodes) {
        return nodes == 0 ? null : new Node(tree(nodes / 2), tree((nodes - 1) / 2));
    }

    private static Node list(int nodes) {
        Node head = null;
        for (int i = 0; i < nodes; i++) head = new Node(head, null);
        return head;
    }

    private static Node[] lists(int count, int nodes) {
        Node[] heads = new Node[count];
        Arrays.setAll(heads, i -> list(nodes / count));
        return heads;
    }

    /** Each node refers to two earlier ones at random, so GC threads race for them. */
    private static Node[] graph(int count) {
        SplittableRandom random = new SplittableRandom(1);
        Node[] nodes = new Node[count];
        Arrays.setAll(nodes, i -> new Node(nodes[random.nextInt(i + 1)], nodes[random.nextInt(i + 1)]));
        return nodes;
    }

    /** Trees of about a kilobyte. */
    private static Node[] forest(int megabytes) {
        Node[] trees = new Node[megabytes * NODES_PER_MB / 40];
        Arrays.setAll(trees, i -> tree(40));
        return trees;
    }

    /** The time of the allocation that caused the next collection. */
    private static long youngPause() {
        WeakReference<Object> canary = new WeakReference<>(new Object());
        for (;;) {
            long start = System.nanoTime();
            garbage = new byte[8192];
            long nanos = System.nanoTime() - start;
            if (canary.refersTo(null)) return nanos;
        }
    }

    private static long[] youngPauses(Supplier<Object> survivors) {
        long[] pauses = new long[21];
        for (int i = 0; i < pauses.length; i++) {
            live = null;
            youngPause();
            live = survivors.get();
            pauses[i] = youngPause();
        }
        return pauses;
    }

    /** Before each, a tenth of the trees are replaced, so nearly every object has to move. */
    private static long[] fullPauses(Node[] trees) {
        SplittableRandom random = new SplittableRandom(1);
        long[] pauses = new long[3];
        System.gc();
        for (int i = 0; i < pauses.length; i++) {
            for (int n = 0; n < trees.length / 10; n++) trees[random.nextInt(trees.length)] = tree(40);
            long start = System.nanoTime();
            System.gc();
            pauses[i] = System.nanoTime() - start;
        }
        live = trees;
        return pauses;
    }

    private static long[] youngPausesBeside(Node[] old) {
        System.gc();
        long[] pauses = youngPauses(() -> tree(4 * NODES_PER_MB));
        live = old;
        return pauses;
    }

    public static void main(String[] args) {
        if (args[0].equals("train")) {
            youngPauses(() -> lists(4, NODES_PER_MB));
            live = graph(NODES_PER_MB);
            fullPauses(forest(20));
            return;
        }
        long[] pauses = switch (args[0]) {
            case "wide" -> youngPauses(() -> tree(YOUNG_NODES));
            case "graph" -> youngPauses(() -> graph(YOUNG_NODES));
            case "lists" -> youngPauses(() -> lists(4, YOUNG_NODES));
            case "young" -> youngPausesBeside(forest(Integer.parseInt(args[1])));
            case "full" -> fullPauses(forest(Integer.parseInt(args[1])));
            default -> throw new IllegalArgumentException(args[0]);
        };
        Arrays.sort(pauses);
        System.out.printf(Locale.ROOT, "%.2f%n", pauses[pauses.length / 2] / 1e6);
    }
}
