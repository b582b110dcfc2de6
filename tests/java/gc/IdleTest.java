// options: -Xmx400m -XX:IdleCollectionMillis=100
// modes: int
package gc;

import static gc.Pressure.MB;
import static harness.Check.check;
import static harness.Check.equal;

import harness.Resident;
import java.util.Arrays;

/** A program that stops allocating gets its memory returned, once, and each time that it has grown again. */
public class IdleTest {
    static void awaitResidentBelow(long bytes) throws Exception {
        for (int turn = 0; Resident.bytes() >= bytes; turn++) {
            check(turn < 1000, "the idle heap gave its memory back");
            Thread.sleep(30);
        }
    }

    public static void main(String[] args) throws Exception {
        Pressure.collections();
        long before = Resident.bytes();
        for (int burst = 0; burst < 2; burst++) {
            byte[][] blocks = new byte[1000][];
            Arrays.setAll(blocks, i -> new byte[80_000]);
            check(Resident.bytes() > before + 60 * MB, "a burst is resident");
            Arrays.fill(blocks, null);
            awaitResidentBelow(before + 16 * MB);
        }
        long collections = Pressure.collections();
        Thread.sleep(300);
        equal(collections, Pressure.collections());
    }
}
