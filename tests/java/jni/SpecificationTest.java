// modes: int jit
package jni;

import static harness.Check.*;
import static harness.Threads.*;

import harness.ClassFiles;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;

/** The corners of the JNI specification that few libraries reach. It passes on HotSpot too. */
public class SpecificationTest {
    static { System.loadLibrary("specification"); }

    static volatile boolean spinning, unloaded;

    static native Class<?> define(String name, ClassLoader loader, byte[] bytes, int length);
    static native Object allocate(Class<?> type);
    static native void watch(Object object);
    static native boolean watchedIsGone();
    static native Throwable spinUntilThrown(boolean onlyChecks);
    static native void throwWhileFlushing(Class<?> type);

    /** The library's JNI_OnUnload looks SpecificationTest up, and sets unloaded. */
    public static class LibraryOwner {
        static { System.loadLibrary("unloading"); }
    }

    static void definitions() {
        byte[] bytes = ClassFiles.named("jni/Embedded");
        ClassLoader loader = new ClassLoader() {};
        thrown(NoClassDefFoundError.class, () -> define("jni/Other", loader, bytes, bytes.length));
        thrown(ClassFormatError.class, () -> define(null, loader, null, 0));
        equal(loader, define(null, loader, bytes, bytes.length).getClassLoader());
        byte[] reserved = ClassFiles.of(Runnable.class);
        thrown(SecurityException.class, () -> define(null, loader, reserved, reserved.length));
    }

    static void collectUntil(BooleanSupplier condition) throws InterruptedException {
        until(() -> {
            System.gc();
            return condition.getAsBoolean();
        });
    }

    static class Revenant {
        static final AtomicInteger finalized = new AtomicInteger();
        static volatile Revenant revived;

        @Override
        @SuppressWarnings("deprecation")
        protected void finalize() {
            revived = this;
            finalized.incrementAndGet();
        }
    }

    static void finalization() throws InterruptedException {
        watch(allocate(Revenant.class));
        collectUntil(SpecificationTest::watchedIsGone);
        equal(0, Revenant.finalized.get());

        watch(new Revenant());
        collectUntil(() -> Revenant.finalized.get() == 1);
        check(!watchedIsGone(), "a weak global reference lasts as long as a phantom one");
        Revenant.revived = null;
        collectUntil(SpecificationTest::watchedIsGone);
    }

    @SuppressWarnings("deprecation")
    static void stopReachesNativeCode(boolean onlyChecks) throws Throwable {
        spinning = false;
        Worker spinner = start(() -> equal(ThreadDeath.class, spinUntilThrown(onlyChecks).getClass()));
        until(() -> spinning);
        spinner.stop();
        spinner.finish();
    }

    static class Halving extends Exception {
        static float least = Float.MIN_NORMAL;
        final float half = least / 2;
    }

    static void unloadHookUsesSystemLoader() throws Exception {
        Class<?> owner = ClassFiles.isolate(ClassFiles.named("jni/SpecificationTest$LibraryOwner"));
        Class.forName(owner.getName(), true, owner.getClassLoader());
        owner = null;
        collectUntil(() -> unloaded);
    }

    public static void main(String[] args) throws Throwable {
        definitions();
        finalization();
        stopReachesNativeCode(true);
        stopReachesNativeCode(false);
        equal(Float.MIN_NORMAL / 2, thrown(Halving.class, () -> throwWhileFlushing(Halving.class)).half);
        unloadHookUsesSystemLoader();
    }
}
