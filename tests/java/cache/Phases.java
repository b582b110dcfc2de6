package cache;

/** Two phases share a method, each with a class of its own. The run is so short that all compiling waits for its exit. */
public class Phases {
    interface Shape {
        int sides();
    }

    static class Triangle implements Shape {
        @Override
        public int sides() {
            return 3;
        }
    }

    static class Square implements Shape {
        @Override
        public int sides() {
            return 4;
        }
    }

    static int shared(Shape shape) {
        return shape.sides();
    }

    static int first(Shape shape) {
        return shared(shape) + 1;
    }

    static int second(Shape shape) {
        return shared(shape) + 2;
    }

    static Shape shape(String name) throws ReflectiveOperationException {
        return (Shape) Class.forName("cache.Phases$" + name).getDeclaredConstructor().newInstance();
    }

    public static void main(String[] arguments) throws ReflectiveOperationException {
        long sum = 0;
        Shape triangle = shape("Triangle");
        for (int turn = 0; turn < 5_000; turn++)
            sum += first(triangle);
        Shape square = shape("Square");
        for (int turn = 0; turn < 5_000; turn++)
            sum += second(square);
        System.out.println(sum + first(square));
    }
}
