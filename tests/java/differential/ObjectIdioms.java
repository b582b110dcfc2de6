package differential;

import differential.Library.Pair;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** As {@link Library}: short-lived objects, which a compiler follows through calls, merges and loops. */
public final class ObjectIdioms {
    private static final class Link {
        final IntUnaryOperator operator;
        Link next;
        int seen;

        Link(IntUnaryOperator operator, Link next) {
            this.operator = operator;
            this.next = next;
        }
    }

    private static Link published;

    private static Object anything(int choice, int value) {
        return switch (choice + World.noise & (World.phase == 0 ? 3 : 7)) {
            case 0, 1 -> value;
            case 2 -> (long) value;
            case 3 -> 7;
            case 4 -> new Pair(value, choice);
            case 5 -> null;
            default -> value / 2.0;
        };
    }

    private static int sum(int... values) {
        int sum = 0;
        for (int value : values) {
            sum = sum * 3 + value;
        }
        return sum;
    }

    private static Base touch(Base node) throws ReflectiveOperationException {
        if (published != null) {
            published.seen++;
        }
        return World.meddle(node);
    }

    public static long unboxed(int choice, int value) {
        return ((Number) anything(choice, value)).longValue();
    }

    public static int matched(int choice, int value) {
        Object thing = anything(choice, value);
        return thing instanceof Integer box ? box : thing instanceof Pair pair ? pair.first() : thing.hashCode();
    }

    public static int optional(IntUnaryOperator operator, int value) {
        Optional<Integer> maybe = (value + World.noise & 3) == 0 ? Optional.empty() : Optional.of(value);
        return maybe.map(operator::applyAsInt).filter(result -> result != World.small0).orElse(-1);
    }

    public static int spread(int first, int second) {
        return sum(first, second, 5) - sum() + sum(second);
    }

    public static int chained(IntUnaryOperator first, IntUnaryOperator second, int value) {
        Link last = new Link(second, null);
        Link head = new Link(first, new Link(input -> input * 3 / (1 - World.nudge0), last));
        if (World.nudge1 > 0) {
            head.next = last;
        }
        for (Link link = head; link != null; link = link.next) {
            link.seen = value = link.operator.applyAsInt(value + last.seen);
        }
        return value + head.seen;
    }

    public static int ring(Base node, int value) throws ReflectiveOperationException {
        Link one = new Link(null, null);
        Link other = one.next = new Link(null, one);
        one.seen = value;
        published = World.small0 == 2 ? other.next : World.nudge0 > 0 ? other : null;
        touch(node);
        (World.small1 > 0 ? one : other).seen += 10;
        touch(node);
        return one.next.next.seen * 31 + other.seen;
    }

    public static int iterated(int first, int second) {
        Collection<Integer> items = World.small0 > 0 ? List.of(first, second, 3) : World.nudge0 > 0
                ? new ArrayDeque<>(List.of(second)) : new ArrayList<>(Arrays.asList(second, first));
        int hash = 0;
        for (int item : items) {
            hash = hash * 3 + item;
            if (World.nudge1 > 0 && items.size() < 4) {
                items.add(hash);
            }
        }
        return hash;
    }

    public static int counted(int first, int second) {
        Map<Integer, Integer> counts = new HashMap<>(2);
        counts.merge(first & 3, second, Integer::sum);
        counts.merge(second & 3, first, Integer::sum);
        return counts.getOrDefault(World.small0, -1);
    }

    public static long streamed(int[] array, IntUnaryOperator operator) {
        return Arrays.stream(array, 55, 67).filter(value -> value % 3 != 0).map(operator).asLongStream().sum();
    }

    public static int streamed(int limit, int divisor) {
        return IntStream.range(0, 8).map(i -> i * limit / (divisor | 1 - World.nudge0)).limit(limit & 7)
                .reduce(1, (left, right) -> left * 5 + right);
    }

    public static long streamed(Pair left, Pair right) {
        return Stream.of(left, right, World.nudge0 == 0 ? left : null).filter(pair -> pair.first() > World.small0)
                .map(Pair::second).findFirst().orElse(-1L);
    }
}
