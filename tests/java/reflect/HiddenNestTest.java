package reflect;

import static harness.Check.check;
import static harness.Check.equal;

import harness.ClassFiles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodHandles;
import java.lang.ref.WeakReference;

/** A hidden class that hosts a nest lives as long as any member, and no longer. */
public class HiddenNestTest {
    static class Empty {}

    static Class<?> member;

    static WeakReference<Class<?>> defineNest() throws Exception {
        byte[] bytes = ClassFiles.of(Empty.class);
        Lookup host = MethodHandles.lookup().defineHiddenClass(bytes, false);
        member = host.defineHiddenClass(bytes, false, Lookup.ClassOption.NESTMATE).lookupClass();
        return new WeakReference<>(host.lookupClass());
    }

    public static void main(String[] args) throws Exception {
        WeakReference<Class<?>> host = defineNest();
        System.gc();
        check(host.get() != null, "the host was unloaded before its member");
        equal(host.get(), member.getNestHost());
        member = null;
        System.gc();
        equal(null, host.get());
    }
}
