package faults;

import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Usage: Busy [FILE]. Makes two methods hot in turn, with threads and collections, and prints a sum. Between the two it
 * waits for FILE to exist. It also writes the sum to the file "sum", for when there is no standard output.
 */
public final class Busy {
    private static long first(long value) {
        return value * 31 + new long[] {value}.clone()[0];
    }

    private static long second(long value) {
        return value ^ value >>> 7;
    }

    public static void main(String[] args) throws Exception {
        long[] sum = {1};
        Thread thread = new Thread(() -> {
            for (int turn = 0; turn < 400_000; turn++) {
                sum[0] = first(sum[0]) + turn;
            }
        });
        thread.start();
        thread.join();
        System.out.println("half way, with enough text to pass for the header of a message");
        while (args.length > 0 && !Files.exists(Path.of(args[0]))) {
            Thread.sleep(5);
        }
        for (int turn = 0; turn < 400_000; turn++) {
            sum[0] = second(sum[0]) + turn;
        }
        System.gc();
        System.out.println(sum[0]);
        Files.writeString(Path.of("sum"), Long.toString(sum[0]));
    }
}
