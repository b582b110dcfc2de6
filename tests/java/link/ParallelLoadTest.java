// exports: java.base/jdk.internal.org.objectweb.asm
package link;

import static harness.Check.check;
import static harness.Check.equal;
import static harness.Check.thrown;
import static jdk.internal.org.objectweb.asm.Opcodes.ACC_PUBLIC;

import harness.Threads;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicInteger;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Opcodes;

/** Threads that load the same classes through loaders that wait, or lock each name. */
public class ParallelLoadTest {
    static byte[] emptyClass(String name, String parent) {
        ClassWriter writer = new ClassWriter(0);
        writer.visit(Opcodes.V11, ACC_PUBLIC, name, null, parent, null);
        return writer.toByteArray();
    }

    /** Each thread defines its class only once the other holds the lock of the other's name. */
    static class Circle extends ClassLoader {
        static {
            registerAsParallelCapable();
        }

        final CyclicBarrier bothLocked = new CyclicBarrier(2);
        final AtomicInteger requests = new AtomicInteger();

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            try {
                if (requests.incrementAndGet() <= 2) {
                    bothLocked.await();
                }
            } catch (Exception e) {
                throw new ClassNotFoundException(name, e);
            }
            byte[] bytes = emptyClass(name, name.equals("Egg") ? "Hen" : "Egg");
            return defineClass(name, bytes, 0, bytes.length);
        }
    }

    static void circleAcrossThreads() throws Throwable {
        Circle loader = new Circle();
        Threads.parallel(2, index ->
                thrown(ClassCircularityError.class, () -> Class.forName(index == 0 ? "Egg" : "Hen", false, loader)));
    }

    /** Not parallel-capable, and lets go of its own monitor until someone notifies it. */
    static class Sleeper extends ClassLoader {
        int requests;

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            requests++;
            try {
                wait();
            } catch (InterruptedException e) {
                throw new ClassNotFoundException(name, e);
            }
            byte[] bytes = emptyClass(name, LinkageTest.OBJECT);
            return defineClass(name, bytes, 0, bytes.length);
        }
    }

    static void firstThreadFinishesTheLoad() throws Throwable {
        Sleeper loader = new Sleeper();
        Threads.Worker first = Threads.start(() -> Class.forName("Late", false, loader)).await(Thread.State.WAITING);
        Thread.currentThread().interrupt();
        equal("Late", Class.forName("Late", false, loader).getName());
        check(Thread.interrupted(), "the interrupt was lost");
        first.finish();
        equal(1, loader.requests);
    }

    static void loaderThatAsksForTheSameClass() {
        ClassLoader loader = new ClassLoader() {
            @Override
            protected Class<?> findClass(String name) throws ClassNotFoundException {
                return Class.forName(name, false, this);
            }
        };
        equal("p/Self", thrown(ClassCircularityError.class, () -> Class.forName("p.Self", false, loader)).getMessage());
    }

    public static void main(String[] args) throws Throwable {
        circleAcrossThreads();
        firstThreadFinishesTheLoad();
        loaderThatAsksForTheSameClass();
    }
}
