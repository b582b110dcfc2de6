import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/**
 * What the build runs to learn which methods of the JDK to ship compiled, and which of their paths to keep. It favours
 * variety over repetition: a path that is taken once here is compiled, and one that is not becomes an exit.
 * The arguments are the folder of these sources, a folder to work in, and "full" or "reduced".
 */
public class Corpus {
    interface Part {
        void run() throws Throwable;
    }

    static final Random RANDOM = new Random(1);
    static final List<String> WORDS = Stream.generate(Corpus::word).limit(600).toList();
    static Path sources, scratch;
    static int digest;

    static String word() {
        String letters = RANDOM.nextInt(12) == 0 ? "aeioustrnl\u00e9\u00fc\u03bb\u0436" : "aeioustrnlcdmpEST_1";
        StringBuilder word = new StringBuilder();
        for (int length = 1 + RANDOM.nextInt(11); length > 0; length--)
            word.append(letters.charAt(RANDOM.nextInt(letters.length())));
        return word.toString();
    }

    static String pick() {
        return WORDS.get(RANDOM.nextInt(WORDS.size()));
    }

    static String sentence(int words) {
        return String.join(" ", Stream.generate(Corpus::pick).limit(words).toList());
    }

    static void use(Object... values) {
        for (Object value : values)
            digest = digest * 31 + java.util.Objects.hashCode(value);
    }

    public static void main(String[] arguments) throws Throwable {
        sources = Path.of(arguments[0]);
        scratch = Path.of(arguments[1]);
        Map<String, Part> parts = new LinkedHashMap<>();
        parts.put("collections", Containers::collections);
        parts.put("text", Texts::strings);
        parts.put("reflection and method handles", Platform::reflection);
        int reducedCount = parts.size();
        parts.put("streams", Containers::streams);
        parts.put("concurrency", Containers::concurrency);
        parts.put("numbers and dates", Texts::numbers);
        parts.put("XML", Texts::xml);
        parts.put("files", Platform::files);
        parts.put("javac", Platform::compile);
        parts.put("jars and class loading", Platform::jars);
        parts.put("TLS", Platform::tls);
        for (Map.Entry<String, Part> part : parts.entrySet().stream().limit(arguments[2].equals("reduced") ? reducedCount : parts.size()).toList()) {
            System.out.println("  running " + part.getKey());
            part.getValue().run();
        }
        System.out.println("  compiling");
    }
}
