package worker;

import harness.ClassFiles;
import java.util.function.IntUnaryOperator;

/**
 * Usage: Unloader INDEX. Loads two classes from the same bytes, and calls the younger. While the caller is being
 * compiled, the class with this index is unloaded.
 */
public class Unloader {
    public static class Twin implements IntUnaryOperator {
        @Override
        public int applyAsInt(int value) {
            return value * 31 + 7;
        }
    }

    static final IntUnaryOperator[] twins = new IntUnaryOperator[2];
    static volatile int calls;

    /* It holds no twin at the call that waits for the compiler. */
    static int call(int value) {
        return twins[1].applyAsInt(value);
    }

    static void loadTwins() throws Exception {
        for (int index = 0; index < twins.length; index++)
            twins[index] = (IntUnaryOperator) ClassFiles.isolate(ClassFiles.of(Twin.class)).getConstructor().newInstance();
    }

    public static void main(String[] arguments) throws Exception {
        loadTwins();
        IntUnaryOperator other = value -> value + 1;
        Thread caller = new Thread(() -> {
            while (calls < 1000)
                call(calls++);
        });
        caller.start();
        for (int seen = 0; seen == 0 || seen != calls; Thread.sleep(1))
            seen = calls;
        twins[Integer.parseInt(arguments[0])] = other;
        System.gc();
        caller.join();
    }
}
