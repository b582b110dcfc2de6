// modes: hot
// options: -XX:CompileCommand=dontinline,optimizer.ReachabilityTest::outside*
package optimizer;

import static harness.Check.check;

import java.lang.ref.Reference;
import java.lang.ref.WeakReference;

/** A fence on an object that is never allocated still keeps what the object holds. */
public final class ReachabilityTest {
    private static final int ROUNDS = 1000;
    private static WeakReference<Object> watched;
    private static int collectionsLeft;

    private static final class View {
        Object parent;

        View(Object parent) { this.parent = parent; }
    }

    private static Object outsideNew() {
        Object object = new Object();
        watched = new WeakReference<>(object);
        return object;
    }

    private static boolean outsideSurvives() {
        for (; collectionsLeft > 0; collectionsLeft--) System.gc();
        return !watched.refersTo(null);
    }

    private static boolean throughOne() {
        View view = new View(outsideNew());
        boolean survives = outsideSurvives();
        Reference.reachabilityFence(view);
        return survives;
    }

    private static boolean throughSeveral() {
        View view = new View(new Object[] {new View(outsideNew())});
        boolean survives = outsideSurvives();
        Reference.reachabilityFence(view);
        return survives;
    }

    public static void main(String[] args) {
        for (int round = 0; round <= ROUNDS; round++) {
            collectionsLeft = round / ROUNDS;
            check(throughOne(), "what a view holds is reachable");
            collectionsLeft = round / ROUNDS;
            check(throughSeveral(), "what a view of a view holds is reachable");
        }
    }
}
