// modes: int default
package link;

import static harness.Check.check;
import static harness.Check.equal;

import java.lang.management.ManagementFactory;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.function.Supplier;

/** The classes that call sites link to live as long as their caller, and no longer. */
public class SiteUnloadingTest {
    public record Caller(int number) implements Supplier<String> {
        public String get() {
            Supplier<String> text = () -> "a " + toString();
            return text.get();
        }
    }

    static Supplier<?> isolated() throws Exception {
        URL[] path = {Caller.class.getProtectionDomain().getCodeSource().getLocation()};
        Class<?> type = new URLClassLoader(path, null).loadClass(Caller.class.getName());
        Supplier<?> caller = (Supplier<?>) type.getConstructor(int.class).newInstance(7);
        equal("a Caller[number=7]", caller.get());
        return caller;
    }

    static int liveClasses() {
        System.gc();
        return ManagementFactory.getClassLoadingMXBean().getLoadedClassCount();
    }

    public static void main(String[] arguments) throws Exception {
        Supplier<?> kept = isolated();
        liveClasses();
        int before = liveClasses();
        for (int turn = 0; turn < 300; turn++)
            isolated();
        int growth = liveClasses() - before;
        check(growth < 100, growth + " classes outlived their callers");
        equal("a Caller[number=7]", kept.get());
    }
}
