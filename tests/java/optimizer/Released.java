package optimizer;

import java.util.concurrent.atomic.AtomicReference;

/** Publishes, by a release store, an object that is too large to be initialised by words. */
public final class Released {
    private static final AtomicReference<Large> LATEST = new AtomicReference<>();

    private static final class Large {
        long a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r;
    }

    private static void publish(long value) {
        Large large = new Large();
        large.r = value;
        large.a = value + 1;
        if (value % 4 == 3) LATEST.setRelease(large);
    }

    public static void main(String[] args) {
        for (int i = 0; i < 5000; i++) publish(i);
        System.out.println(LATEST.get().a);
    }
}
