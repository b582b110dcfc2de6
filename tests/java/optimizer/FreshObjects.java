package optimizer;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntUnaryOperator;

/**
 * Objects whose fields the compiler follows as it parses, and the ways in which it could lose track of them. Prints a
 * sum for each case. The methods named try* are compiled, and those named outside* are called.
 */
public final class FreshObjects {
    private static final int ROUNDS = 1500, LATE = 1400;

    private static final class Cell {
        int value;
        Cell next, other;

        Cell(int value) { this.value = value; }
    }

    private static final class Wrapper {
        final Cell cell;

        Wrapper(Cell cell) { this.cell = cell; }
    }

    private static final List<Integer> NUMBERS = new ArrayList<>(List.of(3, 1000, -7, 12, 5));
    private static final List<List<Integer>> LISTS = List.of(NUMBERS, Arrays.asList(4, 400), List.of(9, 8, 7));
    private static final int[] GRID = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20};
    private static Cell published = new Cell(0);

    private static void outsideBump() { published.value++; }

    private static void outsideBumpNext(Cell cell) { cell.next.value += 10; }

    private static void outsideReplace(Wrapper wrapper, int round) {
        try {
            Field field = Wrapper.class.getDeclaredField("cell");
            field.setAccessible(true);
            if (round >= LATE) field.set(wrapper, new Cell(-round));
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    private static int tryPublishedOnOnePath(int round) {
        Cell cell = new Cell(1);
        if (round % 2 == 0) published = cell;
        outsideBump();
        return cell.value;
    }

    private static int tryPublishedInsideAnother(int round) {
        Cell inner = new Cell(1), outer = new Cell(2);
        if (round % 3 == 0) outer.next = inner; else outer.next = new Cell(3);
        outsideBumpNext(outer);
        return inner.value;
    }

    private static int tryHeldByWhatOnePathMade(int round) {
        Cell inner = new Cell(1), outer;
        if (round % 2 == 0) (outer = new Cell(2)).next = inner; else (outer = published).next = published;
        outsideBumpNext(outer);
        return inner.value;
    }

    private static int tryOtherNames(int round) {
        Cell one = new Cell(1), two = new Cell(2), three = new Cell(3), four = new Cell(4);
        (round % 2 == 0 ? one : two).value = 50;
        Cell[] both = {three, four};
        both[round & 1].value = 60;
        int[] numbers = new int[2];
        numbers[round & 1] = 70;
        return one.value + three.value * 100 + numbers[0] * 10000;
    }

    private static int tryPublishedLaterInLoop(int round) {
        Cell cell = new Cell(0);
        int sum = 0;
        for (int i = 0; i < 20 + round % 2; i++) {
            cell.value = i;
            outsideBump();
            sum += cell.value;
            published = cell;
        }
        return sum;
    }

    /** The late path leaves compiled code, and the interpreter must get the whole ring. */
    private static int tryVanishingRing(int round) {
        Cell one = new Cell(round), two = new Cell(2);
        one.next = two;
        two.next = one;
        one.other = one;
        for (int number : GRID) two.value += number;
        if (round >= LATE) {
            outsideBumpNext(two);
            return one.next.next == one.other ? one.value + one.next.value : -1;
        }
        return two.value;
    }

    private static int tryStoredOnOnePath(int round) {
        Cell one = new Cell(1), two = new Cell(2), three = new Cell(3);
        one.next = two;
        if (round % 2 == 0) one.next = three;
        for (int i = 0; i < round % 3; i++) one.other = new Cell(i);
        if (round >= LATE) outsideBumpNext(one);
        return round >= LATE ? two.value * 100 + (one.other == null ? 7 : one.other.value) : 0;
    }

    private static int tryChangedFinal(int round) {
        Wrapper wrapper = new Wrapper(new Cell(round));
        outsideReplace(wrapper, round);
        return wrapper.cell.value;
    }

    private static int tryVanishingChain(int round) {
        Cell first = new Cell(round);
        first.next = new Cell(2);
        first.next.next = new Cell(3);
        int sum = 0;
        for (Cell at = first; at != null; at = at.next) {
            if (at.value == 777) break;
            sum = sum * 31 + at.value;
        }
        return sum + Objects.hash(round, 5L);
    }

    /** More steps than are unrolled, and a counter that does not go where it seems to. */
    private static int tryLongWalks(int round) {
        Cell ring = new Cell(0);
        ring.next = ring;
        for (Cell at = ring; at != null; at = at.next) if (++at.value > 11 + round % 2) break;
        int[] sums = new int[2];
        for (int i = 0; i < 3; i -= 1 << 28) sums[0] += round;
        return ring.value + sums[0];
    }

    private static int tryShortInnerLoops(int round) {
        int sum = 0;
        for (int i = 0; i < 12; i++)
            for (int y = 0; y < 3; y++)
                for (int x = -1; x <= 1; x++) {
                    if (x == 0 && y == round % 4) continue;
                    sum = sum * 3 + GRID[i + y + x + (round >= LATE ? round % 9 : 1)];
                }
        return sum;
    }

    private static int tryVanishingStream(int round) {
        return NUMBERS.stream().filter(number -> number != round % 13).map(number -> number / (round - LATE))
            .mapToInt(number -> number + 1).sum();
    }

    private static int tryVanishingIterators(int round) {
        int sum = 0;
        for (int number : LISTS.get(round % 2)) sum = sum * 7 + number;
        return sum;
    }

    private record Total(long sum, int count) {
        static final Total NONE = new Total(0, 0);

        Total plus(int number) { return new Total(sum + number, count + 1); }
    }

    /** Without an iteration, or after an exit in the first, the total is still the very object that it began as. */
    private static int tryPeeledTotal(int round) {
        Total total = Total.NONE;
        for (int i = 0; i < round % 20; i++) {
            if (round >= LATE && i == round % 3) return total == Total.NONE ? -1 : total.count;
            total = total.plus(GRID[i]);
        }
        return total == Total.NONE ? -2 : (int) total.sum;
    }

    private static int tryPeeledSum(int round) {
        Total total = Total.NONE;
        for (int i = 0; i < round % 20; i++) total = total.plus(GRID[i]);
        return (int) total.sum;
    }

    private static int tryVanishingChoice(int round) {
        return (round % 3 == 0 ? new Total(round, 1) : Total.NONE).plus(round).count;
    }

    private static Optional<Integer> half(int number) { return number % 2 == 0 ? Optional.of(number / 2) : Optional.empty(); }

    private static Object anything(int round) {
        if (round % 3 == 0) return round * 1000;
        if (round % 3 == 1) return NUMBERS.get(round % 5);
        return round < LATE ? (Object) 5 : round % 2 == 0 ? "text" : null;
    }

    private static int tryResultsOfSeveralPaths(int round) {
        Optional<Integer> named = half(round / 2);
        int sum = named.isPresent() ? named.get() : -1;
        return sum + half(round).flatMap(FreshObjects::half).orElse(round) + (Integer) anything(round);
    }

    public static void main(String[] args) {
        IntUnaryOperator[] cases = {
            FreshObjects::tryPublishedOnOnePath, FreshObjects::tryPublishedInsideAnother,
            FreshObjects::tryHeldByWhatOnePathMade, FreshObjects::tryOtherNames, FreshObjects::tryPublishedLaterInLoop,
            FreshObjects::tryVanishingRing, FreshObjects::tryStoredOnOnePath, FreshObjects::tryChangedFinal,
            FreshObjects::tryVanishingChain, FreshObjects::tryLongWalks, FreshObjects::tryShortInnerLoops,
            FreshObjects::tryVanishingStream, FreshObjects::tryVanishingIterators, FreshObjects::tryResultsOfSeveralPaths,
            FreshObjects::tryPeeledTotal, FreshObjects::tryPeeledSum, FreshObjects::tryVanishingChoice};
        // Another pipeline, so that the library's profiles do not give the answer away.
        for (int round = 0; round < 100; round++) LISTS.stream().map(List::size).filter(size -> size > 2).anyMatch(size -> size == 3);
        for (IntUnaryOperator each : cases) {
            long sum = 0;
            for (int round = 0; round < ROUNDS; round++) {
                try {
                    sum = sum * 31 + each.applyAsInt(round);
                } catch (RuntimeException e) {
                    sum += Arrays.toString(e.getStackTrace()).hashCode() + e.getClass().getName().hashCode();
                }
            }
            System.out.println(sum);
        }
    }
}
