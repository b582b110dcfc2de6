package harness;

import java.lang.reflect.InvocationTargetException;

/** Runs a test's main method, after making sure that the launcher did not fall back on another VM. */
public final class Main {
    public static void main(String[] args) throws Throwable {
        String vm = System.getProperty("java.vm.name");
        if (!vm.startsWith("Dewar")) {
            throw new AssertionError("running on " + vm);
        }
        var main = Class.forName(args[0]).getMethod("main", String[].class);
        main.setAccessible(true);
        try {
            main.invoke(null, (Object) new String[0]);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }
}
