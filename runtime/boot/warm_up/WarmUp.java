import java.lang.invoke.CallSite;
import java.lang.invoke.LambdaMetafactory;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Runs once, in the build, before the start-up snapshot is saved. It uses the parts of the JDK that most programs do,
 * so that they are initialised and translated in the snapshot; it is itself unloaded. It must not touch files, clocks,
 * random numbers or locale data.
 */
public final class WarmUp {
    private static Object sink;

    private Object field;

    record Mixed(int count, long size, String name, boolean flag, double weight) {}

    public static void run() throws Throwable {
        callSites("text", 1, 2L, 'c', true, 0.5);
        methodHandles();
        streams();
        text();
        Class.forName("java.lang.Shutdown");
        // The JDK's class list lacks these, and loading any class from its image means loading the C++ library.
        Class.forName("jdk.internal.loader.URLClassPath$FileLoader", false, null);
        Class.forName("jdk.internal.loader.URLClassPath$FileLoader$1", false, null);
    }

    private static void callSites(String s, int i, long j, char c, boolean z, double d) {
        Mixed record = new Mixed(i, j, s, z, d);
        sink = List.of("-" + s + i + j + c + z + d + "-", s + record, record.hashCode(), record.equals(sink));
    }

    private static Object pick(Object first, Object second) {
        return second;
    }

    private static void methodHandles() throws Throwable {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        MethodHandle pick = lookup.findStatic(WarmUp.class, "pick", MethodType.genericMethodType(2));
        MethodHandle length = lookup.findVirtual(String.class, "length", MethodType.methodType(int.class));
        MethodHandle size = lookup.findVirtual(List.class, "size", MethodType.methodType(int.class));
        MethodHandle make = lookup.findConstructor(WarmUp.class, MethodType.methodType(void.class));
        Object made = make.invoke();
        sink = List.of(pick.bindTo("first").invoke("second"), length.invoke("text"), (int) size.invokeExact(List.of()),
                pick.invokeWithArguments(1, 2));
        lookup.findSetter(WarmUp.class, "field", Object.class).invoke(made, "text");
        sink = lookup.findGetter(WarmUp.class, "field", Object.class).invoke(made);
        sink = lookup.findVarHandle(WarmUp.class, "field", Object.class).compareAndSet((WarmUp) made, sink, null);
        CallSite site = LambdaMetafactory.metafactory(lookup, "apply", MethodType.methodType(Function.class,
                Object.class),
                MethodType.genericMethodType(1), pick, MethodType.genericMethodType(1));
        sink = site.dynamicInvoker().invoke("captured");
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
