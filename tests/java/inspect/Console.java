package inspect;

import com.sun.tools.attach.VirtualMachine;
import java.lang.management.ManagementFactory;
import java.lang.management.RuntimeMXBean;
import java.lang.management.ThreadMXBean;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;

/** Connects to a VM's beans by its process id, as JConsole and VisualVM do. */
public class Console {
    public static void main(String[] args) throws Exception {
        VirtualMachine vm = VirtualMachine.attach(args[0]);
        try (var connector = JMXConnectorFactory.connect(new JMXServiceURL(vm.startLocalManagementAgent()))) {
            var beans = connector.getMBeanServerConnection();
            System.out.printf("%s: %s, %d deadlocked%n", vm.getAgentProperties().get("sun.java.command"),
                    ManagementFactory.getPlatformMXBean(beans, RuntimeMXBean.class).getVmName(),
                    ManagementFactory.getPlatformMXBean(beans, ThreadMXBean.class).findDeadlockedThreads().length);
        }
    }
}
