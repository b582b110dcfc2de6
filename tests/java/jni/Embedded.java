package jni;

/** What invocation_main.c calls. */
public class Embedded {
    static void report() {
        Thread thread = Thread.currentThread();
        System.out.println(thread.getName() + " in " + thread.getThreadGroup().getName() + ", daemon " + thread.isDaemon());
    }

    static void fail() {
        throw new IllegalStateException("left pending");
    }

    static void recurse() {
        recurse();
    }

    static void outliveMain() {
        Thread main = Thread.currentThread();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook ran")));
        new Thread(() -> {
            try {
                main.join();
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
            System.out.println("last thread ended");
        }).start();
    }
}
