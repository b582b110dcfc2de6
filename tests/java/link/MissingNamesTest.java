// options: -Xmn4m
package link;

import static harness.Check.check;
import static harness.Check.thrown;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;

/** The names of classes that were asked for in vain do not pile up in metaspace, even with no full collection. */
public class MissingNamesTest {
    private static final int NAMES = 100_000, NAME_BYTES = 200;

    public static void main(String[] args) {
        MemoryPoolMXBean metaspace = ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getName().equals("Metaspace")).findAny().orElseThrow();
        long before = metaspace.getUsage().getUsed();
        String prefix = "Missing" + "x".repeat(NAME_BYTES);
        for (int i = 0; i < NAMES; i++) {
            String name = prefix + i;
            thrown(ClassNotFoundException.class, () -> Class.forName(name, false, null));
        }
        long growth = metaspace.getUsage().getUsed() - before;
        check(growth < NAMES * NAME_BYTES / 2, "metaspace grew by " + growth + " bytes");
    }
}
