package cache;

/** Usage: Waiter EARLY_CALLS LAST_SHAPE. Its cached bodies depend on classes that are loaded after they first run. */
public class Waiter {
    static class Late {
        static int mix(int value) {
            return value * 31 + 7;
        }
    }

    static class Report {
        static long of(long sum) {
            return sum ^ sum >>> 7;
        }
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

    static int sidesOf(Shape shape) {
        return shape.sides();
    }

    static int step(int value) {
        return value < 0 ? value * 3 : Late.mix(value);
    }

    static long sumAndReport(int turns) {
        long sum = 0;
        for (int turn = 0; turn < turns; turn++)
            sum = sum * 3 + turn;
        return Report.of(sum);
    }

    public static void main(String[] arguments) throws Exception {
        long sum = 0;
        for (int round = 0; round < 3; round++)
            sum += sumAndReport(30_000);
        for (int value = -Integer.parseInt(arguments[0]); value < 9_000; value++)
            sum += step(value);
        for (int turn = 0; turn < 3_000; turn++)
            sum += sidesOf(new Shape());
        sum += sidesOf((Shape) Class.forName("cache.Waiter$" + arguments[1]).getDeclaredConstructor().newInstance());
        System.out.println(sum);
    }
}
