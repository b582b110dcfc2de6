// options: -XX:MaxJavaStackTraceDepth=500
package management;

import static harness.Check.*;

import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.VMOption;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import javax.management.RuntimeMBeanException;

public class PlatformServerTest {
    static void everyAttributeCanBeRead(MBeanServer server) throws Exception {
        int read = 0;
        for (ObjectName name : server.queryNames(new ObjectName("java.lang:*"), null)) {
            for (var attribute : server.getMBeanInfo(name).getAttributes()) {
                try {
                    server.getAttribute(name, attribute.getName());
                    read++;
                } catch (RuntimeMBeanException e) {
                    check(e.getCause() instanceof UnsupportedOperationException, name + " " + e);
                }
            }
        }
        check(read > 100, read + " attributes");
    }

    static void options(HotSpotDiagnosticMXBean bean) {
        equal("true", bean.getVMOption("UseCompressedOops").getValue());
        equal("500", bean.getVMOption("MaxJavaStackTraceDepth").getValue());
        equal(VMOption.Origin.VM_CREATION, bean.getVMOption("MaxJavaStackTraceDepth").getOrigin());
        bean.setVMOption("HeapDumpPath", "here");
        equal("here", bean.getVMOption("HeapDumpPath").getValue());
        equal(VMOption.Origin.MANAGEMENT, bean.getVMOption("HeapDumpPath").getOrigin());
        check(bean.getDiagnosticOptions().stream().anyMatch(option -> option.getName().equals("HeapDumpPath")), "listed");
        thrown(IllegalArgumentException.class, () -> bean.getVMOption("NoSuchOption"));
        thrown(IllegalArgumentException.class, () -> bean.setVMOption("MaxHeapSize", "1"));
    }

    public static void main(String[] args) throws Exception {
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        everyAttributeCanBeRead(server);
        var diagnostics = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        options(diagnostics);

        diagnostics.dumpHeap("heap.hprof", true);
        check(Files.size(Path.of("heap.hprof")) > 100_000, "the heap is dumped");
        thrown(IOException.class, () -> diagnostics.dumpHeap("heap.hprof", true));

        Object dump = server.invoke(new ObjectName("com.sun.management:type=DiagnosticCommand"), "threadPrint",
                                    new Object[] {new String[] {"-l"}}, new String[] {String[].class.getName()});
        contains((String) dump, "management.PlatformServerTest.main");
    }
}
