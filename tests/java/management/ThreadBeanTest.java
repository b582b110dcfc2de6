// modes: int jit stress
package management;

import static harness.Check.*;
import static harness.Threads.*;

import harness.FullCollector;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.locks.ReentrantLock;

public class ThreadBeanTest {
    static final com.sun.management.ThreadMXBean BEAN =
        (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    static volatile Object sink;

    synchronized void outer(Object block, Object awaited) throws InterruptedException {
        inner(block, awaited);
    }

    static void inner(Object block, Object awaited) throws InterruptedException {
        synchronized (block) {
            synchronized (awaited) {
                awaited.wait();
            }
        }
    }

    static void locksAndTheirFrames() throws Throwable {
        BEAN.setThreadContentionMonitoringEnabled(true);
        ReentrantLock explicit = new ReentrantLock();
        int[] block = {};
        Worker holder = start(() -> {
            explicit.lock();
            new ThreadBeanTest().outer(block, "awaited");
        }).await(Thread.State.WAITING);
        Worker blocked = start(() -> {
            synchronized (block) {
                sink = block;
            }
        }).await(Thread.State.BLOCKED);

        ThreadInfo[] infos = BEAN.getThreadInfo(new long[] {holder.getId(), blocked.getId(), 1L << 40}, true, true);
        equal("java.lang.String", infos[0].getLockInfo().getClassName());
        equal(List.of("[I inner", "management.ThreadBeanTest outer"),
              Arrays.stream(infos[0].getLockedMonitors())
                  .map(monitor -> monitor.getClassName() + " " + monitor.getLockedStackFrame().getMethodName())
                  .toList());
        equal(1, infos[0].getLockedSynchronizers().length);
        equal(1, infos[0].getWaitedCount());
        equal(holder.getId(), BEAN.getThreadInfo(blocked.getId()).getLockOwnerId());
        equal(holder.getId(), infos[1].getLockOwnerId());
        check(infos[1].getBlockedCount() >= 1, "the block is counted");
        equal(null, infos[2]);
        until(() -> BEAN.getThreadInfo(blocked.getId()).getBlockedTime() > 0);
        equal(1, BEAN.getThreadInfo(holder.getId(), 1).getStackTrace().length);
        equal(null, BEAN.findDeadlockedThreads());

        holder.interrupt();
        blocked.finish();
    }

    static void counts() throws Throwable {
        long started = BEAN.getTotalStartedThreadCount();
        long total = BEAN.getThreadAllocatedBytes(Thread.currentThread().getId());
        sink = new byte[1 << 20];
        check(BEAN.getCurrentThreadAllocatedBytes() - total >= 1 << 20, "allocation is counted");
        Worker worker = start(() -> {
            equal(BEAN.getThreadCount(), BEAN.getAllThreadIds().length);
            check(BEAN.getCurrentThreadCpuTime() > 0 && BEAN.getCurrentThreadUserTime() >= 0, "CPU time");
        });
        worker.finish();
        check(BEAN.getTotalStartedThreadCount() > started, "starts are counted");
        equal(new long[] {-1}, BEAN.getThreadCpuTime(new long[] {worker.getId()}));
        equal(-1, BEAN.getThreadAllocatedBytes(worker.getId()));
        BEAN.resetPeakThreadCount();
        check(BEAN.getPeakThreadCount() >= BEAN.getThreadCount(), "the peak starts again from now");
    }

    /** A thread that only waits for a deadlocked one is not part of the cycle. */
    static void deadlock() throws Throwable {
        Object monitor = new Object();
        ReentrantLock explicit = new ReentrantLock();
        CyclicBarrier bothHold = new CyclicBarrier(2);
        Worker first = start(() -> {
            synchronized (monitor) {
                bothHold.await();
                explicit.lock();
            }
        });
        Worker second = start(() -> {
            explicit.lock();
            bothHold.await();
            synchronized (monitor) {
                sink = monitor;
            }
        });
        until(() -> BEAN.findDeadlockedThreads() != null);
        start(explicit::lock).await(Thread.State.WAITING);
        equal(new long[] {first.getId(), second.getId()}, Arrays.stream(BEAN.findDeadlockedThreads()).sorted().toArray());
        equal(null, BEAN.findMonitorDeadlockedThreads());
    }

    /** Monitoring tools ask again and again. */
    static void synchronizersWithoutFullCollection() {
        var full = FullCollector.bean();
        long before = full.getCollectionCount();
        ReentrantLock[] locks = new ReentrantLock[3];
        for (int held = 0; held < locks.length; held++) {
            (locks[held] = new ReentrantLock()).lock();
            equal(held + 1, BEAN.getThreadInfo(new long[] {Thread.currentThread().getId()}, false, true)[0].getLockedSynchronizers().length);
        }
        for (ReentrantLock lock : locks) lock.unlock();
        check(full.getCollectionCount() == before || Boolean.getBoolean("stress"), "there was a full collection");
    }

    public static void main(String[] args) throws Throwable {
        locksAndTheirFrames();
        synchronizersWithoutFullCollection();
        counts();
        deadlock();
    }
}
