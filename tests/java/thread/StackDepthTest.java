// modes: default int jit
// options: -Xss512k
package thread;

import static harness.Check.*;
import static harness.Threads.*;

import java.util.concurrent.locks.ReentrantLock;

public class StackDepthTest {
    /** HotSpot's smallest frame that makes a call takes 32 bytes, and it keeps 96 KB of the stack for itself. */
    static final int HOTSPOT_DEPTH = (512 - 96) * 1024 / 32;
    static final ReentrantLock LOCK = new ReentrantLock();
    static int depth, locked;

    static void descend() {
        depth++;
        descend();
    }

    static void lockAndDescend() {
        LOCK.lock();
        locked++;
        lockAndDescend();
    }

    static void reachHotSpotsDepth() {
        for (int round = 0; round < 20; round++) {
            depth = 0;
            thrown(StackOverflowError.class, StackDepthTest::descend);
            check(depth >= HOTSPOT_DEPTH, "only " + depth + " frames in " + Thread.currentThread());
        }
    }

    public static void main(String[] args) throws Throwable {
        reachHotSpotsDepth();
        start(StackDepthTest::reachHotSpotsDepth).finish();
        start(1, () -> thrown(StackOverflowError.class, StackDepthTest::descend)).finish();

        // An overflow never comes in the middle of taking a lock.
        thrown(StackOverflowError.class, StackDepthTest::lockAndDescend);
        equal(locked, LOCK.getHoldCount());
    }
}
