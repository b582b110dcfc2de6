import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** Four threads share the rows of a picture of the Mandelbrot set, and keep each row as a list of runs. */
public final class Demo {
    record Run(int depth, int length, Run next) {}

    static final int THREADS = 4, SIZE = 1200, FRAMES = 6, MAX_DEPTH = 120;

    static int escapeDepth(double real, double imaginary) {
        double x = 0, y = 0;
        int depth = 0;
        for (; depth < MAX_DEPTH && x * x + y * y < 4; depth++) {
            double next = x * x - y * y + real;
            y = 2 * x * y + imaginary;
            x = next;
        }
        return depth;
    }

    static Run renderRow(int row) {
        Run runs = new Run(0, 0, null);
        for (int column = 0; column < SIZE; column++) {
            int depth = escapeDepth(3.0 * column / SIZE - 2, 3.0 * row / SIZE - 1.5);
            runs = depth == runs.depth ? new Run(depth, runs.length + 1, runs.next) : new Run(depth, 1, runs);
        }
        return runs;
    }

    public static void main(String[] args) throws InterruptedException {
        Run[] picture = new Run[SIZE];
        AtomicInteger rowsTaken = new AtomicInteger();
        AtomicLong checksum = new AtomicLong();
        Thread[] threads = new Thread[THREADS];
        long start = System.nanoTime();
        for (int i = 0; i < THREADS; i++) {
            threads[i] = new Thread(() -> {
                for (int row; (row = rowsTaken.getAndIncrement()) < SIZE * FRAMES; ) {
                    for (Run run = picture[row % SIZE] = renderRow(row % SIZE); run != null; run = run.next) {
                        checksum.addAndGet((long) run.depth * run.length);
                    }
                }
            });
            threads[i].start();
        }
        for (Thread thread : threads) {
            thread.join();
        }
        System.out.printf("%s, %s: %d threads, checksum %d, %d ms%n", System.getProperty("java.vm.name"),
                System.getProperty("java.vm.info"), THREADS, checksum.get(), (System.nanoTime() - start) / 1_000_000);
    }
}
