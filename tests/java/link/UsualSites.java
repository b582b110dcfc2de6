package link;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.lang.reflect.Member;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.RandomAccess;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.function.ToIntFunction;

/** Prints all that a program can see of the call sites that javac emits. */
public class UsualSites {
    interface Saved<A, R> extends Function<A, R>, Serializable {}

    interface Narrow {
        String get();
    }

    interface Wide {
        Object get();
    }

    interface Both extends Narrow, Wide {}

    interface Greeter {
        default Supplier<String> greeting() {
            return () -> "from " + secret();
        }

        private String secret() {
            return "an interface";
        }
    }

    interface Broken {
        int VALUE = Integer.parseInt("none");

        void run();

        default void other() {}
    }

    static final class Noisy {
        final String name;

        Noisy(String name) {
            this.name = name;
        }

        public boolean equals(Object other) {
            System.out.println("equals " + name);
            return true;
        }

        public int hashCode() {
            System.out.println("hashCode " + name);
            return name.length();
        }

        public String toString() {
            System.out.println("toString " + name);
            return name.equals("null") ? null : name;
        }
    }

    record Empty() {}

    record Every(boolean z, byte b, char c, short s, int i, long j, float f, double d, String text, List<?> list) {}

    record Pair(Noisy first, Noisy second) {}

    static void describe(Object lambda) {
        Class<?> type = lambda.getClass();
        System.out.println(type.getName().replaceAll("\\d+/0x\\p{XDigit}+", "N") + Arrays.toString(type.getInterfaces())
                + type.getModifiers() + type.isHidden() + type.getNestHost()
                + (type.getProtectionDomain() == UsualSites.class.getProtectionDomain()));
        TreeSet<String> members = new TreeSet<>();
        for (Member[] kind : List.of(type.getDeclaredFields(), type.getDeclaredMethods(),
                type.getDeclaredConstructors()))
            for (Member member : kind)
                members.add(member.getModifiers() + member.toString().replace(type.getName(), ""));
        System.out.println(members);
    }

    @SuppressWarnings("unchecked")
    static <T> T copy(T lambda) throws Exception {
        describe(lambda);
        var replace = lambda.getClass().getDeclaredMethod("writeReplace");
        replace.setAccessible(true);
        System.out.println(replace.invoke(lambda));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        new ObjectOutputStream(bytes).writeObject(lambda);
        return (T) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    }

    static Runnable constant() {
        return () -> {};
    }

    @SuppressWarnings({"unchecked", "rawtypes"})
    void lambdas(long wide, String text, char letter) {
        LongSupplier capturing = () -> wide + text.length() + letter + hashCode() * 0;
        Function<String, StringBuilder> constructor = StringBuilder::new;
        IntFunction<int[]> array = int[]::new;
        ToDoubleFunction<Character> widened = Character::charValue;
        ToIntFunction<List<Integer>> unboxed = java.util.Collections::max;
        BiFunction<Integer, Integer, Long> boxed = Long::sum;
        Both bridged = text::trim;
        Runnable marked = (Runnable & RandomAccess) System.out::println;
        for (Object lambda : List.of(capturing, constructor, array, widened, unboxed, boxed, bridged, marked,
                constant()))
            describe(lambda);
        marked.run();
        System.out.println(List.of(capturing.getAsLong(), constructor.apply(text), array.apply(3).length,
                widened.applyAsDouble(letter), unboxed.applyAsInt(List.of(4, 9)), boxed.apply(1, 2),
                ((Wide) bridged).get(),
                ((Narrow) bridged).get(), new Greeter() {}.greeting().get(), constant() == constant()));
        try {
            ((Function) constructor).apply(1);
        } catch (ClassCastException e) {
            System.out.println(e + " in " + e.getStackTrace()[0].getMethodName());
        }
        for (int attempt = 0; attempt < 2; attempt++) {
            try {
                Broken broken = () -> {};
            } catch (Error e) {
                System.out.println(e + " from " + e.getCause().getClass());
            }
        }
    }

    static void serialization(int number, double real) throws Exception {
        System.out.println(copy((Saved<String, String>) text -> text + number + real).apply("a"));
        System.out.println(copy((Saved<String, Integer>) String::length).apply("abc"));
        System.out.println(copy((Saved<String, StringBuilder>) StringBuilder::new).apply("abc"));
        System.out.println(copy((Saved<List<?>, Integer>) List::size).apply(List.of()));
        System.out.println(copy((Saved<ArrayList<?>, Object>) ArrayList::stream).apply(new ArrayList<>()) != null);
        System.out.println(copy((Saved<Collection<?>, Object>) Collection::toString).apply(List.of()));
        System.out.println(copy((Supplier<String> & Serializable) "bound"::toUpperCase).get());
    }

    static void concatenation(boolean z, byte b, char c, short s, int i, long j, float f, double d, Object o,
            String t) {
        for (String text : List.of("" + z + b + c + s + i + j + f + d + o + t, "" + i, "" + t, t + t,
                "\u00e9" + i + "\u00ff",
                 "\u0100" + i, i + "\ud83d\ude00", "\0" + c + "\0", "\1" + j + "\2" + d + ".", c + "" + c))
            System.out.println(text.chars().boxed().toList() + " " + text.equals(new String(text.toCharArray())));
        System.out.println((t + "") == t);
        System.out.println(new Noisy("one") + "-" + new Noisy("null") + "-" + new Noisy("three"));
    }

    static void records() {
        List<Object> all = new ArrayList<>(List.of(new Empty(), new Empty(), "other"));
        for (int odd = 0; odd <= 11; odd++)
            all.add(new Every(odd == 1, (byte) (odd == 2 ? -1 : 1), odd == 3 ? '\u20ac' : 'c',
                    (short) (odd == 4 ? -9 : 9),
                    odd == 5 ? 5 : 0, odd == 6 ? 1L << 40 : 0, odd == 7 ? -0f : 0f, odd == 8 ? 1 : Double.NaN,
                    odd == 9 ? null : "text", odd == 10 ? List.of(1) : List.of()));
        for (Object one : all)
            System.out.println(one + " " + one.hashCode() + one.equals(null) + all.stream().map(one::equals).toList());
        Pair pair = new Pair(new Noisy("first"), new Noisy("null"));
        System.out.println(pair + " " + pair.hashCode() + pair.equals(new Pair(new Noisy("a"), new Noisy("b"))));
    }

    public static void main(String[] arguments) throws Exception {
        new UsualSites().lambdas(1L << 40, " text ", 'x');
        serialization(7, 0.5);
        concatenation(true, (byte) -1, 'c', (short) -2, Integer.MIN_VALUE, Long.MIN_VALUE, 0.1f, 1e300, null, "t");
        concatenation(false, (byte) 0, '\u20ac', (short) 0, 0, 0, Float.NaN, -0.0, List.of(), "\u20ac");
        records();
    }
}
