// modes: int jit stress
package gc;

import static harness.Check.check;

import harness.ClassFiles;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.util.function.Function;

/** A class lives while an instance, an array or a frame needs it, and no longer. */
public class UnloadingTest {
    public static class Guest implements Function<Reference<?>, Boolean> {
        @Override
        public Boolean apply(Reference<?> ownClass) {
            return survives(ownClass);
        }

        static boolean survives(Reference<?> ownClass) {
            System.gc();
            return !ownClass.refersTo(null);
        }
    }

    static Object holder;

    static Reference<Class<?>> hold(boolean byArray) throws ReflectiveOperationException {
        Class<?> guest = ClassFiles.isolate(ClassFiles.of(Guest.class));
        holder = byArray ? Array.newInstance(guest, 0, 0) : guest.getConstructor().newInstance();
        return new WeakReference<>(guest);
    }

    @SuppressWarnings("unchecked")
    static Function<Reference<?>, Boolean> release() {
        Object guest = holder;
        holder = null;
        return (Function<Reference<?>, Boolean>) guest;
    }

    public static void main(String[] args) throws Exception {
        for (boolean byArray : new boolean[] {false, true}) {
            Reference<Class<?>> guest = hold(byArray);
            check(Guest.survives(guest), "an object keeps its class");
            holder = null;
            check(!Guest.survives(guest), "and then it goes");
        }
        Reference<Class<?>> guest = hold(false);
        check(release().apply(guest), "a running method keeps its class");
        check(!Guest.survives(guest), "until it returns");
    }
}
