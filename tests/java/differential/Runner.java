package differential;

import java.io.File;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Usage: Runner FOLDER FIRST_SEED COUNT. Runs the programs that Generator wrote, and prints a line for each as it ends.
 * -Dthreads=N runs so many at once; they share nothing but the VM.
 */
public final class Runner {
    public static void main(String[] args) {
        AtomicLong next = new AtomicLong(Long.parseLong(args[1]));
        long end = next.get() + Long.parseLong(args[2]);
        /* Or the JDK would make a class for each reflected method. */
        System.setProperty("sun.reflect.inflationThreshold", Integer.toString(Integer.MAX_VALUE));
        for (int left = Integer.getInteger("threads", 1); left > 0; left--) {
            new Thread(() -> {
                for (long seed; (seed = next.getAndIncrement()) < end; ) {
                    System.out.println("seed " + seed + ":" + outcome(new File(args[0]), seed));
                }
            }).start();
        }
    }

    private static String outcome(File root, long seed) {
        try {
            return new Driver(new File(root, Long.toString(seed)), seed).run();
        } catch (ReflectiveOperationException | RuntimeException | Error e) {
            e.printStackTrace();
            return " failed with " + e;
        }
    }
}
