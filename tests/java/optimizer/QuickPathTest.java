// modes: jit
// options: -XX:-TieredCompilation
package optimizer;

import harness.Check;

/** A callee that is inlined only where it returns at once, and tests of results that each path already knows. */
public final class QuickPathTest {
    private static final int ROUNDS = 5000;
    private static int leaves, fills;

    /** Changes its arguments before it knows which way it goes, and counts each time that it goes the long one. */
    private static long paths(int[] memo, int steps) {
        steps -= 2;
        if (steps <= 0) return 1;
        if (memo[steps] != 0) return memo[steps];
        fills++;
        return memo[steps] = (int) (paths(memo, steps + 1) + paths(memo, steps));
    }

    private static int depth(int levels) {
        if (levels == 0) return 0;
        leaves += levels == 1 ? 2 : 0;
        return 1 + Math.max(depth(levels - 1), depth(levels - 1));
    }

    private static int order(long one, long other) { return one < other ? -3 : one > other ? 7 : 0; }

    private static String describe(int one, int other, int way) {
        int order = way == 0 ? Integer.compare(one, other) : way == 1 ? Long.compare(one, other) : order(one, other);
        if (order == 0) return "same";
        if (order < 0) return order == -1 ? "less" : "much less";
        return order == 1 ? "more" : "much more";
    }

    public static void main(String[] args) {
        int[] edges = {Integer.MIN_VALUE, -1, 0, 1, Integer.MAX_VALUE};
        for (int i = 0; i < ROUNDS; i++) {
            leaves = fills = 0;
            Check.equal(55, paths(new int[9], 10));
            Check.equal(8, fills);
            Check.equal(4, depth(4));
            Check.equal(16, leaves);
            int one = i % 5, other = i / 5 % 5, way = i % 3;
            Check.equal(one == other ? "same" : (way == 2 ? "much " : "") + (one < other ? "less" : "more"),
                describe(edges[one], edges[other], way));
        }
        StackTraceElement top = Check.thrown(ArrayIndexOutOfBoundsException.class, () -> paths(new int[9], 11)).getStackTrace()[0];
        Check.equal("paths", top.getMethodName());
    }
}
