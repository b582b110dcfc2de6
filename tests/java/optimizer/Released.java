package optimizer;

import java.lang.invoke.VarHandle;
import java.util.concurrent.atomic.AtomicReference;

/** Publishes, with release order, an object that is too large to be initialised by words. */
public final class Released {
    private static final AtomicReference<Large> LATEST = new AtomicReference<>();
    private static Large plain;

    private static final class Large {
        long a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r;
    }

    private static void publish(long value) {
        Large large = new Large();
        large.r = value;
        large.a = value + 1;
        if (value % 4 == 3) LATEST.setRelease(large);
    }

    private static void publishAfterLoop(int rounds) {
        Large large = new Large();
        for (int i = 0; i < rounds; i++) {
            large.a += i;
            VarHandle.releaseFence();
        }
        plain = large;
    }

    public static void main(String[] args) {
        for (int i = 0; i < 5000; i++) publish(i);
        System.out.println(LATEST.get().a);
        for (int i = 0; i < 5000; i++) publishAfterLoop(i % 5);
        System.out.println(plain.a);
    }
}
