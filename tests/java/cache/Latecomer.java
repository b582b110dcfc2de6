package cache;

import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.function.IntUnaryOperator;

/**
 * Usage: Latecomer LOADERS MOST_EARLY_CALLS. In each loader a method runs for a while before it needs the class that its
 * cached body waits for. That is at another moment each time, so some come while a new body is being asked for.
 */
public final class Latecomer {
    static final class Late {
        static int mix(int value) {
            return Long.toString(value, 7).concat("x").toUpperCase().hashCode();
        }
    }

    public static final class Task implements IntUnaryOperator {
        @Override
        public int applyAsInt(int value) {
            int hash = new StringBuilder().append(value).append('-').reverse().toString().hashCode();
            return value < 0 ? hash : hash + Late.mix(value);
        }
    }

    public static void main(String[] args) throws Exception {
        int loaders = Integer.parseInt(args[0]), mostEarlyCalls = Integer.parseInt(args[1]), sum = 0;
        URL[] path = {Path.of(System.getProperty("java.class.path")).toUri().toURL()};
        for (int round = 1; round <= loaders; round++) {
            try (URLClassLoader loader = new URLClassLoader(path, null)) {
                Class<?> type = loader.loadClass("cache.Latecomer$Task");
                IntUnaryOperator task = (IntUnaryOperator) type.getConstructor().newInstance();
                for (int i = -mostEarlyCalls * round / loaders; i < 1000; i++) {
                    sum += task.applyAsInt(i);
                }
            }
        }
        System.out.println(sum);
    }
}
