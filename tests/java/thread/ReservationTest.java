// modes: int jit exits stress
// options: -Xmx32m -XX:-TieredCompilation
package thread;

import static harness.Check.*;
import static harness.Threads.*;

import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;

/** Monitors that one thread had to itself meet another. Each case has its own class, since a class meets only once. */
public class ReservationTest {
    /** More than a thread needs to start reserving. */
    private static final int LOCKS = 25_000;

    static class Counter {
        int value;

        synchronized void add() { value++; }
    }

    private static <T extends Counter> T reserved(T counter) {
        for (int i = 0; i < LOCKS; i++) counter.add();
        counter.value = 0;
        return counter;
    }

    private static void blocksOthersUntilOutermostExit(Counter counter, Runnable whileHeld) throws Throwable {
        Worker other;
        synchronized (counter) {
            synchronized (counter) {
                start(whileHeld::run).finish();
                other = start(counter::add).await(Thread.State.BLOCKED);
            }
            check(Thread.holdsLock(counter), "the outer level is still held");
            equal(0, counter.value);
        }
        other.finish();
        equal(1, counter.value);
    }

    static void hashedByAnotherThread() throws Throwable {
        Counter counter = reserved(new Counter() {});
        int[] hash = new int[1];
        blocksOthersUntilOutermostExit(counter, () -> hash[0] = counter.hashCode());
        equal(hash[0], counter.hashCode());
    }

    static void hashesDoNotShowTheReservation() {
        Supplier<Counter> maker = () -> new Counter() {};
        reserved(maker.get());
        Set<Integer> hashes = new HashSet<>();
        for (int i = 0; i < 1000; i++) {
            Counter counter = maker.get();
            counter.add();
            check(!Thread.holdsLock(counter), "a reserved monitor is not held");
            thrown(IllegalMonitorStateException.class, counter::notify);
            int hash;
            if (i % 2 == 0) {
                hash = counter.hashCode();
            } else {
                synchronized (counter) {
                    hash = counter.hashCode();
                }
            }
            counter.add();
            equal(hash, counter.hashCode());
            hashes.add(hash);
        }
        check(hashes.size() > 990, "the hashes differ");
    }

    static void revokingOneKeepsOthersHeld() throws Throwable {
        Counter held = reserved(new Counter() {}), idle = reserved(new Counter() {}), taken = reserved(new Counter() {});
        System.gc();
        blocksOthersUntilOutermostExit(held, taken::add);
        start(idle::add).finish();
        equal(2, idle.value + taken.value);
    }

    static void waitGivesItUp() throws Throwable {
        Counter counter = reserved(new Counter() {});
        synchronized (counter) {
            synchronized (counter) {
                start(() -> {
                    synchronized (counter) {
                        counter.value = 1;
                        counter.notify();
                    }
                });
                while (counter.value == 0) counter.wait();
            }
        }
        start(counter::add).finish();
        equal(2, counter.value);
    }

    /** Compiled code skips so brief a lock, and the interpreter must hold it when it takes over inside. */
    private static int briefly(Counter counter, int[] values, int index) {
        int[] local = {index};
        synchronized (counter) {
            counter.value += values[index];
            return index == 1 && Thread.holdsLock(counter) ? -local[0] : local[0];
        }
    }

    static void leftInsideABriefLock() throws Throwable {
        Counter counter = reserved(new Counter() {});
        int[] values = {1, 10};
        for (int i = 0; i < LOCKS; i++) briefly(counter, values, 0);
        equal(-1, briefly(counter, values, 1));
        thrown(ArrayIndexOutOfBoundsException.class, () -> briefly(counter, values, 2));
        check(!Thread.holdsLock(counter), "released");
        start(() -> equal(-1, briefly(counter, values, 1))).finish();
        equal(LOCKS + 20, counter.value);
    }

    static volatile Object sink;
    static volatile long turn, turns;

    /** Each way of leaving compiled code must first put the skipped monitor on the lock stack. */
    private static void insideSkippedLock(Counter counter, Counter inner, int way) {
        synchronized (counter) {
            counter.value++;
            switch (way) {
                case 1 -> check(Thread.holdsLock(counter), "held at a call");
                case 2 -> System.identityHashCode(counter);
                case 3 -> {
                    for (turn = 0; turn < turns; turn++) {}
                }
                case 4 -> {
                    for (turn = 0; turn < turns; turn++) sink = new int[64];
                }
                case 5 -> {
                    synchronized (inner) {
                        for (turn = 0; turn < turns; turn++) {}
                    }
                }
                default -> {}
            }
            counter.value++;
        }
    }

    static void wantedWhileSkipped(Counter counter, int way) throws Throwable {
        Counter inner = new Counter() {};
        turns = 3;
        for (int i = 0; i < LOCKS; i++) insideSkippedLock(new Counter(), inner, i % 6);
        turn = 0;
        turns = Long.MAX_VALUE;
        Worker owner = start(() -> {
            for (int own = 0; own <= 2; own++) insideSkippedLock(reserved(new Counter()), inner, own);
            insideSkippedLock(reserved(counter), inner, way);
            check(!Thread.holdsLock(counter), "released");
        });
        while (turn == 0) Thread.sleep(1);
        Worker other = start(counter::add).await(Thread.State.BLOCKED);
        equal(1, counter.value);
        turns = 0;
        owner.finish();
        other.finish();
        equal(3, counter.value);
    }

    static void revokedInMidRun(Counter counter, boolean hashes) throws Throwable {
        CountDownLatch isReserved = new CountDownLatch(1);
        parallel(3, id -> {
            if (id == 0) {
                reserved(counter);
                isReserved.countDown();
            }
            isReserved.await();
            if (id == 1 && hashes) counter.hashCode();
            for (int i = 0; i < LOCKS; i++) counter.add();
        });
        equal(3 * LOCKS, counter.value);
    }

    public static void main(String[] args) throws Throwable {
        blocksOthersUntilOutermostExit(reserved(new Counter() {}), () -> {});
        hashedByAnotherThread();
        hashesDoNotShowTheReservation();
        revokingOneKeepsOthersHeld();
        waitGivesItUp();
        leftInsideABriefLock();
        wantedWhileSkipped(new Counter() {}, 3);
        wantedWhileSkipped(new Counter() {}, 4);
        wantedWhileSkipped(new Counter() {}, 5);
        revokedInMidRun(new Counter() {}, false);
        revokedInMidRun(new Counter() {}, true);
    }
}
