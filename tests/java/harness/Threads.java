package harness;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;

/** Threads whose failures reach the test. */
public final class Threads {
    public interface Task {
        void run(int index) throws Throwable;
    }

    public static final class Worker extends Thread {
        private final Check.Action action;
        private final AtomicReference<Throwable> failure = new AtomicReference<>();

        private Worker(Check.Action action, long stackBytes) {
            super(null, null, "worker", stackBytes);
            this.action = action;
            setDaemon(true);
        }

        @Override
        public void run() {
            try {
                action.run();
            } catch (Throwable t) {
                failure.set(t);
            }
        }

        /** Waits for the end, and throws whatever the action threw. */
        public void finish() throws Throwable {
            join();
            if (failure.get() != null) {
                throw failure.get();
            }
        }

        public Worker await(State state) throws InterruptedException {
            until(() -> getState() == state);
            return this;
        }
    }

    public static Worker start(Check.Action action) {
        return start(0, action);
    }

    public static Worker start(long stackBytes, Check.Action action) {
        Worker worker = new Worker(action, stackBytes);
        worker.start();
        return worker;
    }

    public static void parallel(int count, Task task) throws Throwable {
        List<Worker> workers = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            int index = i;
            workers.add(start(() -> task.run(index)));
        }
        for (Worker worker : workers) {
            worker.finish();
        }
    }

    /** A condition that never holds is left to the test runner's time limit. */
    public static void until(BooleanSupplier condition) throws InterruptedException {
        while (!condition.getAsBoolean()) {
            Thread.sleep(1);
        }
    }
}
