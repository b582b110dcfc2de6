// modes: hot exits
// options: -XX:CompileCommand=quiet -XX:CompileCommand=compileonly,reflect.CompiledReflectionTest::hot*
package reflect;

import static harness.Check.*;

import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Reflection as compiled code does it, against the interpreter's answers. */
public class CompiledReflectionTest {
    private static final int TURNS = 600;
    private static final Method QUOTIENT = method("floorDiv"), REMAINDER = method("floorMod"), LARGER = method("max");

    private static class Unseen {}

    static Method method(String name) {
        try {
            return Math.class.getMethod(name, int.class, int.class);
        } catch (NoSuchMethodException e) {
            throw new AssertionError(e);
        }
    }

    static List<Object> hotDescribe(Class<?> type) {
        return Arrays.asList(type.isArray(), type.isPrimitive(), type.isInterface(), type.getSuperclass(), type.getModifiers());
    }

    static List<Object> describe(Class<?> type) {
        return Arrays.asList(type.isArray(), type.isPrimitive(), type.isInterface(), type.getSuperclass(), type.getModifiers());
    }

    /** The class does not change in the loop, so a load might be moved out of it, above its test. */
    static int hotCountSupers(Class<?> type, int turns) {
        int count = 0;
        for (int i = 0; i < turns; i++) count += type.getSuperclass() == Object.class ? 1 : 0;
        return count;
    }

    static int hotLength(Object array) { return Array.getLength(array); }

    static Object hotNewArray(Class<?> type, int length) { return Array.newInstance(type, length); }

    /** The array does not escape and has a constant length, yet its class must decide what may be stored. */
    static boolean hotFits(Class<?> type, Object element) {
        Object[] array = (Object[]) Array.newInstance(type, 2);
        try {
            array[1] = element;
        } catch (ArrayStoreException e) {
            return false;
        }
        return array[0] == null && array[1] == element && array.getClass().getComponentType() == type;
    }

    static void checkNewArray(Class<?> type, int length) {
        Object array = hotNewArray(type, length), zero = Array.get(Array.newInstance(type, 1), 0);
        equal(type, array.getClass().getComponentType());
        equal(length, Array.getLength(array));
        for (int i = 0; i < length; i++) equal(zero, Array.get(array, i));
    }

    static void checkNewArrays() {
        Class<?>[] types = {String.class, Object.class, Map.Entry.class, int[].class, byte.class, long.class, float.class};
        for (int i = 0; i < TURNS; i++) {
            checkNewArray(types[i % types.length], i % 40);
            equal(i % 4 < 2, hotFits(types[i % 4], "text"));
        }
        checkNewArray(String.class, 1 << 18);
        Class<?> deep = Unseen.class;
        for (int dimensions = 0; dimensions < 255; dimensions++) deep = hotNewArray(deep, 1).getClass();
        Class<?> deepest = deep;
        thrown(IllegalArgumentException.class, () -> hotNewArray(deepest, 1));
        thrown(OutOfMemoryError.class, () -> hotNewArray(String.class, Integer.MAX_VALUE));
        for (int i = 0; i < TURNS; i++) {
            thrown(IllegalArgumentException.class, () -> hotNewArray(void.class, 1));
            thrown(NullPointerException.class, () -> hotNewArray(null, 1));
            equal("-1", thrown(NegativeArraySizeException.class, () -> hotNewArray(String.class, -1)).getMessage());
            checkNewArray(types[i % types.length], 3);
        }
    }

    static int hotInvoke(int one, int other) throws ReflectiveOperationException {
        return (Integer) QUOTIENT.invoke(null, one, other) * other + (Integer) REMAINDER.invoke(null, one, other)
                + (Integer) LARGER.invoke(null, one, other);
    }

    public static void main(String[] args) throws Exception {
        Class<?>[] types = {String.class, Object.class, int.class, void.class, Map.Entry.class, int[].class, Map[][].class,
                            Thread.State.class, Override.class};
        Object[] arrays = {new int[0], new String[1], new double[2], new byte[3][]};
        for (int i = 0; i < TURNS; i++) {
            Class<?> type = types[i % types.length];
            equal(describe(type), hotDescribe(type));
            equal(describe(type).get(3) == Object.class ? 5 : 0, hotCountSupers(type, 5));
            equal(i % arrays.length, hotLength(arrays[i % arrays.length]));
            equal(-i + 7, hotInvoke(-i, 7));
        }
        checkNewArrays();
        equal(hotDescribe(Unseen.class), describe(Unseen.class));
        for (int i = 0; i < TURNS; i++) {
            thrown(IllegalArgumentException.class, () -> hotLength(new Object()));
            thrown(NullPointerException.class, () -> hotLength(null));
        }
        check(thrown(InvocationTargetException.class, () -> hotInvoke(1, 0)).getCause() instanceof ArithmeticException, "the cause");
    }
}
