// modes: int jit
package thread;

import static harness.Check.*;
import static harness.Threads.*;

import java.util.List;
import java.util.concurrent.locks.LockSupport;

public class ParkTest {
    static volatile int turn;
    static volatile Thread[] players = new Thread[2];

    static void permitsDoNotAddUp() throws Throwable {
        Worker worker = start(() -> {
            LockSupport.unpark(Thread.currentThread());
            LockSupport.unpark(Thread.currentThread());
            LockSupport.park();
            LockSupport.park();
        }).await(Thread.State.WAITING);
        LockSupport.unpark(worker);
        worker.finish();
        LockSupport.unpark(worker);
        LockSupport.unpark(new Thread());
    }

    static void noWakeUpIsLost() throws Throwable {
        parallel(2, id -> {
            players[id] = Thread.currentThread();
            until(() -> players[1 - id] != null);
            for (int i = id; i < 4000; i += 2) {
                while (turn != i) {
                    LockSupport.park();
                }
                turn = i + 1;
                LockSupport.unpark(players[1 - id]);
            }
        });
        equal(4000, turn);
    }

    static void hugeTimeoutsDoNotWrap() throws Throwable {
        for (Action wait : List.<Action>of(() -> LockSupport.parkNanos(Long.MAX_VALUE),
                                           () -> LockSupport.parkUntil(Long.MAX_VALUE))) {
            Worker worker = start(() -> {
                wait.run();
                check(Thread.interrupted(), "only the interrupt ends it");
            }).await(Thread.State.TIMED_WAITING);
            worker.interrupt();
            worker.finish();
        }
        Worker sleeper = start(() -> Thread.sleep(Long.MAX_VALUE)).await(Thread.State.TIMED_WAITING);
        LockSupport.unpark(sleeper);
        sleeper.interrupt();
        equal("sleep interrupted", thrown(InterruptedException.class, sleeper::finish).getMessage());
    }

    static void sleepsAreNeverShort() throws Throwable {
        // An interrupt that was cleared must leave nothing behind that ends a sleep.
        Thread.currentThread().interrupt();
        Thread.interrupted();
        long start = System.nanoTime();
        Thread.sleep(20);
        check(System.nanoTime() - start >= 20_000_000, "slept in full");
        thrown(IllegalArgumentException.class, () -> Thread.sleep(-1));
        LockSupport.parkUntil(0);
        LockSupport.parkUntil(-1);
        LockSupport.parkUntil(System.currentTimeMillis() + 2);
        LockSupport.parkNanos(1);
    }

    public static void main(String[] args) throws Throwable {
        permitsDoNotAddUp();
        noWakeUpIsLost();
        hugeTimeoutsDoNotWrap();
        sleepsAreNeverShort();
    }
}
