package boot;

import java.io.File;
import java.lang.management.ManagementFactory;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.TreeMap;
import java.util.TreeSet;

/** Prints what start-up takes from the launch. */
public class Launch {
    @SuppressWarnings("removal")
    public static void main(String[] args) throws Exception {
        System.out.println(List.of(Locale.getDefault(), Locale.getDefault(Locale.Category.FORMAT), "I".toLowerCase(),
                String.format("%,.1f", 1234.5), Charset.defaultCharset(), "\u00e9\u4e2d", new File("").getAbsolutePath(),
                Path.of("").toAbsolutePath(), Integer.valueOf(500) == Integer.valueOf(500)));
        System.out.println(List.of(Object.class.getModule().isOpen("java.lang", Launch.class.getModule()),
                System.getSecurityManager() != null, Thread.currentThread().getContextClassLoader().getName(),
                Thread.currentThread().getThreadGroup().activeCount(), String.class.desiredAssertionStatus()));
        if (System.getSecurityManager() != null) {
            return;
        }
        System.out.println(new TreeSet<>(ModuleLayer.boot().modules().stream().map(Module::getName).toList()));
        System.out.println(new TreeSet<>(Thread.getAllStackTraces().keySet().stream().map(Thread::getName).toList()));
        System.out.println(ManagementFactory.getThreadMXBean().getDaemonThreadCount());
        new TreeMap<>(System.getProperties()).forEach((name, value) -> System.out.println(name + "=" + value));
    }
}
