// options: -Xmx1g -Xint
package gc;

import static gc.Pressure.MB;
import static harness.Check.check;
import static harness.Check.thrown;

import harness.Check.Action;
import harness.ClassFiles;
import harness.Resident;
import harness.Threads;
import java.lang.invoke.MethodHandles;
import java.util.Arrays;

/** Resident memory follows what is live. */
public class FootprintTest {
    public static class Guest {
        static final int[] TABLE = new int[20];

        @Override
        public String toString() {
            return "guest".concat(Integer.toString(TABLE.length));
        }
    }

    static long residentAfter(int rounds, Action action) throws Throwable {
        for (int round = 0; round < rounds; round++) {
            action.run();
        }
        System.gc();
        return Resident.bytes();
    }

    static void staysFlat(String what, int rounds, Action action) throws Throwable {
        long early = residentAfter(rounds / 4, action), late = residentAfter(rounds, action);
        System.out.println(what + ": " + early / 1024 + "K, then " + late / 1024 + "K");
        check(late < early + 12 * MB, what + " leave nothing behind");
    }

    static void theHeapGivesMemoryBack() throws Throwable {
        long before = Resident.bytes();
        Pressure.sink = new byte[300 * MB];
        check(Resident.bytes() < before + 20 * MB, "an untouched array is not resident");
        Arrays.fill((byte[]) Pressure.sink, 0, MB, (byte) 1);
        for (int at = MB; at < 300 * MB; at += MB) {
            System.arraycopy(Pressure.sink, 0, Pressure.sink, at, MB);
        }
        check(Resident.bytes() > before + 250 * MB, "a filled one is");
        Pressure.sink = null;
        System.gc();
        check(Resident.bytes() < before + 20 * MB, "a dead one is returned");
    }

    public static void main(String[] args) throws Throwable {
        int rounds = Integer.getInteger("rounds", 20_000);
        byte[] guest = ClassFiles.of(Guest.class);
        theHeapGivesMemoryBack();
        staysFlat("loaders", rounds, () -> ClassFiles.isolate(guest).getConstructor().newInstance().toString());
        staysFlat("hidden classes", rounds, () -> MethodHandles.lookup().defineHiddenClass(guest, true));
        byte[] cut = Arrays.copyOf(guest, guest.length - 1);
        staysFlat("duplicate definitions", rounds,
                () -> thrown(LinkageError.class, () -> MethodHandles.lookup().defineClass(guest)));
        staysFlat("damaged definitions", rounds,
                () -> thrown(ClassFormatError.class, () -> MethodHandles.lookup().defineClass(cut)));
        staysFlat("threads", rounds, () -> Threads.parallel(1, id -> Pressure.sink = new byte[100]));
    }
}
