// modes: jit hot invalidate
// options: -Xmx32m -XX:CompileCommand=dontinline,worker.DirectCallTest::callee*
package worker;

import static harness.Check.check;
import static harness.Check.equal;

/** Collections rewrite calls and constants in compiled code. They must follow bodies that go, and objects that move. */
public class DirectCallTest {
    static class Base {
        int value() {
            return 1;
        }
    }

    static class Derived extends Base {
        @Override
        int value() {
            return 2;
        }
    }

    /** Young when the code that names it is compiled. */
    static class Young {
        static final int[] CELL = {7};
    }

    static Object sink;

    static int calleeOfBase(Base base) {
        return base.value();
    }

    static long calleeWithStackArguments(long a, long b, long c, long d, long e, long f, boolean rare) {
        return rare ? a - b - c - d - e - f : a + b + c + d + e + f;
    }

    static long caller(Base base, boolean rare) {
        return calleeOfBase(base) * 1000 + calleeWithStackArguments(1, 2, 3, 4, 5, 6, rare);
    }

    static int[] cell() {
        return Young.CELL;
    }

    static void repeat(Base base, boolean rare, long expected) {
        for (int turn = 0; turn < 2000; turn++)
            equal(expected, caller(base, rare));
    }

    static void collectYoung() {
        for (int turn = 0; turn < 4000; turn++)
            sink = new byte[10_000];
    }

    static void followsBodies() throws Exception {
        Base base = new Base();
        repeat(base, false, 1021);
        System.gc();
        repeat(base, false, 1021);
        // One callee breaks and the other is replaced, while the caller still names both.
        Base derived = (Base) Class.forName("worker.DirectCallTest$Derived").getDeclaredConstructor().newInstance();
        repeat(derived, false, 2021);
        repeat(derived, true, 1981);
        // Their memory is freed, and used for other code.
        collectYoung();
        System.gc();
        for (int turn = 0; turn < 2000; turn++)
            equal(turn, Integer.parseInt(Integer.toString(turn, 7), 7));
        repeat(base, true, 981);
        repeat(derived, false, 2021);
    }

    static class Shape {
        int sides() {
            return 3;
        }
    }

    static class Square extends Shape {
        @Override
        int sides() {
            return 4;
        }
    }

    static int calleeOfShape(Shape shape, boolean rare) {
        return rare ? -shape.sides() : shape.sides();
    }

    static int calleeOfTest(Shape shape, boolean rare) {
        return calleeOfShape(shape, rare);
    }

    /** With no collection meanwhile, the caller still names a body that was first replaced and then broken. */
    static void leavesReplacedBodies() throws Exception {
        Shape shape = new Shape();
        for (int turn = 0; turn < 2000; turn++)
            equal(3, calleeOfTest(shape, false));
        System.gc();
        for (int turn = 0; turn < 100_000; turn++) {
            equal(-3, calleeOfShape(shape, true));
            if (turn % 1000 == 0)
                Thread.sleep(1);
        }
        Shape square = (Shape) Class.forName("worker.DirectCallTest$Square").getDeclaredConstructor().newInstance();
        equal(4, calleeOfTest(square, false));
    }

    static void followsObjects() {
        sink = new byte[100_000];
        int[] cell = cell();
        for (int round = 0; round < 4; round++) {
            for (int turn = 0; turn < 2000; turn++)
                check(cell() == cell, "the constant is the same object");
            if (round % 2 == 0)
                collectYoung();
            else
                System.gc();
        }
    }

    public static void main(String[] arguments) throws Exception {
        followsObjects();
        followsBodies();
        leavesReplacedBodies();
    }
}
