// modes: int jit
// options: -Xmx16m -Xms16m
package thread;

import static harness.Check.*;
import static harness.Threads.*;

import harness.Resident;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicReference;

@SuppressWarnings({"removal", "deprecation"})
public class LifecycleTest {
    static volatile long progress;

    static void statesAndNames() throws Throwable {
        Worker worker = start(() -> {
            equal("worker\n", Files.readString(Path.of("/proc/thread-self/comm")));
            Thread.currentThread().setName("a name of more than fifteen bytes");
            equal("a name of more \n", Files.readString(Path.of("/proc/thread-self/comm")));
            check(Thread.getAllStackTraces().containsKey(Thread.currentThread()), "listed while alive");
        });
        worker.finish();
        equal(Thread.State.TERMINATED, worker.getState());
        check(!worker.isAlive() && worker.getThreadGroup() == null, "ended");
        check(!Thread.getAllStackTraces().containsKey(worker), "no longer listed");
        thrown(IllegalThreadStateException.class, worker::start);
    }

    static void uncaughtExceptionsReachTheHandler() throws Throwable {
        AtomicReference<Throwable> seen = new AtomicReference<>();
        Thread thread = new Thread(() -> { throw new IllegalStateException("lost"); });
        thread.setUncaughtExceptionHandler((t, e) -> seen.set(e));
        thread.start();
        thread.join();
        equal("lost", seen.get().getMessage());
    }

    static void impossibleStacksFailCleanly() {
        for (long size : new long[] {1L << 50, Long.MAX_VALUE}) {
            Thread giant = new Thread(null, null, "giant", size);
            contains(thrown(OutOfMemoryError.class, giant::start).getMessage(), "unable to create native thread");
            equal(Thread.State.NEW, giant.getState());
        }
    }

    static void spin() {
        for (;;) {
            progress++;
        }
    }

    static void suspendResumeAndStop() throws Throwable {
        Object lock = new Object();
        Worker spinner = start(() -> {
            synchronized (lock) {
                spin();
            }
        });
        until(() -> progress > 0);
        spinner.suspend();
        long frozen = progress;
        System.gc();
        Thread.sleep(20);
        equal(frozen, progress);
        spinner.resume();
        until(() -> progress > frozen);
        spinner.stop();
        thrown(ThreadDeath.class, spinner::finish);
        synchronized (lock) {
            progress = 0;
        }

        Worker sleeper = start(() -> Thread.sleep(Long.MAX_VALUE)).await(Thread.State.TIMED_WAITING);
        sleeper.stop();
        thrown(ThreadDeath.class, sleeper::finish);
    }

    static void churn(int threads) throws Throwable {
        for (int i = 0; i < threads; i++) {
            start(i % 3 * 200_000, () -> { }).finish();
        }
        System.gc();
    }

    static void endedThreadsLeaveNothing() throws Throwable {
        churn(1000);
        long before = Resident.bytes();
        churn(3000);
        long growth = Resident.bytes() - before;
        check(growth < 6_000_000, "grew by " + growth + " bytes");
    }

    public static void main(String[] args) throws Throwable {
        statesAndNames();
        uncaughtExceptionsReachTheHandler();
        impossibleStacksFailCleanly();
        suspendResumeAndStop();
        endedThreadsLeaveNothing();
    }
}
