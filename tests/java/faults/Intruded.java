package faults;

import static harness.Check.*;

import harness.Threads;

/** What a native library may change behind the VM's back. */
public final class Intruded {
    private static double smallest = Double.MIN_VALUE;

    private static int recurse(int depth) {
        return recurse(depth + 1) + 1;
    }

    public static void main(String[] args) throws Throwable {
        System.loadLibrary("fast_math");
        equal(2, Double.doubleToLongBits(smallest * 2));
        Threads.start(() -> {
            for (int turn = 0; turn < 3; turn++) {
                thrown(StackOverflowError.class, () -> recurse(0));
            }
        }).finish();
    }
}
