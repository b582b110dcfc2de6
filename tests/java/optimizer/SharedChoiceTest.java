// modes: hot
// options: -XX:CompileCommand=quiet -XX:CompileCommand=dontinline,optimizer.SharedChoiceTest::choose*
package optimizer;

import harness.Check;
import java.util.Objects;
import java.util.Random;

/** What an arm knows of the object that it chooses does not hold for an equal choice that is made after the arm. */
public final class SharedChoiceTest {
    private static final int ROUNDS = 20_000;
    private static Object inner, outer;

    private static class Shape {}

    private static final class Circle extends Shape {}

    private static boolean chooseNull(Object one, Object other, int sign) {
        Object present = Objects.requireNonNull(other), chosen = present;
        if (one != null) chosen = sign > 0 ? Objects.requireNonNull(one) : present;
        inner = chosen;
        Object again = sign > 0 ? one : present;
        outer = again;
        return again == null;
    }

    private static boolean chooseCircle(Shape one, Shape other, int sign) {
        Circle circle = (Circle) Objects.requireNonNull(other), chosen = circle;
        if (Objects.requireNonNull(one) instanceof Circle round) chosen = sign > 0 ? round : circle;
        inner = chosen;
        Shape again = sign > 0 ? one : circle;
        outer = again;
        return again instanceof Circle;
    }

    public static void main(String[] args) {
        Random random = new Random(1);
        Shape shape = new Shape(), circle = new Circle(), spare = new Circle();
        for (int round = 0; round < ROUNDS; round++) {
            boolean isCircle = random.nextBoolean();
            int sign = random.nextInt();
            boolean isOdd = sign > 0 && !isCircle;
            Check.equal(!isOdd, chooseCircle(isCircle ? circle : shape, spare, sign));
            Check.equal(isOdd, chooseNull(isCircle ? circle : null, spare, sign));
        }
    }
}
