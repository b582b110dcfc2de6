// modes: int jit
package gc;

import static harness.Check.equal;

/** A handler's frame has its roots, also where the try block starts late and ends in an instruction of several bytes. */
public class HandlerRootsTest {
    static void fail() {
        throw new IllegalStateException();
    }

    static int recover(int value, boolean collects) {
        int[] cell = {value};
        try {
            fail();
        } catch (IllegalStateException failure) {
            if (collects)
                System.gc();
            return cell[0];
        }
        return -1;
    }

    public static void main(String[] arguments) {
        for (int turn = 0; turn < 1000; turn++)
            equal(turn, recover(turn, turn % 300 == 0));
    }
}
