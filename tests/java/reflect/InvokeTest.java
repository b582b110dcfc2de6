// modes: int stress
package reflect;

import static harness.Check.check;
import static harness.Check.equal;
import static harness.Check.thrown;

import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.function.Supplier;

/** Method.invoke, Constructor.newInstance and Array, with their conversions and errors. */
public class InvokeTest {
    abstract static class Base implements Supplier<String> {
        Base() {}

        private String secret() {
            return "base";
        }
    }

    static class Derived extends Base {
        Derived(long check) {
            if (check < 0) {
                throw new IllegalStateException();
            }
        }

        @Override
        public String get() {
            return "derived";
        }

        String secret() {
            return "derived";
        }
    }

    static String all(boolean z, byte b, char c, short s, int i, long j, float f, double d, CharSequence text) {
        return z + " " + b + " " + c + " " + s + " " + i + " " + j + " " + f + " " + d + " " + text;
    }

    static byte negative(int value) {
        return (byte) -value;
    }

    static void refused(String message, harness.Check.Action action) {
        equal(message, thrown(IllegalArgumentException.class, action).getMessage());
    }

    public static void main(String[] args) throws Exception {
        Method all = InvokeTest.class.getDeclaredMethod("all", boolean.class, byte.class, char.class, short.class,
                int.class, long.class, float.class, double.class, CharSequence.class);
        for (int i = 0; i < 20; i++) {
            equal("true -1 x -2 97 -4 5.0 6.5 null", all.invoke(null, true, (byte) -1, 'x', (byte) -2, 'a', -4, 5L, 6.5f, null));
        }
        Method negative = InvokeTest.class.getDeclaredMethod("negative", int.class);
        equal((Object) (byte) -3, negative.invoke("ignored", 3));
        refused("argument type mismatch", () -> negative.invoke(null, 3L));
        refused("argument type mismatch", () -> negative.invoke(null, "3"));
        refused("argument type mismatch", () -> negative.invoke(null, true));
        refused("wrong number of arguments", () -> negative.invoke(null));
        refused(null, () -> negative.invoke(null, (Object) null));

        var constructor = Derived.class.getDeclaredConstructor(long.class);
        Derived derived = constructor.newInstance(1);
        Throwable cause = thrown(InvocationTargetException.class, () -> constructor.newInstance(-1)).getCause();
        equal(IllegalStateException.class, cause.getClass());
        thrown(InstantiationException.class, () -> Base.class.getDeclaredConstructor().newInstance());
        Method get = Supplier.class.getMethod("get");
        equal("derived", get.invoke(derived));
        equal("base", Base.class.getDeclaredMethod("secret").invoke(derived));
        refused("object is not an instance of declaring class", () -> get.invoke("other"));
        thrown(NullPointerException.class, () -> get.invoke(null));
        arrays();
    }

    static void arrays() {
        long[][] grid = (long[][]) Array.newInstance(long.class, 2, 3);
        Array.setChar(grid[1], 2, 'a');
        Array.set(grid[1], 1, (byte) -1);
        equal(new long[] {0, -1, 97}, Array.get(grid, 1));
        equal(-1.0, Array.getDouble(grid[1], 1));
        equal(-5, Array.getInt(new short[] {-5}, 0));
        check(Array.getBoolean(new boolean[] {true}, 0), "a boolean element");
        refused("argument type mismatch", () -> Array.getInt(grid[0], 0));
        refused("argument type mismatch", () -> Array.setByte(new char[1], 0, (byte) 1));
        refused("array element type mismatch", () -> Array.set(grid, 0, "text"));
        refused("Argument is not an array", () -> Array.getLength("text"));
        refused("Argument is not an array of primitive type", () -> Array.getInt(grid, 0));
        refused(null, () -> Array.newInstance(void.class, 1));
        refused(null, () -> Array.newInstance(int[].class, new int[255]));
        thrown(ArrayIndexOutOfBoundsException.class, () -> Array.get(grid, 2));
        equal("-2", thrown(NegativeArraySizeException.class, () -> Array.newInstance(int.class, 0, -2)).getMessage());
    }
}
