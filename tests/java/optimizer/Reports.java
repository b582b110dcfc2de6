package optimizer;

import java.util.List;
import java.util.stream.IntStream;

/** Methods that are called a few times each, and leave their loops to the library. */
public final class Reports {
    private static final List<Integer> NUMBERS = IntStream.range(0, 2000).boxed().toList();

    private static long withLambdas(int limit) {
        return NUMBERS.stream().filter(number -> number < limit).map(number -> number + 1).mapToLong(number -> 3L * number).sum();
    }

    private static String withoutLambdas(int limit) { return "hash " + NUMBERS.subList(0, limit).hashCode(); }

    public static void main(String[] args) {
        for (int limit = 1980; limit < 1992; limit++) System.out.println(withLambdas(limit) + " " + withoutLambdas(limit));
    }
}
