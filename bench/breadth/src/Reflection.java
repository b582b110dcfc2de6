import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.security.AccessController;
import java.security.PrivilegedAction;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntUnaryOperator;

final class Reflection {
    private static final int TURNS = 1000;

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
        Probe.time("access-context", () -> AccessController.getContext() != null);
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
        handle(new Reflection());
    }
}
