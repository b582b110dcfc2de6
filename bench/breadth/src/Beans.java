import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.ThreadMXBean;
import java.io.File;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;
import javax.management.JMException;
import javax.management.ObjectName;

final class Beans {
    static final Map<Integer, String> kept = new HashMap<>();
    private static final ReentrantLock lock = new ReentrantLock();

    static String command(String operation) throws JMException {
        return (String) ManagementFactory.getPlatformMBeanServer().invoke(
                new ObjectName("com.sun.management:type=DiagnosticCommand"), operation, new Object[] {null},
                new String[] {String[].class.getName()});
    }

    public static void main(String[] args) throws Throwable {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        var memory = ManagementFactory.getMemoryMXBean();
        var pool = ManagementFactory.getMemoryPoolMXBeans().get(0);
        GarbageCollectorMXBean collector = ManagementFactory.getGarbageCollectorMXBeans().get(0);
        var diagnostics = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        ObjectName runtime = new ObjectName(ManagementFactory.RUNTIME_MXBEAN_NAME);
        Probe.time("processors", () -> Runtime.getRuntime().availableProcessors());
        Probe.time("free-memory", () -> Runtime.getRuntime().freeMemory() > 0);
        Probe.time("heap-usage", () -> memory.getHeapMemoryUsage().getUsed() >= 0);
        Probe.time("pool-usage", () -> pool.getUsage().getUsed() >= 0);
        Probe.time("collections", () -> collector.getCollectionCount() >= 0);
        Probe.time("own-cpu-time", () -> threads.getCurrentThreadCpuTime() > 0);
        Probe.time("own-allocation", () -> threads.getCurrentThreadAllocatedBytes() > 0);
        Probe.time("attribute", () -> ManagementFactory.getPlatformMBeanServer().getAttribute(runtime, "SpecVersion"));
        long[] self = {Thread.currentThread().getId()};
        lock.lock();
        for (int entries : new int[] {0, 200_000}) {
            for (int i = 0; i < entries; i++) kept.put(i, "value " + i);
            Probe.time("system-gc-" + entries, () -> {
                System.gc();
                return kept.size();
            });
            Probe.time("synchronizers-" + entries,
                    () -> threads.getThreadInfo(self, false, true)[0].getLockedSynchronizers().length);
            Probe.time("histogram-" + entries, () -> command("gcClassHistogram").contains("java.lang.String"));
            Probe.time("heap-dump-" + entries, () -> {
                diagnostics.dumpHeap("heap.hprof", true);
                return new File("heap.hprof").delete();
            });
        }
    }
}
