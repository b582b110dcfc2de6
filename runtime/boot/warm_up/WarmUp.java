import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntBinaryOperator;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Runs once, in the build, before the start-up snapshot is saved. It links the shapes of lambda, string concatenation
 * and record that most programs have, so that their method-handle forms are in the snapshot; it is itself unloaded. It
 * must not touch files, clocks, random numbers or locale data.
 */
public final class WarmUp {
    private static Object sink;

    record Pair(Object first, Object second) {}

    record Mixed(int count, long size, String name, boolean flag, double weight) {}

    record Single(int value) {}

    public static void run() throws Exception {
        lambdas("text", 1, 2L);
        concatenation("text", new Object(), 1, 2L, 'c', true, 0.5);
        records();
        streams();
        text();
        Class.forName("java.lang.Shutdown");
    }

    private int instanceMethod() {
        return 1;
    }

    private static void lambdas(String text, int number, long wide) throws Exception {
        WarmUp self = new WarmUp();
        List<Object> list = new ArrayList<>();
        List<Callable<Object>> calls = List.of(() -> 1, () -> text, () -> number, () -> wide, () -> List.of(text, list),
                () -> List.of(text, number), () -> List.of(number, text), () -> List.of(number, wide),
                () -> List.of(text, wide), () -> List.of(text, list, self), () -> List.of(text, list, number),
                () -> List.of(text, list, self, sink, WarmUp.class), self::instanceMethod, list::size, Object::new);
        for (Callable<Object> call : calls) {
            sink = call.call();
        }
        Runnable action = () -> sink = null;
        action.run();
        Function<String, Integer> length = String::length;
        Function<List<Object>, Boolean> empty = List::isEmpty;
        Function<Integer, List<Object>> sized = ArrayList::new;
        BiFunction<String, String, String> joined = String::concat;
        BiFunction<Object, Object, Object> second = (one, other) -> other;
        IntBinaryOperator sum = Integer::sum;
        LongSupplier constant = () -> wide;
        Supplier<Map<String, String>> map = HashMap::new;
        sink = List.of(length.apply(text), empty.apply(list), sized.apply(1), joined.apply(text, text),
                second.apply(text, text), sum.applyAsInt(1, 2), constant.getAsLong(), map.get());
    }

    private static void concatenation(String s, Object o, int i, long j, char c, boolean z, double d) {
        sink = List.of("-" + s, s + "-", "-" + s + "-", "-" + o, "-" + i, i + "-", "-" + i + "-", "-" + j, "-" + j + "-",
                "-" + c, "-" + z, "-" + d, s + s, s + i, s + c, s + "-" + s, s + "-" + o, s + "-" + i, i + "-" + s,
                i + "-" + i, s + "-" + j, j + "-" + s, j + "-" + j, s + "-" + z, "-" + s + "-" + s + "-",
                "-" + s + "-" + i + "-", "-" + i + "-" + s + "-", "-" + i + "-" + i + "-", s + "-" + s + "-" + s,
                "-" + s + "-" + s + "-" + s + "-", s + "-" + s + "-" + i, s + "-" + i + "-" + s, i + "-" + i + "-" + i,
                s + "-" + s + "-" + s + "-" + s);
    }

    private static void records() {
        for (Object record : List.of(new Pair("a", "b"), new Mixed(1, 2, "c", true, 0.5), new Single(1))) {
            sink = List.of(record.toString(), record.hashCode(), record.equals(record));
        }
    }

    private static void streams() {
        List<String> words = Arrays.asList("one", "two", "three");
        sink = words.stream().filter(word -> !word.isEmpty()).map(String::trim).collect(Collectors.toList());
        sink = words.stream().sorted(Comparator.comparing(String::length)).distinct().limit(2).toList();
        sink = words.stream().flatMap(word -> Set.of(word).stream()).collect(Collectors.toSet());
        sink = words.stream().collect(Collectors.joining(", "));
        sink = words.stream().collect(Collectors.toMap(Function.identity(), String::length));
        sink = words.stream().collect(Collectors.groupingBy(String::length, Collectors.counting()));
        sink = words.stream().mapToInt(String::length).sum();
        sink = words.stream().anyMatch(String::isBlank);
        sink = words.stream().findFirst().or(Optional::empty).orElseThrow();
        sink = IntStream.range(0, 3).mapToObj(Integer::toString).toArray(String[]::new);
        words.stream().forEach(word -> sink = word);
        for (Map<String, Integer> map : List.<Map<String, Integer>>of(new TreeMap<>(), new LinkedHashMap<>())) {
            words.forEach(word -> map.merge(word, 1, Integer::sum));
            map.computeIfAbsent("four", String::length);
            map.forEach((word, count) -> sink = word);
            sink = map.toString();
        }
    }

    private static void text() {
        sink = Pattern.compile("^(\\w+)\\s*[=:]\\s*(.*?|\\d+)$").matcher("key = value").replaceAll("$2");
        sink = "a, b".split(",\\s*");
        sink = String.format("%s %-5s%n", "a", "b");
    }
}
