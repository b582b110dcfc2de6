package harness;

import java.util.Arrays;
import java.util.Objects;

/** Assertions for tests. */
public final class Check {
    public interface Action {
        void run() throws Throwable;
    }

    public static void check(boolean condition, String what) {
        if (!condition) {
            throw new AssertionError(what);
        }
    }

    public static void equal(long expected, long actual) {
        equal((Object) expected, (Object) actual);
    }

    /** Arrays are compared by content. */
    public static void equal(Object expected, Object actual) {
        if (!Objects.deepEquals(expected, actual)) {
            throw new AssertionError("expected " + show(expected) + ", got " + show(actual));
        }
    }

    public static void contains(String text, String part) {
        if (text == null || !text.contains(part)) {
            throw new AssertionError("expected \"" + part + "\" in: " + text);
        }
    }

    /** Returns what the action threw, which must be of this type. */
    public static <T extends Throwable> T thrown(Class<T> type, Action action) {
        try {
            action.run();
        } catch (Throwable t) {
            if (type.isInstance(t)) {
                return type.cast(t);
            }
            throw new AssertionError("expected " + type.getName(), t);
        }
        throw new AssertionError("expected " + type.getName() + ", but nothing was thrown");
    }

    private static String show(Object value) {
        return Arrays.deepToString(new Object[] {value});
    }
}
