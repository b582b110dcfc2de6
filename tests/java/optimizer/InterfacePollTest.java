// modes: hot jit
// options: -XX:CompileCommand=dontinline,optimizer.InterfacePollTest*::*
package optimizer;

import harness.Threads;

/** A loop stops for a collection even if its only call reaches, through an interface, a method of the VM's own. */
public final class InterfacePollTest {
    private static final int ROUNDS = 1000;
    private static volatile boolean stopped;
    private static volatile int turns;

    interface Hashed {
        int hashCode();
    }

    record First(int value) implements Hashed {}

    record Second(int value) implements Hashed {}

    static final class Inheriting implements Hashed {}

    private static void spin(Hashed hashed, int end) {
        for (int turn = 0; turn != end && !stopped; turn += 2) {
            hashed.hashCode();
            turns = turn;
        }
    }

    public static void main(String[] args) throws Throwable {
        for (int round = 0; round < ROUNDS; round++) spin(round % 2 == 0 ? new First(0) : new Second(0), 2);
        Threads.Worker spinner = Threads.start(() -> spin(new Inheriting(), -1));
        Threads.until(() -> turns != 0);
        System.gc();
        stopped = true;
        spinner.finish();
    }
}
