package harness;

import com.sun.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;

public final class FullCollector {
    public static GarbageCollectorMXBean bean() {
        return ManagementFactory.getPlatformMXBeans(GarbageCollectorMXBean.class).stream()
                .filter(collector -> collector.getName().equals("PS MarkSweep")).findAny().orElseThrow();
    }
}
