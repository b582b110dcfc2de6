// options: -Xmx32m -XX:SoftRefLRUPolicyMSPerMB=10000 -XX:ParallelGCThreads=4
// modes: int jit stress
package gc;

import static harness.Check.check;
import static harness.Check.equal;
import static harness.Check.thrown;

import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

public class ReferencesTest {
    static final AtomicInteger FINALIZED = new AtomicInteger();
    static volatile Mortal revived;

    static final class Mortal {
        final int[] data = {42};
        Mortal partner;

        @Override
        @SuppressWarnings("deprecation")
        protected void finalize() {
            revived = this;
            FINALIZED.incrementAndGet();
        }
    }

    static void weakReferentsAreClearedOrUpdated(Runnable collect) throws InterruptedException {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        Object kept = new Object();
        Reference<Object> toKept = new WeakReference<>(kept, queue);
        Reference<Object> toDropped = new WeakReference<>(new Object(), queue);
        collect.run();
        check(toKept.get() == kept, "a live referent is kept");
        check(queue.remove() == toDropped && toDropped.get() == null, "a dead one is cleared and queued");
        Reference.reachabilityFence(kept);
    }

    /** Enough for several GC threads to share them. */
    static void eachOfManyIsQueuedOnce(Runnable collect) throws InterruptedException {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        Object[] referents = new Object[Boolean.getBoolean("stress") ? 3000 : 60_000];
        List<Reference<Object>> references = new ArrayList<>();
        for (int i = 0; i < referents.length; i++) {
            referents[i] = new Object();
            references.add(
                    i % 2 == 0 ? new WeakReference<>(referents[i], queue) : new PhantomReference<>(referents[i], queue));
        }
        for (int i = 0; i < referents.length; i += 3) {
            referents[i] = null;
        }
        collect.run();
        System.gc();
        for (int i = 0; i < referents.length; i++) {
            check(references.get(i).refersTo(referents[i]), "cleared if dead, and updated if not");
            check(referents[i] != null || queue.remove().refersTo(null), "only the cleared are queued");
        }
        check(queue.poll() == null, "none is queued twice");
    }

    static void aRevivedObjectIsFinalizedOnce() throws InterruptedException {
        Mortal mortal = new Mortal();
        mortal.partner = new Mortal();
        mortal.partner.partner = mortal;
        Reference<Mortal> weak = new WeakReference<>(mortal), phantom = new PhantomReference<>(mortal, null);
        mortal = null;
        Pressure.collectYoung();
        Pressure.collectUntil(() -> FINALIZED.get() == 2);
        Pressure.collectYoung();
        equal(42, revived.partner.data[0]);
        check(weak.refersTo(null) && !phantom.refersTo(null), "weak goes before finalizing, phantom after");
        revived = null;
        Pressure.collectUntil(() -> phantom.refersTo(null));
        equal(2, FINALIZED.get());
    }

    static void hotConstructorsStillRegister() throws InterruptedException {
        int before = FINALIZED.get();
        for (int i = 0; i < 5000; i++) {
            new Mortal();
        }
        Pressure.collectUntil(() -> FINALIZED.get() == before + 5000);
    }

    static void softReferentsLastUntilMemoryIsShort() {
        Reference<byte[]> soft = new SoftReference<>(new byte[20 * Pressure.MB]);
        Pressure.collectYoung();
        System.gc();
        check(!soft.refersTo(null), "kept while there is room");
        Pressure.sink = new byte[20 * Pressure.MB];
        check(soft.refersTo(null), "cleared to make room");
        thrown(OutOfMemoryError.class, () -> Pressure.sink = new byte[20 * Pressure.MB]);
        Pressure.sink = null;
    }

    public static void main(String[] args) throws Exception {
        Reference<Object> early = new SoftReference<>(new Object());
        weakReferentsAreClearedOrUpdated(Pressure::collectYoung);
        weakReferentsAreClearedOrUpdated(System::gc);
        check(!early.refersTo(null), "a soft reference made before the first collection is not taken for an old one");
        eachOfManyIsQueuedOnce(Pressure::collectYoung);
        eachOfManyIsQueuedOnce(System::gc);
        aRevivedObjectIsFinalizedOnce();
        hotConstructorsStillRegister();
        softReferentsLastUntilMemoryIsShort();
    }
}
