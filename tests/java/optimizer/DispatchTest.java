// modes: jit
// options: -XX:-TieredCompilation
package optimizer;

import harness.Check;
import java.io.Serializable;
import java.util.*;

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

    /** The JDK's collections have so many interfaces that some share a slot of their tables. */
    private static int interfacesOf(Object object) {
        return (object instanceof Iterable ? 1 : 0) + (object instanceof Collection<?> c ? 2 + c.size() : 0)
            + (object instanceof Queue<?> q && q.peek() == null ? 4 : 0) + (object instanceof Cloneable ? 8 : 0)
            + (object instanceof Set<?> s && s.isEmpty() ? 16 : 0) + (object instanceof Serializable ? 32 : 0)
            + (object instanceof RandomAccess ? 64 : 0) + (object instanceof Comparable[] ? 128 : 0);
    }

    private static void checkInterfaces() {
        Object[] objects = {new ArrayList<>(), new LinkedList<>(), new ArrayDeque<>(), new TreeSet<>(), new HashSet<>(),
            new PriorityQueue<>(), new Vector<>(), new LinkedHashSet<>(), new Stack<>(), List.of(), Set.of(), "",
            new String[0], new Object()};
        int[] expected = {107, 47, 47, 59, 59, 39, 107, 59, 107, 99, 51, 32, 168, 0};
        for (int i = 0; i < ROUNDS; i++) Check.equal(expected[i % objects.length], interfacesOf(objects[i % objects.length]));
    }

    private static void checkAll(Shape[] shapes, int[] descriptions) {
        for (int i = 0; i < ROUNDS; i++) {
            Shape shape = shapes[i % shapes.length];
            Check.equal(descriptions[i % shapes.length], describe(shape));
            Check.equal(descriptions[i % shapes.length] / 100 * 10, cornersIfAsked(shape, 1));
        }
    }

    public static void main(String[] args) {
        checkInterfaces();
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
