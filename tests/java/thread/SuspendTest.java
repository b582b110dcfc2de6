// modes: int jit
// options: -Xmx32m -Xmn4m
package thread;

import static harness.Check.*;
import static harness.Threads.*;

import java.math.BigInteger;
import java.util.concurrent.CountDownLatch;

/** Wherever in the VM a thread waits when it is suspended, it does nothing more until it is resumed. */
@SuppressWarnings("removal")
public class SuspendTest {
    static final CountDownLatch INITIALIZING = new CountDownLatch(1), MAY_FINISH = new CountDownLatch(1);
    static volatile long progress;
    static volatile boolean done;
    static volatile Object sink;

    static class Slow {
        static int value = 1;

        static {
            INITIALIZING.countDown();
            try {
                MAY_FINISH.await();
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }
    }

    static void whileAnotherThreadInitializes() throws Throwable {
        Worker initializer = start(() -> sink = Slow.value);
        INITIALIZING.await();
        Worker waiter = start(() -> {
            progress = 1;
            progress += Slow.value;
        });
        until(() -> progress == 1);
        Thread.sleep(20);
        waiter.suspend();
        MAY_FINISH.countDown();
        initializer.finish();
        Thread.sleep(20);
        equal(1, progress);
        waiter.resume();
        waiter.finish();
        equal(2, progress);
    }

    /** The collections would hang if the thread kept a lock of the VM's. */
    static void whileRepeating(Action step) throws Throwable {
        done = false;
        Worker worker = start(() -> {
            while (!done) {
                step.run();
                progress++;
            }
        });
        for (int round = 0; round < 30; round++) {
            long before = progress;
            until(() -> progress > before);
            worker.suspend();
            long frozen = progress;
            System.gc();
            Thread.sleep(5);
            equal(frozen, progress);
            worker.resume();
        }
        done = true;
        worker.finish();
    }

    static native void holdUpCollection(int[] flag);

    /** The collecting thread holds the collector's mutex all the while, and must not be suspended with it. */
    static void whileCollectionAwaitsCriticalRegion() throws Throwable {
        System.loadLibrary("critical");
        System.gc();
        int[] flag = {0};
        Worker holder = start(() -> holdUpCollection(flag));
        until(() -> flag[0] == 1);
        progress = 0;
        Worker collector = start(() -> {
            System.gc();
            progress++;
        });
        Thread.sleep(20);
        Worker suspender = start(() -> {
            collector.suspend();
            sink = progress;
        });
        Thread.sleep(20);
        flag[0] = 2;
        holder.finish();
        suspender.finish();
        System.gc();
        equal(sink, (Object) progress);
        collector.resume();
        collector.finish();
    }

    public static void main(String[] args) throws Throwable {
        whileAnotherThreadInitializes();
        BigInteger large = BigInteger.ONE.shiftLeft(200_000).subtract(BigInteger.TEN);
        whileRepeating(() -> sink = large.sqrt());
        whileRepeating(() -> sink = new byte[500_000]);
        whileRepeating(System::gc);
        whileCollectionAwaitsCriticalRegion();
    }
}
