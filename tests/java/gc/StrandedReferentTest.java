// options: -Xmx90m -Xmn60m -XX:ParallelGCThreads=1 -XX:MaxTenuringThreshold=0 -XX:+VerifyHeap
// modes: int
package gc;

import static harness.Check.check;

import java.lang.ref.WeakReference;

/** Weak references are promoted, and then there is no room for their referents. The card table must still be right. */
public class StrandedReferentTest {
    static final int COUNT = 3000;

    public static void main(String[] args) {
        Object[] referents = new Object[COUNT];
        WeakReference<?>[] references = new WeakReference<?>[COUNT];
        for (int i = 0; i < COUNT; i++) {
            referents[i] = new int[3500];
            references[i] = new WeakReference<>(referents[i]);
        }
        Pressure.collectYoung();
        for (int i = 0; i < COUNT; i++) {
            check(references[i].get() == referents[i], "a weak reference follows its referent");
        }
    }
}
