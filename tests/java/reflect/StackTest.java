// modes: int jit stress
package reflect;

import static harness.Check.check;
import static harness.Check.equal;
import static harness.Check.thrown;

import java.lang.invoke.MethodHandles;
import java.security.AccessControlContext;
import java.security.AccessControlException;
import java.security.AccessController;
import java.security.Permissions;
import java.security.PrivilegedAction;
import java.security.ProtectionDomain;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Stack traces, StackWalker, callers and access-control contexts. */
@SuppressWarnings("removal")
public class StackTest {
    static class Own extends RuntimeException {
        private static final long serialVersionUID = 1;

        @Override
        public Throwable fillInStackTrace() {
            return super.fillInStackTrace();
        }
    }

    static <T> T below(int depth, Supplier<T> action) {
        return depth == 0 ? action.get() : below(depth - 1, action);
    }

    static Class<?> caller() {
        return StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE).getCallerClass();
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 100; i++) {
            traces();
            walker();
            contexts();
        }
        equal(1024, below(2000, Own::new).getStackTrace().length);
        equal(StackTest.class, StackTest.class.getDeclaredMethod("caller").invoke(null));
        equal(StackTest.class, ((MethodHandles.Lookup) MethodHandles.class.getMethod("lookup").invoke(null)).lookupClass());
        otherThread();
    }

    static void traces() {
        StackTraceElement[] trace = below(1, Own::new).getStackTrace();
        equal(List.of("below", "below", "traces", "main"), Stream.of(trace).map(e -> e.getMethodName()).toList());
        equal("StackTest.java", trace[0].getFileName());
        equal(new Own().getStackTrace()[0].getLineNumber() - 3, trace[2].getLineNumber());
        Throwable failure = thrown(NullPointerException.class, () -> System.arraycopy(null, 0, null, 0, 0));
        equal("java.base/java.lang.System.arraycopy(Native Method)", failure.getStackTrace()[0].toString());
    }

    static void walker() {
        StackWalker walker = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);
        List<StackWalker.StackFrame> frames = below(70, () -> walker.walk(Stream::toList));
        equal(74, frames.size());
        equal("main", frames.get(73).getMethodName());
        equal("(ILjava/util/function/Supplier;)Ljava/lang/Object;", frames.get(1).getDescriptor());
        equal(void.class, frames.get(72).getMethodType().returnType());
        check(frames.get(72).getLineNumber() > frames.get(1).getLineNumber(), "line numbers");
        StackWalker all = StackWalker.getInstance(StackWalker.Option.SHOW_HIDDEN_FRAMES);
        equal(5, (long) below(0, () -> all.walk(Stream::count)));
    }

    static void contexts() {
        var permission = new java.util.PropertyPermission("java.version", "read");
        var nothing = new AccessControlContext(new ProtectionDomain[] {new ProtectionDomain(null, new Permissions())});
        PrivilegedAction<Object> checked = () -> {
            AccessController.checkPermission(permission);
            return null;
        };
        AccessController.doPrivileged(checked);
        thrown(AccessControlException.class, () -> AccessController.doPrivileged(checked, nothing));
        AccessController.doPrivileged((PrivilegedAction<Object>) () -> AccessController.doPrivileged(checked), nothing);
        thrown(AccessControlException.class, () -> AccessController.checkPermission(new RuntimePermission("any")));
    }

    static void otherThread() throws InterruptedException {
        CountDownLatch release = new CountDownLatch(1);
        Thread thread = new Thread(() -> below(3, () -> {
            try {
                release.await();
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
            return null;
        }));
        thread.start();
        while (thread.getState() != Thread.State.WAITING) {
            Thread.sleep(1);
        }
        equal(4, Stream.of(thread.getStackTrace()).filter(e -> e.getMethodName().equals("below")).count());
        release.countDown();
        thread.join();
        equal(0, thread.getStackTrace().length);
    }
}
