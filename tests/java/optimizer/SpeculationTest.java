// modes: jit
// options: -XX:-TieredCompilation
package optimizer;

import harness.Check;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.function.IntSupplier;

/** What the compiler guessed or folded stops being true, and results stay right. */
public final class SpeculationTest {
    private static final int ROUNDS = 30_000;
    private static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 1));
    private static final MethodHandle INVOKER = SITE.dynamicInvoker().asType(MethodType.methodType(long.class));
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

    private static final MethodHandle BASE_OF;

    static {
        try {
            BASE_OF = MethodHandles.lookup()
                .findStatic(SpeculationTest.class, "baseOf", MethodType.methodType(Object.class, Holder.class))
                .asType(MethodType.genericMethodType(1));
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static class Base {
        int value() { return 1; }
    }

    static final class Late extends Base {
        @Override
        int value() { return 100; }
    }

    private static final class Holder {
        Base base = new Base();
        IntSupplier supplier;
    }

    private static int overriddenMidway(Holder holder, Runnable between) {
        int before = holder.base.value();
        between.run();
        return before + holder.base.value();
    }

    private static long retargetedMidway(Runnable between) throws Throwable {
        long before = (long) INVOKER.invokeExact();
        between.run();
        return before + (long) INVOKER.invokeExact();
    }

    private static int replacedBehindCall(Holder holder, Runnable between) {
        holder.supplier = () -> 1;
        between.run();
        return holder.supplier.getAsInt();
    }

    private static Object baseOf(Holder holder) { return holder.base; }

    /** The handle's cast is on one arm only, and the load behind it is invariant. */
    private static Object castByHandle(Object holder, int mask) throws Throwable {
        Object last = null;
        for (int i = 0; i < 20; i++) if ((i & mask) != 0) last = (Object) BASE_OF.invokeExact(holder);
        return last;
    }

    private static boolean stores(Object[] array, Object value) {
        try {
            array[0] = value;
            return true;
        } catch (ArrayStoreException e) {
            return false;
        }
    }

    private static int viewedAsInts(byte[] bytes, int value) {
        bytes[1] = 7;
        INTS.set(bytes, 0, value);
        bytes[0] = 1;
        return bytes[1] + (int) INTS.get(bytes, 0);
    }

    private static int bounded(int[] array, int index, int limit) {
        return index < limit && limit <= array.length ? array[index] : array[index & array.length - 1];
    }

    private static synchronized int thrower(int value) {
        if (value % 3 == 0) throw value % 2 == 0 ? new IllegalStateException() : new IllegalArgumentException();
        return value;
    }

    private static int caught(int value) {
        int result = -1;
        try {
            try {
                result = thrower(value);
            } catch (IllegalStateException e) {
                result = -2;
            } finally {
                result *= 2;
            }
        } catch (IllegalArgumentException e) {
            result--;
        }
        return result;
    }

    private static boolean outOfBounds(int[] array, int index, int limit) {
        try {
            return bounded(array, index, limit) < 0;
        } catch (ArrayIndexOutOfBoundsException e) {
            return true;
        }
    }

    public static void main(String[] args) throws Throwable {
        Holder holder = new Holder();
        Runnable[] idle = {() -> {}, () -> {}, () -> {}, () -> {}, () -> {}};
        for (int i = 0; i < ROUNDS; i++) {
            Check.equal(2, overriddenMidway(holder, idle[i % idle.length]));
            Check.equal(2L, retargetedMidway(idle[i % idle.length]));
            Check.equal(1, replacedBehindCall(holder, idle[i % idle.length]));
            assert stores(new Object[1], "");
            assert castByHandle(holder, 1) == holder.base;
            Check.equal(3 + 0x0301, viewedAsInts(new byte[4], 0x0302));
            Check.equal(0, bounded(new int[4], i % 8, 3));
            Check.equal(i % 3 != 0 ? 2 * i : i % 2 == 0 ? -4 : -3, caught(i));
        }
        assert !Thread.holdsLock(SpeculationTest.class);
        Class<? extends Base> late = Class.forName(SpeculationTest.class.getName() + "$Late", false,
            SpeculationTest.class.getClassLoader()).asSubclass(Base.class);
        Check.equal(101, overriddenMidway(holder, () -> {
            try {
                holder.base = late.getDeclaredConstructor().newInstance();
            } catch (ReflectiveOperationException e) {
                throw new AssertionError(e);
            }
        }));
        Check.equal(6L, retargetedMidway(() -> SITE.setTarget(MethodHandles.constant(int.class, 5))));
        for (int target = 0; target < 10; target++) {
            SITE.setTarget(MethodHandles.constant(int.class, target));
            for (int i = 0; i < 500; i++) Check.equal(2L * target, retargetedMidway(idle[0]));
        }
        Check.equal(9, replacedBehindCall(holder, () -> holder.supplier = () -> 9));
        assert stores(new String[1], "") && stores(new String[1], null) && !stores(new String[1], 1);
        assert castByHandle(new long[] {-1}, 0) == null;
        Check.thrown(ClassCastException.class, () -> castByHandle(new long[] {-1}, 1));
        assert outOfBounds(new int[4], -1, 3) && outOfBounds(new int[0], 5, 3);
    }
}
