// modes: int jit stress
// options: -Xmx32m
package thread;

import static harness.Check.*;
import static harness.Threads.*;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

public class MonitorTest {
    static volatile Object sink;

    static final class Counter {
        int value;
    }

    /** Young monitors move while threads sleep on them, and are hashed while they are held. */
    static void exclusionAcrossCollections() throws Throwable {
        Counter[] counters = {new Counter(), new Counter(), new Counter()};
        parallel(6, id -> {
            for (int i = 0; i < 6000; i++) {
                Counter counter = counters[i % counters.length];
                synchronized (counter) {
                    int seen = counter.value;
                    sink = new byte[2000];
                    if (i % 500 == 0) {
                        Thread.yield();
                    }
                    counter.value = seen + 1;
                }
                System.identityHashCode(counters[(i + 1) % counters.length]);
            }
        });
        for (Counter counter : counters) {
            equal(12_000, counter.value);
        }
    }

    static void waitReleasesEveryLevelOfOnlyItsMonitor() throws Throwable {
        Object lock = new Object(), between = new Object();
        Worker waiter = start(() -> {
            synchronized (lock) {
                synchronized (between) {
                    synchronized (lock) {
                        lock.wait();
                    }
                    check(Thread.holdsLock(lock), "the outer level is held again");
                }
            }
            check(!Thread.holdsLock(lock), "released");
        }).await(Thread.State.WAITING);
        Worker blocked = start(() -> {
            synchronized (between) {
                sink = between;
            }
        }).await(Thread.State.BLOCKED);
        synchronized (lock) {
            lock.notify();
            equal(Thread.State.BLOCKED, waiter.getState());
        }
        waiter.finish();
        blocked.finish();
    }

    static void notifyWakesOneOfItsOwn() throws Throwable {
        // More monitors than the table has buckets.
        Object[] locks = new Object[300];
        List<Worker> waiters = new ArrayList<>();
        for (int i = 0; i < locks.length + 1; i++) {
            Object lock = i < locks.length ? locks[i] = new Object() : locks[0];
            waiters.add(start(() -> {
                synchronized (lock) {
                    lock.wait();
                }
            }));
            while (waiters.get(i).getState() != Thread.State.WAITING) {
                Thread.yield();
            }
        }
        System.gc();
        for (int i = locks.length - 1; i >= 0; i--) {
            equal(Thread.State.WAITING, waiters.get(i).getState());
            synchronized (locks[i]) {
                locks[i].notify();
            }
            waiters.get(i).finish();
        }
        Worker second = waiters.get(locks.length);
        equal(Thread.State.WAITING, second.getState());
        second.interrupt();
        thrown(InterruptedException.class, second::finish);
    }

    static void turnsWithTimeoutsRacingNotifications() throws Throwable {
        Counter turn = new Counter();
        parallel(4, id -> {
            for (int i = 0; i < 500; i++) {
                synchronized (turn) {
                    while (turn.value % 4 != id) {
                        turn.wait(id % 2);
                    }
                    turn.value++;
                    turn.notifyAll();
                }
            }
        });
        equal(2000, turn.value);
    }

    static void interruptDoesNotSwallowANotification() throws Throwable {
        Object lock = new Object();
        Worker waiter = start(() -> {
            synchronized (lock) {
                lock.wait();
                check(Thread.interrupted(), "the interrupt is still pending");
            }
        }).await(Thread.State.WAITING);
        synchronized (lock) {
            lock.notify();
            waiter.interrupt();
        }
        waiter.finish();
    }

    static void misuse() {
        Object lock = new Object();
        equal("current thread is not owner", thrown(IllegalMonitorStateException.class, lock::wait).getMessage());
        thrown(IllegalMonitorStateException.class, lock::notify);
        thrown(IllegalMonitorStateException.class, lock::notifyAll);
        thrown(NullPointerException.class, () -> Thread.holdsLock(null));
        synchronized (lock) {
            thrown(IllegalArgumentException.class, () -> lock.wait(-1));
            Thread.currentThread().interrupt();
            thrown(InterruptedException.class, () -> lock.wait(Long.MAX_VALUE));
            check(!Thread.interrupted(), "the flag is cleared");
        }
    }

    /** Wherever a monitor is among those held, and whether they are odd or even in number. */
    static void everyHeldMonitorIsFound(Object[] locks, int held) {
        for (int i = 0; i < locks.length; i++) {
            equal(i < held, Thread.holdsLock(locks[i]));
            synchronized (locks[i]) {
                locks[i].notify();
            }
        }
        if (held == locks.length) return;
        synchronized (locks[held]) {
            everyHeldMonitorIsFound(locks, held + 1);
        }
    }

    public static void main(String[] args) throws Throwable {
        exclusionAcrossCollections();
        waitReleasesEveryLevelOfOnlyItsMonitor();
        notifyWakesOneOfItsOwn();
        turnsWithTimeoutsRacingNotifications();
        interruptDoesNotSwallowANotification();
        everyHeldMonitorIsFound(Stream.generate(Object::new).limit(7).toArray(), 0);
        misuse();
    }
}
