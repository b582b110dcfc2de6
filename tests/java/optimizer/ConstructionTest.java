// options: -XX:-TieredCompilation
// modes: jit
package optimizer;

import static harness.Check.check;
import static harness.Check.equal;
import static harness.Check.thrown;

import java.util.Arrays;

/** Compiled code that makes objects: each constructor runs once, on memory that is zero. */
public class ConstructionTest {
    static int constructed;
    static volatile Object sink;

    static final class Node {
        final Node left, right;

        Node(Node left, Node right, int value) {
            constructed++;
            if (value < 0) {
                throw new IllegalArgumentException();
            }
            this.left = left;
            this.right = right;
        }

        static Node grow(int depth, int value) {
            if (depth == 0) {
                return new Node(null, null, value);
            }
            return new Node(grow(depth - 1, value), grow(depth - 1, value), 0);
        }

        static Node growForgiving(int depth, int value) {
            try {
                if (depth == 0) {
                    return new Node(null, null, value);
                }
            } catch (IllegalArgumentException e) {
                return null;
            }
            return new Node(growForgiving(depth - 1, value), growForgiving(depth - 1, value), 0);
        }

        static int count(Node node) {
            return node == null ? 0 : 1 + count(node.left) + count(node.right);
        }
    }

    static void aBaseCaseIsConstructedOnce(int round) {
        int depth = round % 6, nodes = (2 << depth) - 1;
        constructed = 0;
        equal(nodes, Node.count(Node.grow(depth, 1)));
        equal(nodes, constructed);
        thrown(IllegalArgumentException.class, () -> Node.grow(depth, -1));
        equal(nodes + 1, constructed);
        equal(nodes / 2, Node.count(Node.growForgiving(depth, -1)));
        equal(2 * nodes + 1, constructed);
    }

    static void checkZeroAndSoil(long[] array) {
        for (long element : array) {
            check(element == 0, "a new array is zero");
        }
        Arrays.fill(array, -1);
        sink = array;
    }

    public static void main(String[] args) {
        for (int round = 0; round < 3000; round++) {
            aBaseCaseIsConstructedOnce(round);
        }
        for (int round = 0; round < 40_000; round++) {
            for (long[] array : new long[][] {new long[1], new long[2], new long[3], new long[13], new long[14]}) {
                checkZeroAndSoil(array);
            }
        }
    }
}
