// modes: hot invalidate
// options: -XX:-TieredCompilation -XX:CompileCommand=quiet -XX:CompileCommand=compileonly,jni.HotCallTest::hot*
package jni;

import static harness.Check.*;

import java.util.concurrent.atomic.AtomicReference;

/** JNI functions that compiled code calls in line. */
public class HotCallTest {
    static { System.loadLibrary("hot"); }

    private static final int TURNS = 1000;
    private static volatile boolean finished;

    native double crowded(byte a, float b, char c, double d, short e, float f, long g, double h, boolean i, float j,
                          int[] k, double l, Object m, float n, double o, float p, double q);
    static native boolean narrowBoolean(long bits);
    static native byte narrowByte(long bits);
    static native char narrowChar(long bits);
    static native short narrowShort(long bits);
    static native int narrowInt(long bits);
    static native float half(float value);
    static native Object ownClass();
    static native Object runThenGive(Runnable action, Object result);
    static native long firstLocal(Object argument);
    synchronized native void runLocked(Runnable action, boolean unlocks);
    static native int version();
    static native void rebind();
    static native void unbind();

    double hotCrowded(int x, Object object) {
        return crowded((byte) -x, 2, (char) -x, 4, (short) -x, 6, -x, 8, x % 2 == 0, 10, new int[x % 7], 12, object, 14, 15, 16, x);
    }

    static long[] hotNarrow(long bits) {
        return new long[] {narrowBoolean(bits) ? 1 : 0, narrowByte(bits), narrowChar(bits), narrowShort(bits), narrowInt(bits)};
    }

    static float hotHalf(float value) { return half(value); }
    static Object hotOwnClass() { return ownClass(); }
    static long hotFirstLocal() { return firstLocal("argument"); }
    void hotLocked(Runnable action, boolean unlocks) { runLocked(action, unlocks); }
    static int hotVersion() { return version(); }

    static Object[] hotRun(Runnable action, Object result) {
        Object[] kept = {result, null};
        kept[1] = runThenGive(action, result);
        return kept;
    }

    static Object hotCatch(Runnable action) {
        try {
            return runThenGive(action, action);
        } catch (IllegalStateException e) {
            return e;
        }
    }

    static void values() {
        for (int x = 0; x < TURNS; x++) {
            Object object = x % 3 == 0 ? null : "object";
            double expected = 0;
            for (double value : new double[] {(byte) -x, 2, (char) -x, 4, (short) -x, 6, -x, 8, 1 - x % 2, 10, x % 7, 12,
                                              object == null ? 1 : 0, 14, 15, 16, x})
                expected = expected * 2 + value;
            equal(expected, new HotCallTest().hotCrowded(x, object));
            long bits = x * 0x9E3779B97F4A7C40L;
            equal(new long[] {(byte) bits != 0 ? 1 : 0, (byte) bits, (char) bits, (short) bits, (int) bits}, hotNarrow(bits));
            equal(x / 2f, hotHalf(x));
            equal(HotCallTest.class, hotOwnClass());
        }
    }

    static void collections() {
        for (int i = 0; i < TURNS; i++) {
            Object result = i % 3 == 0 ? null : new Object();
            equal(new Object[] {result, result}, hotRun(i % 100 == 1 ? System::gc : () -> {}, result));
        }
    }

    static void exceptions() {
        Runnable failing = () -> { throw new IllegalStateException(); }, quiet = () -> {};
        for (int i = 0; i < TURNS; i++) {
            equal(quiet, hotCatch(quiet));
            StackTraceElement[] trace = ((Throwable) hotCatch(failing)).getStackTrace();
            check(trace[1].isNativeMethod(), "the native method has a frame");
            equal("runThenGive hotCatch", trace[1].getMethodName() + " " + trace[2].getMethodName());
        }
        thrown(IllegalStateException.class, () -> hotRun(failing, "result"));
    }

    static void locks() {
        for (int i = 0; i < TURNS; i++) {
            HotCallTest lock = new HotCallTest();
            boolean collects = i % 200 == 1;
            lock.hotLocked(() -> {
                if (collects) System.gc();
                check(Thread.holdsLock(lock), "held in the call");
            }, false);
            check(!Thread.holdsLock(lock), "held after the call");
        }
        HotCallTest lock = new HotCallTest();
        thrown(IllegalStateException.class, () -> lock.hotLocked(() -> { throw new IllegalStateException(); }, false));
        check(!Thread.holdsLock(lock), "held after an exception");
        thrown(IllegalMonitorStateException.class, () -> lock.hotLocked(() -> {}, true));
    }

    static void locals() {
        firstLocal("binds the method");
        long first = hotFirstLocal();
        for (int i = 0; i < TURNS; i++) equal(first, hotFirstLocal());
    }

    static void bindings() {
        for (int i = 0; i < TURNS; i++) equal(1, hotVersion());
        rebind();
        equal(2, hotVersion());
        unbind();
        equal(1, hotVersion());
    }

    /** A thread that is stopped while in native code gets the exception as it returns. */
    @SuppressWarnings({"deprecation", "removal"})
    static void otherThread() throws InterruptedException {
        AtomicReference<Throwable> ending = new AtomicReference<>();
        Thread caller = new Thread(() -> {
            try {
                while (!finished) equal(HotCallTest.class, hotOwnClass());
            } catch (Throwable e) {
                ending.set(e);
            }
        });
        caller.start();
        for (int i = 0; i < 20; i++) System.gc();
        caller.stop();
        caller.join(20_000);
        finished = true;
        check(ending.get() instanceof ThreadDeath, "ended by " + ending);
    }

    public static void main(String[] args) throws InterruptedException {
        values();
        collections();
        exceptions();
        locks();
        locals();
        bindings();
        otherThread();
    }
}
