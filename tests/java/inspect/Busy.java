package inspect;

import java.nio.ByteBuffer;

/** Computes in a thread whose name would be markup, if a page let it. */
public class Busy {
    static volatile Object kept;

    static int churn(int seed) {
        for (int i = 0; i < 1000; i++) {
            seed = seed * 31 + i;
        }
        kept = new int[100];
        return seed;
    }

    public static void main(String[] args) throws InterruptedException {
        ByteBuffer direct = ByteBuffer.allocateDirect(3 << 20);
        Thread thread = new Thread(() -> {
            for (int i = 0; i < 300_000; i++) {
                direct.putInt(0, churn(i));
            }
        }, args[0]);
        thread.start();
        thread.join();
    }
}
