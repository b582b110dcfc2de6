package inspect;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;
import java.util.zip.ZipFile;

/** A program for tools to look at. It plants objects and a deadlock, writes the file "ready", and waits for input. */
public class Subject {
    record Planted(int number, double half, String label, long[] squares) {}

    record OnStack() {}

    static final List<Planted> planted = new ArrayList<>();
    static final short[] large = new short[1 << 20];

    static long square(int number) {
        return (long) number * number;
    }

    static Thread start(String name, Runnable body) {
        Thread thread = new Thread(body, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static void meet(CountDownLatch latch) {
        latch.countDown();
        while (latch.getCount() > 0) {
            Thread.yield();
        }
    }

    static void deadlock() throws InterruptedException {
        var monitor = new Object();
        var lock = new ReentrantLock();
        var bothHold = new CountDownLatch(2);
        Thread one = start("one", () -> {
            synchronized (monitor) {
                meet(bothHold);
                lock.lock();
            }
        });
        Thread two = start("two", () -> {
            lock.lock();
            meet(bothHold);
            synchronized (monitor) {
                lock.unlock();
            }
        });
        while (one.getState() != Thread.State.WAITING || two.getState() != Thread.State.BLOCKED) {
            Thread.sleep(1);
        }
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 1234; i++) {
            planted.add(new Planted(i, i / 2.0, "label", new long[] {square(i)}));
        }
        large[large.length - 1] = 0x1234;
        OnStack local = new OnStack();
        new ZipFile(System.getProperty("java.home") + "/lib/jrt-fs.jar").close();
        deadlock();
        System.gc();
        Files.writeString(Path.of("ready"), "");
        System.in.read();
        java.lang.ref.Reference.reachabilityFence(local);
    }
}
