// modes: int jit stress
// options: -Xmx32m
package jni;

import static harness.Check.*;
import static harness.Threads.*;

import java.lang.management.ManagementFactory;
import java.lang.management.MonitorInfo;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

public class JniTest {
    static { System.loadLibrary("functions"); }

    static long total = 5;
    boolean flag;
    double ratio;
    Object next;

    static class Child extends JniTest {
        @Override
        String describe(boolean z, byte b, char c, short s, int i, long j, float f, double d, Object o) {
            return "child";
        }
    }

    String describe(boolean z, byte b, char c, short s, int i, long j, float f, double d, Object o) {
        return z + " " + b + " " + (int) c + " " + s + " " + i + " " + j + " " + f + " " + d + " " + o;
    }

    static float half(float value) { return value / 2; }

    static void collect() { System.gc(); }

    static native double mixed(byte b, float f, char c, double d, short s, long j, boolean z, int[] array);
    static native double crowded(int a, double b, long c, float d, int e, double f, int g, float h, int i, double j,
                                 int k, double l, int m, double n, int o, float p, int[] q, float r);
    static native byte narrowByte(int bits);
    static native char narrowChar(int bits);
    static native boolean narrowBoolean(int bits);
    static native int overloaded(int value);
    static native int overloaded(String[] values);
    static native int under_scored$\u00e9();
    static native int registered();
    static native void missing(int[] array, String text);
    static native void register(String name);
    static native void unregister();
    synchronized native boolean holdsItself();

    native String[] callEveryWay();
    native void touchFields();
    static native Object make(Class<?> type, boolean construct);
    static native void lookUp(char kind, String name, String descriptor);
    static native int[] editArray(int[] array);
    static native void region(int[] array, int start, int count);
    static native void store(Object[] array, int index, Object value);
    static native long sumCritically(byte[] array);
    static native String[] copyString(String text);
    static native void checkReferences();
    static native int walk(JniTest first, int steps);
    static native void fail(Class<?> type, String message);
    static native float halveWhileFlushing(float value);
    static native String emptyString(int length);
    static native void failThenCall(List<String> list, Class<?> uninitialized);
    static native int monitor(Object lock, boolean enter);
    static native ByteBuffer wrapMemory();
    static native long capacity(Object buffer);
    static native Object reflectBack(Object member, boolean field);

    static void argumentsAndResults() {
        equal(-1 + 0.5 + 0xFFFF + 0.25 - 300 + (1L << 40) + 1 + 3,
              mixed((byte) -1, 0.5f, '\uffff', 0.25, (short) -300, 1L << 40, true, new int[3]));
        double expected = 0;
        for (int position = 1; position <= 18; position++) {
            expected = expected * 2 + position;
        }
        equal(expected, crowded(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, new int[17], 18));
        equal(-128, narrowByte(0x1280));
        equal(0xFF80, narrowChar(0xFFFFFF80));
        check(narrowBoolean(2) == narrowBoolean(1) && !narrowBoolean(0x100), "booleans are normalised");
        check(new JniTest().holdsItself(), "a synchronized native holds its monitor");
    }

    static void binding() {
        equal(8, overloaded(7));
        equal(2, overloaded(new String[2]));
        equal(3, under_scored$\u00e9());
        equal("'void jni.JniTest.missing(int[], java.lang.String)'",
              thrown(UnsatisfiedLinkError.class, () -> missing(null, null)).getMessage());
        register("registered");
        equal(42, registered());
        unregister();
        thrown(UnsatisfiedLinkError.class, JniTest::registered);
        thrown(NoSuchMethodError.class, () -> register("hashCode2"));
        contains(thrown(UnsatisfiedLinkError.class, () -> System.loadLibrary("absent")).getMessage(), "absent");
    }

    static void callsAndFields() throws Exception {
        String all = "true -2 65535 -4 5 1099511627776 1.5 2.25 text";
        equal(new String[] {"child", all, all}, new Child().callEveryWay());
        equal(Float.MIN_NORMAL / 2, halveWhileFlushing(Float.MIN_NORMAL));
        JniTest object = new Child();
        long before = total;
        object.touchFields();
        equal(List.of(true, 0.75, object, before + 1), List.of(object.flag, object.ratio, object.next, total));

        equal(List.of(), make(ArrayList.class, true));
        equal(Child.class, make(Child.class, false).getClass());
        thrown(InstantiationException.class, () -> make(Number.class, false));
        thrown(NoSuchMethodError.class, () -> lookUp('M', "half", "(F)F"));
        equal("jni.JniTest.total J", thrown(NoSuchFieldError.class, () -> lookUp('F', "total", "J")).getMessage());
        equal("no/Such", thrown(NoClassDefFoundError.class, () -> lookUp('C', "no/Such", "")).getMessage());
        thrown(NoClassDefFoundError.class, () -> lookUp('C', "java.lang.String", ""));
        lookUp('C', "[[Ljni/JniTest;", "");

        Method method = JniTest.class.getDeclaredMethod("half", float.class);
        Field field = JniTest.class.getDeclaredField("total");
        equal(method, reflectBack(method, false));
        equal(field, reflectBack(field, true));
    }

