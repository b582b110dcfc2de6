import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.security.AccessControlContext;
import java.security.AccessController;
import java.security.PrivilegedAction;
import java.time.LocalDateTime;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;

final class Reflection {
    private static final int TURNS = 1000;
    private static final Method FLOOR_DIV;

    static {
        try {
            FLOOR_DIV = Math.class.getMethod("floorDiv", int.class, int.class);
        } catch (NoSuchMethodException e) {
            throw new AssertionError(e);
        }
    }

    record Point(int number, String name) implements Serializable {}

    int count = 7;

    @Deprecated
    int plus(int value) { return count + value; }

    @SuppressWarnings("removal")
    private static void reflect(Reflection target) throws Throwable {
        Method plus = Reflection.class.getDeclaredMethod("plus", int.class);
        Field count = Reflection.class.getDeclaredField("count");
        Constructor<?> constructor = Reflection.class.getDeclaredConstructor();
        IntUnaryOperator proxy = (IntUnaryOperator) Proxy.newProxyInstance(null,
                new Class<?>[] {IntUnaryOperator.class}, (self, method, arguments) -> arguments[0]);
        int[] numbers = new int[8];
        Probe.time("method-invoke", () -> plus.invoke(target, 1));
        Probe.time("field-get", () -> count.get(target));
        Probe.time("new-instance", () -> constructor.newInstance().getClass());
        Probe.time("proxy", () -> proxy.applyAsInt(1));
        Probe.time("array", () -> Array.getLength(Array.newInstance(String.class, 4)) + Array.getInt(numbers, 1));
        Probe.time("for-name", () -> Class.forName("java.util.HashMap"));
        Probe.time("get-method", () -> String.class.getMethod("repeat", int.class).getName());
        Probe.time("all-methods", () -> String.class.getDeclaredMethods().length);
        Probe.time("annotation", () -> plus.isAnnotationPresent(Deprecated.class));
        Probe.time("class-queries", () -> Map.Entry.class.getModifiers() + HashMap.class.getInterfaces().length
                + (Map.class.isAssignableFrom(HashMap.class) ? HashMap.class.getSuperclass().getName().length() : 0));
        Probe.time("class-nesting", () -> Map.Entry.class.getEnclosingClass());
        Probe.time("do-privileged", () -> AccessController.doPrivileged((PrivilegedAction<?>) () -> 1));
        AccessControlContext context = AccessController.getContext();
        Probe.time("do-privileged-in-context", () -> AccessController.doPrivileged((PrivilegedAction<?>) () -> 1, context));
        Probe.time("access-context", () -> AccessController.getContext() != null);
    }

    /** As a framework does it: through many members, none of them a constant. */
    private static void reflectWidely() throws Throwable {
        LocalDateTime time = LocalDateTime.of(2020, 1, 2, 3, 4);
        Method[] getters = Stream.of(LocalDateTime.class.getMethods())
                .filter(m -> m.getParameterCount() == 0 && m.getName().matches("get.*|toLocal.*")).toArray(Method[]::new);
        Class<?>[] types = {String.class, int.class, Map.class, int[].class, HashMap.class, Thread.State.class};
        Object[] arrays = {new int[1], new String[2], new double[3]};
        Probe.time("many-getters", getters.length, () -> {
            int count = 0;
            for (Method getter : getters) count += getter.invoke(time) == null ? 0 : 1;
            return count;
        });
        Probe.time("many-class-queries", types.length, () -> {
            int sum = 0;
            for (Class<?> type : types)
                sum += type.getModifiers() + (type.isArray() ? 1 : 0) + (type.isInterface() ? 2 : 0)
                        + (type.isPrimitive() ? 4 : 0) + (type.getSuperclass() == null ? 8 : 0) + (type.isInstance(time) ? 16 : 0);
            return sum;
        });
        Probe.time("many-array-lengths", arrays.length, () -> {
            int sum = 0;
            for (Object array : arrays) sum += Array.getLength(array);
            return sum;
        });
        Probe.time("many-new-arrays", types.length, () -> {
            for (Class<?> type : types) Probe.sink = Array.newInstance(type, 2);
            return types.length;
        });
        Probe.time("many-array-elements", arrays.length, () -> {
            for (Object array : arrays) Array.set(array, 0, Array.get(array, 0));
            return arrays.length;
        });
        Probe.time("constant-method", TURNS, () -> {
            int sum = 0;
            for (int i = 0; i < TURNS; i++) sum += (Integer) FLOOR_DIV.invoke(null, i, 7);
            return sum;
        });
        Probe.time("invoke-throwing", () -> {
            try {
                return FLOOR_DIV.invoke(null, 1, 0);
            } catch (InvocationTargetException e) {
                return e.getCause().getClass();
            }
        });
        for (int size : new int[] {1, 1000}) {
            Object points = Stream.iterate(0, i -> i < size, i -> i + 1).map(i -> new Point(i, "p" + i)).toList();
            Probe.time("serialize-" + size, () -> {
                ByteArrayOutputStream bytes = new ByteArrayOutputStream();
                new ObjectOutputStream(bytes).writeObject(points);
                return new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject().equals(points);
            });
        }
    }

    private static void handle(Reflection target) throws Throwable {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        MethodType type = MethodType.methodType(int.class, int.class);
        MethodHandle plus = lookup.findVirtual(Reflection.class, "plus", type), bound = plus.bindTo(target);
        MutableCallSite site = new MutableCallSite(bound);
        MethodHandle invoker = site.dynamicInvoker();
        Probe.time("handle-exact", TURNS, () -> {
            int sum = 0;
            for (int i = 0; i < TURNS; i++) sum += (int) plus.invokeExact(target, i);
            return sum;
        });
        VarHandle count = lookup.findVarHandle(Reflection.class, "count", int.class);
        Probe.time("var-handle", () -> (int) count.getAndAdd(target, 0));
        Probe.time("handle-converting", () -> plus.invoke((Object) target, (Object) 1));
        Probe.time("handle-with-arguments", () -> plus.invokeWithArguments(target, 1));
        Probe.time("handle-find", () -> lookup.findVirtual(Reflection.class, "plus", type).type());
        Probe.time("handle-combine", () -> (int) MethodHandles.filterReturnValue(plus.bindTo(target), bound).invoke(1));
        Probe.time("call-site-retarget", () -> {
            site.setTarget(plus.bindTo(target));
            return (int) invoker.invokeExact(1);
        });
    }

    public static void main(String[] args) throws Throwable {
        reflect(new Reflection());
        reflectWidely();
        handle(new Reflection());
    }
}
