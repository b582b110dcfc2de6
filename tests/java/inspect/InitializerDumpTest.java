package inspect;

import harness.Threads;
import java.lang.management.ManagementFactory;
import javax.management.ObjectName;

/** A thread dump names the class whose initialiser a thread waits for; nothing else shows such a deadlock. */
public class InitializerDumpTest {
    static Threads.Worker waiter;

    static class Slow {
        static {
            awaitWaiter();
        }

        static void use() {}
    }

    static String dump() {
        try {
            return (String) ManagementFactory.getPlatformMBeanServer().invoke(
                    new ObjectName("com.sun.management:type=DiagnosticCommand"), "threadPrint",
                    new Object[] {new String[0]}, new String[] {String[].class.getName()});
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }

    static void awaitWaiter() {
        waiter = Threads.start(() -> Slow.use());
        while (!dump().contains("\t- waiting on the Class initialization monitor for inspect.InitializerDumpTest$Slow")) {
            Thread.yield();
        }
    }

    public static void main(String[] args) throws Throwable {
        Slow.use();
        waiter.finish();
    }
}
