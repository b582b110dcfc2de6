package cache;

import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.function.IntUnaryOperator;

/** Usage: Rewaiter LOADERS EARLY_CALLS. In one loader after another, a cached body waits for a class. */
public class Rewaiter {
    static class Late {
        static int factor = 31;
    }

    public static class Task implements IntUnaryOperator {
        @Override
        public int applyAsInt(int value) {
            return value < 0 ? value * 3 : value * Late.factor;
        }
    }

    public static void main(String[] arguments) throws Exception {
        URL[] path = {Path.of(System.getProperty("java.class.path")).toUri().toURL()};
        for (int left = Integer.parseInt(arguments[0]); left > 0; left--) {
            Class<?> type = new URLClassLoader(path, null).loadClass("cache.Rewaiter$Task");
            IntUnaryOperator task = (IntUnaryOperator) type.getConstructor().newInstance();
            for (int value = -Integer.parseInt(arguments[1]); value < 9_000; value++)
                task.applyAsInt(value);
        }
    }
}
