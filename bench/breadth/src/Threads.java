import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;

final class Threads {
    private static List<Thread> start(int count, CountDownLatch release) {
        return start(count, () -> Probe.atDepth(20, () -> {
            release.await();
            return null;
        }));
    }

    private static List<Thread> start(int count, Probe.Operation work) {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            threads.add(new Thread(() -> {
                try {
                    work.run();
                } catch (Throwable e) {
                    throw new AssertionError(e);
                }
            }));
            threads.get(i).start();
        }
        return threads;
    }

    private static int finish(List<Thread> threads, CountDownLatch release) throws InterruptedException {
        release.countDown();
        for (Thread thread : threads) thread.join();
        return threads.size();
    }

    private static void watch(int count) throws Throwable {
        ThreadMXBean bean = ManagementFactory.getThreadMXBean();
        CountDownLatch release = new CountDownLatch(1);
        List<Thread> threads = start(count, release);
        Thread first = threads.get(0);
        Probe.time("other-stack-" + count, () -> first.getStackTrace() != null);
        Probe.time("all-stacks-" + count, () -> Thread.getAllStackTraces().size() > count);
        Probe.time("thread-info-" + count, () -> bean.getThreadInfo(first.getId()).getThreadId() == first.getId());
        Probe.time("cpu-time-" + count, () -> bean.getThreadCpuTime(first.getId()) >= 0);
        Probe.time("dump-" + count, () -> bean.dumpAllThreads(false, false).length > count);
        Probe.time("dump-with-locks-" + count, () -> bean.dumpAllThreads(true, true).length > count);
        Probe.time("find-deadlocks-" + count, bean::findDeadlockedThreads);
        Probe.time("jstack-" + count, () -> Beans.command("threadPrint").contains(first.getName()));
        finish(threads, release);
    }

    private static Object holding(int count, Probe.Operation operation) throws Throwable {
        synchronized (Probe.sink = new Object()) {
            return count == 0 ? operation.run() : holding(count - 1, operation);
        }
    }

    /** Each thread holds monitors of its own, and is blocked on one that they share. */
    private static void watchBlocked(int count) throws Throwable {
        ThreadMXBean bean = ManagementFactory.getThreadMXBean();
        CountDownLatch open = new CountDownLatch(0);
        List<Thread> threads;
        synchronized (open) {
            threads = start(count, () -> holding(20, () -> {
                synchronized (open) {
                    return null;
                }
            }));
            for (Thread thread : threads)
                while (thread.getState() != Thread.State.BLOCKED) Thread.sleep(1);
            Probe.time("dump-blocked-" + count, () -> bean.dumpAllThreads(true, false).length > count);
            Probe.time("info-blocked-" + count, () -> bean.getThreadInfo(threads.get(0).getId()).getLockOwnerName());
            Probe.time("deadlocks-blocked-" + count, bean::findMonitorDeadlockedThreads);
            Probe.time("jstack-blocked-" + count, () -> Beans.command("threadPrint").contains("waiting to lock"));
        }
        finish(threads, open);
    }

    private static void askAboutLocks(int count) throws Throwable {
        Object held = new Object(), free = new Object();
        synchronized (held) {
            holding(count, () -> {
                Probe.time("holds-lock-" + count, () -> Thread.holdsLock(held) && !Thread.holdsLock(free));
                Probe.time("lock-again-" + count, () -> {
                    synchronized (held) {
                        held.notify();
                        return count;
                    }
                });
                return null;
            });
        }
    }

    public static void main(String[] args) throws Throwable {
        ExecutorService pool = Executors.newSingleThreadExecutor();
        Callable<Integer> task = () -> 1;
        Probe.time("hand-off", () -> pool.submit(task).get());
        pool.shutdown();
        Probe.time("interrupt", () -> {
            Thread.currentThread().interrupt();
            return Thread.interrupted();
        });
        Probe.time("park-with-permit", () -> {
            LockSupport.unpark(Thread.currentThread());
            LockSupport.park();
            return Thread.currentThread().isAlive();
        });
        askAboutLocks(1);
        askAboutLocks(1000);
        for (int count : new int[] {1, 200}) {
            Probe.time("start-and-join-" + count, count, () -> {
                CountDownLatch release = new CountDownLatch(1);
                return finish(start(count, release), release);
            });
            watch(count);
            watchBlocked(count);
        }
    }
}
