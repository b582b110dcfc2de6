// modes: default stress
// options: -Xmx64m -Xmn8m
package management;

import static harness.Check.*;

import com.sun.management.GarbageCollectionNotificationInfo;
import harness.FullCollector;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryNotificationInfo;
import java.lang.management.MemoryPoolMXBean;
import java.util.List;
import java.util.concurrent.LinkedBlockingQueue;
import javax.management.Notification;
import javax.management.NotificationEmitter;
import javax.management.openmbean.CompositeData;

public class MemoryBeanTest {
    static final MemoryPoolMXBean OLD = ManagementFactory.getMemoryPoolMXBeans().stream()
        .filter(pool -> pool.getName().equals("PS Old Gen")).findFirst().orElseThrow();
    static Object kept;

    static LinkedBlockingQueue<Notification> listenTo(Object bean) {
        var received = new LinkedBlockingQueue<Notification>();
        ((NotificationEmitter) bean).addNotificationListener((note, context) -> received.add(note), null, null);
        return received;
    }

    static void poolsAndManagersAgree() {
        for (var manager : ManagementFactory.getMemoryManagerMXBeans()) {
            for (var pool : ManagementFactory.getMemoryPoolMXBeans()) {
                equal(List.of(manager.getMemoryPoolNames()).contains(pool.getName()),
                      List.of(pool.getMemoryManagerNames()).contains(manager.getName()));
                check(pool.getUsage().getUsed() <= pool.getPeakUsage().getUsed(), "peak of " + pool.getName());
            }
        }
        equal(Runtime.getRuntime().maxMemory(), ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getMax());
    }

    static void thresholds() throws Exception {
        var received = listenTo(ManagementFactory.getMemoryMXBean());
        OLD.setUsageThreshold(20 << 20);
        kept = new byte[24 << 20];
        equal(MemoryNotificationInfo.MEMORY_THRESHOLD_EXCEEDED, received.take().getType());
        equal(1, OLD.getUsageThresholdCount());
        OLD.setCollectionUsageThreshold(20 << 20);
        System.gc();
        equal(MemoryNotificationInfo.MEMORY_COLLECTION_THRESHOLD_EXCEEDED, received.take().getType());
        check(OLD.getCollectionUsage().getUsed() >= 24 << 20, "usage after the collection");
    }

    static void collections() throws Exception {
        var full = FullCollector.bean();
        var received = listenTo(full);
        kept = null;
        long before = full.getCollectionCount();
        System.gc();
        check(full.getLastGcInfo().getId() > before, "the last collection is this one");
        GarbageCollectionNotificationInfo info;
        do {
            info = GarbageCollectionNotificationInfo.from((CompositeData) received.take().getUserData());
        } while (!info.getGcCause().equals("System.gc()") || info.getGcInfo().getId() <= before);
        equal("end of major GC", info.getGcAction());
        check(info.getGcInfo().getMemoryUsageAfterGc().get(OLD.getName()).getUsed() < 20 << 20, "the array is gone");
    }

    public static void main(String[] args) throws Exception {
        poolsAndManagersAgree();
        thresholds();
        collections();
    }
}
