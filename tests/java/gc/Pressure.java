package gc;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.util.function.BooleanSupplier;

/** Ways to make the collector run, and to watch what it leaves. */
final class Pressure {
    static final int MB = 1 << 20;
    static volatile Object sink;

    /** Makes garbage until a collection has happened. */
    static void collectYoung() {
        WeakReference<Object> canary = new WeakReference<>(new Object());
        while (!canary.refersTo(null)) {
            sink = new byte[4000];
        }
    }

    /** For what another thread does after a collection. */
    static void collectUntil(BooleanSupplier condition) throws InterruptedException {
        while (!condition.getAsBoolean()) {
            System.gc();
            Thread.sleep(2);
        }
    }

    static long collections() {
        long count = 0;
        for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) {
            count += collector.getCollectionCount();
        }
        return count;
    }
}
