// modes: jit
// options: -XX:-TieredCompilation
package optimizer;

import harness.Check;

/** Calls with many classes of receiver reach the right method, also for classes that the profile never saw. */
public final class DispatchTest {
    private static final int ROUNDS = 20_000;

    private interface Sized {
        int size();
    }

    private abstract static class Shape implements Sized {
        int corners() { return 0; }
    }

    private abstract static class Polygon extends Shape {
        final int count;

        Polygon(int count) { this.count = count; }

        @Override
        int corners() { return count; }
    }

    private static int describe(Shape shape) { return 100 * shape.corners() + ((Sized) shape).size(); }

    /** The cast is on one arm only, and the vtable's entry behind it is invariant. */
    private static int cornersIfAsked(Object shape, int mask) {
        int sum = 0;
        for (int i = 0; i < 20; i++) if ((i & mask) != 0) sum += ((Shape) shape).corners();
        return sum;
    }

    private static void checkAll(Shape[] shapes, int[] descriptions) {
        for (int i = 0; i < ROUNDS; i++) {
            Shape shape = shapes[i % shapes.length];
            Check.equal(descriptions[i % shapes.length], describe(shape));
            Check.equal(descriptions[i % shapes.length] / 100 * 10, cornersIfAsked(shape, 1));
        }
    }

    public static void main(String[] args) {
        checkAll(new Shape[] {
            new Shape() { public int size() { return 1; } },
            new Shape() { public int size() { return 2; } },
            new Polygon(3) { public int size() { return 3; } },
            new Polygon(4) { public int size() { return 4; } },
            new Polygon(5) { public int size() { return 5; } },
        }, new int[] {1, 2, 303, 404, 505});
        Check.equal(0, cornersIfAsked(new int[0], 0));
        checkAll(new Shape[] {
            new Polygon(6) { public int size() { return 6; } },
            new Polygon(7) { public int size() { return 7; } int corners() { return 70; } },
            new Shape() { public int size() { return 8; } int corners() { return 80; } },
            new Shape() { public int size() { return 9; } },
        }, new int[] {606, 7007, 8008, 9});
    }
}