    static void arraysAndStrings() {
        int[] array = {1, 2, 3};
        equal(new int[] {2, 3}, editArray(array));
        equal(new int[] {10, 2, 3}, array);
        equal("Array region 2..2147483649 out of bounds for length 3",
              thrown(ArrayIndexOutOfBoundsException.class, () -> region(array, 2, Integer.MAX_VALUE)).getMessage());
        thrown(ArrayIndexOutOfBoundsException.class, () -> region(array, 0, -1));
        thrown(ArrayIndexOutOfBoundsException.class, () -> store(new String[1], 1, "x"));
        equal("type mismatch: can not store java.lang.Integer to java.lang.String[0][]",
              thrown(ArrayStoreException.class, () -> store(new String[1][], 0, 1)).getMessage());
        equal("", emptyString(0));
        thrown(NegativeArraySizeException.class, () -> emptyString(-1));
        for (String text : List.of("", "plain", "caf\u00e9", "\0\u007f\u0080", "\u07ff\u0800", "nul\0 \u20ac \ud83d\ude00 \ud800")) {
            for (String padded : List.of(text, "x".repeat(14) + text + "y".repeat(20), "x".repeat(32) + text)) {
                equal(new String[] {padded, padded}, copyString(padded));
            }
        }
    }

    static void criticalSectionsOutlastCollections() throws Throwable {
        parallel(3, id -> {
            for (int i = 0; i < 500; i++) {
                byte[] array = new byte[20_000];
                array[i] = 7;
                equal(7, sumCritically(array));
            }
        });
    }

    static class Late {
        static String word = "LATE".toLowerCase();
    }

    static void exceptionsMonitorsAndBuffers() throws Throwable {
        equal("why", thrown(java.io.IOException.class, () -> fail(java.io.IOException.class, "why")).getMessage());
        equal(null, thrown(Error.class, () -> fail(Error.class, null)).getMessage());
        List<String> list = new ArrayList<>();
        equal("first", thrown(Error.class, () -> failThenCall(list, Late.class)).getMessage());
        equal(List.of("late"), list);

        Object first = new Object(), second = new Object();
        monitor(first, true);
        monitor(second, true);
        monitor(first, false);
        check(!Thread.holdsLock(first) && Thread.holdsLock(second), "monitors are left in any order");
        monitor(second, false);
        thrown(IllegalMonitorStateException.class, () -> monitor(second, false));
        start(() -> monitor(first, true)).finish();
        synchronized (first) {
            check(Thread.holdsLock(first), "a thread's end releases what it entered");
        }

        equal('J', wrapMemory().get(0));
        equal(3, capacity(wrapMemory()));
        equal(-1, capacity(ByteBuffer.allocate(3)));
    }

    synchronized void enterThenLoop(Object lock, int turns) {
        monitor(lock, true);
        for (int i = 0; i < turns; i++) {
            ratio += i;
        }
    }

    static void monitorsBelongToNoFrame() {
        JniTest own = new JniTest();
        Object lock = new Object();
        for (int round = 0; round < 30; round++) {
            own.enterThenLoop(lock, 300_000);
            check(!Thread.holdsLock(own) && Thread.holdsLock(lock), "a method leaves its own monitor");
            monitor(lock, false);
        }

        synchronized (lock) {
            synchronized (own) {
                monitor(lock, true);
                long[] id = {Thread.currentThread().getId()};
                MonitorInfo[] held =
                    ManagementFactory.getThreadMXBean().getThreadInfo(id, true, false)[0].getLockedMonitors();
                equal(List.of(true, true, false), Stream.of(held).map(info -> info.getLockedStackDepth() >= 0).toList());
                equal(System.identityHashCode(own), held[0].getIdentityHashCode());
            }
        }
        check(Thread.holdsLock(lock), "it outlasts the block");
        synchronized (lock) {
            monitor(lock, false);
            check(Thread.holdsLock(lock), "the block outlasts it");
        }
        check(!Thread.holdsLock(lock), "both have left");
    }

    public static void main(String[] args) throws Throwable {
        for (int i = 0; i < 300; i++) {
            argumentsAndResults();
        }
        binding();
        callsAndFields();
        arraysAndStrings();
        criticalSectionsOutlastCollections();
        exceptionsMonitorsAndBuffers();
        if (!Boolean.getBoolean("stress")) {
            monitorsBelongToNoFrame();
        }
        checkReferences();
        JniTest ring = new JniTest();
        ring.next = ring;
        check(walk(ring, 10_000) < 1000, "deleted local references are reused");
    }
}
