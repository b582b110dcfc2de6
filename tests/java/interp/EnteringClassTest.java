// modes: hot jit
// options: -XX:CompileCommand=dontinline,interp.EnteringClassTest::outside*
// options: -Djava.lang.invoke.MethodHandle.CUSTOMIZE_THRESHOLD=-1
package interp;

import static harness.Check.equal;

import harness.ClassFiles;
import harness.Threads;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/** A class is not unloaded while its static method is being entered, although nothing else refers to it. */
public final class EnteringClassTest {
    private static final int COMPILE_THRESHOLD = 200;
    private static MethodHandle subject;
    private static volatile boolean finished;

    static final class Leaf {
        static int next(int value) { return value + 1; }
    }

    private static MethodHandle outsideTake(boolean isLast) {
        MethodHandle handle = subject;
        if (isLast) subject = null;
        return handle;
    }

    private static int outsideCall(int value, boolean isLast) throws Throwable {
        return (int) outsideTake(isLast).invokeExact(value);
    }

    private static void makeSubject() throws ReflectiveOperationException {
        MethodHandles.Lookup lookup = MethodHandles.lookup().defineHiddenClass(ClassFiles.of(Leaf.class), true);
        subject = lookup.findStatic(lookup.lookupClass(), "next", MethodType.methodType(int.class, int.class));
    }

    private static void callNewClass(int times) throws Throwable {
        makeSubject();
        for (int call = 1; call <= times; call++) equal(call + 1, outsideCall(call, call == times));
    }

    public static void main(String[] args) throws Throwable {
        for (int round = 0; round < 50; round++) callNewClass(COMPILE_THRESHOLD / 2);
        Threads.Worker collector = Threads.start(() -> {
            while (!finished) {
                System.gc();
                Thread.sleep(1);
            }
        });
        // One of these last calls waits for the compiler, before its method has a frame.
        for (int times = COMPILE_THRESHOLD - 2; times <= COMPILE_THRESHOLD + 2; times++) callNewClass(times);
        finished = true;
        collector.finish();
    }
}
