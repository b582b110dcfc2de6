// modes: hot
package jni;

import harness.Check;

/** A poll must leave the AVX registers' upper halves unused, or all SSE code after it is slow on some processors. */
public final class CleanVectorsTest {
    private static volatile boolean stop;
    private static volatile int turns;

    private static native boolean upperHalvesInUse();

    private static boolean spin() {
        while (!stop) turns++;
        return upperHalvesInUse();
    }

    public static void main(String[] arguments) throws InterruptedException {
        System.loadLibrary("vectors");
        int inUse = 0;
        for (int round = 0; round < 8; round++) {
            stop = false;
            turns = 0;
            Thread collector = new Thread(() -> {
                while (turns < 100_000) Thread.yield();
                System.gc();
                stop = true;
            });
            collector.start();
            inUse += spin() ? 1 : 0;
            collector.join();
        }
        // A processor may also say so after a context switch.
        Check.check(inUse < 4, "the upper halves are in use after a poll");
    }
}
