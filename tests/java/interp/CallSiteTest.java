// modes: default int jit
package interp;

import static harness.Check.*;

import java.lang.ref.WeakReference;
import java.lang.reflect.Proxy;
import java.util.concurrent.CountDownLatch;
import java.util.function.IntSupplier;

/** What call sites remember, and when they must not. */
public final class CallSiteTest {
    static class Base {
        int value = 1;

        int get() { return value; }

        void set(int value) { this.value = value; }
    }

    static class Derived extends Base {
        int other = 2;

        @Override int get() { return other; }

        @Override void set(int value) { other = -value; }
    }

    public static void main(String[] args) throws Exception {
        accessorsMeetAnotherClass();
        unloadedReceivers();
        initializerKeepsOthersWaiting();
        localsHoldUntilOverwritten(new Object());
    }

    private static int roundTrip(Base object, int value) {
        object.set(value);
        return object.get();
    }

    private static void accessorsMeetAnotherClass() {
        for (int i = 0; i < 1000; i++) {
            equal(i, roundTrip(new Base(), i));
        }
        for (int i = 0; i < 1000; i++) {
            equal(-i, roundTrip(new Derived(), i));
            equal(i, roundTrip(new Base(), i));
        }
        contains(thrown(NullPointerException.class, () -> roundTrip(null, 0)).getMessage(), "Base.set(int)");
    }

    /** A new class may get the address of one that was unloaded. */
    private static void unloadedReceivers() {
        for (int round = 0; round < 40; round++) {
            int answer = round;
            IntSupplier supplier = (IntSupplier) Proxy.newProxyInstance(
                    new ClassLoader() {}, new Class<?>[] {IntSupplier.class}, (proxy, method, given) -> answer);
            for (int i = 0; i < 50; i++) {
                equal(answer, supplier.getAsInt());
            }
            if (round % 4 == 0) {
                System.gc();
            }
        }
    }

    static final CountDownLatch INITIALIZING = new CountDownLatch(1);
    static Thread reader;

    static int readLate() {
        return Slow.late + Slow.getLate();
    }

    static class Slow {
        static int late;

        static int getLate() { return late; }

        static {
            for (int i = 0; i < 1000; i++) {
                readLate();
            }
            INITIALIZING.countDown();
            try {
                reader.join(200);
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
            late = 21;
        }
    }

    private static void initializerKeepsOthersWaiting() throws InterruptedException {
        int[] seen = {0};
        reader = new Thread(() -> {
            try {
                INITIALIZING.await();
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
            seen[0] = readLate();
        });
        reader.start();
        equal(42, readLate());
        reader.join();
        equal(42, seen[0]);
    }

    private static void localsHoldUntilOverwritten(Object argument) {
        WeakReference<Object> weak = new WeakReference<>(argument);
        System.gc();
        check(weak.get() != null, "a local that is never read again let its object go");
        argument = null;
        System.gc();
        check(weak.get() == null, "the caller kept an argument alive");
    }
}
