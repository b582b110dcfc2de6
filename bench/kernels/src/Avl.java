import java.util.SplittableRandom;
import java.util.function.BiConsumer;

final class Avl implements Kernel {
    /** Persistent: an insertion copies its path. */
    private static final class Tree<K extends Comparable<K>, V> {
        final K key;
        final V value;
        final Tree<K, V> left, right;
        final int height;

        Tree(K key, V value, Tree<K, V> left, Tree<K, V> right) {
            this.key = key;
            this.value = value;
            this.left = left;
            this.right = right;
            height = 1 + Math.max(height(left), height(right));
        }

        static int height(Tree<?, ?> tree) { return tree == null ? 0 : tree.height; }

        Tree<K, V> with(Tree<K, V> newLeft, Tree<K, V> newRight) { return new Tree<>(key, value, newLeft, newRight); }

        Tree<K, V> rotateRight() { return left.with(left.left, with(left.right, right)); }

        Tree<K, V> rotateLeft() { return right.with(with(left, right.left), right.right); }

        Tree<K, V> balanced() {
            int lean = height(left) - height(right);
            if (lean > 1) return (height(left.left) < height(left.right) ? with(left.rotateLeft(), right) : this).rotateRight();
            if (lean < -1) return (height(right.right) < height(right.left) ? with(left, right.rotateRight()) : this).rotateLeft();
            return this;
        }

        static <K extends Comparable<K>, V> Tree<K, V> put(Tree<K, V> tree, K key, V value) {
            if (tree == null) return new Tree<>(key, value, null, null);
            int order = key.compareTo(tree.key);
            if (order == 0) return new Tree<>(key, value, tree.left, tree.right);
            return (order < 0 ? tree.with(put(tree.left, key, value), tree.right)
                    : tree.with(tree.left, put(tree.right, key, value))).balanced();
        }

        void forEach(BiConsumer<K, V> action) {
            if (left != null) left.forEach(action);
            action.accept(key, value);
            if (right != null) right.forEach(action);
        }
    }

    @Override
    public long run() {
        SplittableRandom random = new SplittableRandom(1);
        Tree<Integer, Long> tree = null;
        for (long i = 0; i < 60_000; i++) tree = Tree.put(tree, random.nextInt(20_000), i);
        long[] sum = {0};
        tree.forEach((key, value) -> sum[0] = Kernel.mix(sum[0], key + value));
        return sum[0];
    }
}
