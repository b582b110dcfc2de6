// modes: hot jit
// options: -XX:CompileCommand=dontinline,optimizer.LiveClassTest::outside*
package optimizer;

import static harness.Check.equal;

import harness.ClassFiles;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Array;
import java.util.function.Supplier;

/** A class is not unloaded while compiled code still asks about it, although its last object is dead. */
public final class LiveClassTest {
    private static final int ROUNDS = 1000;
    private static Object subject;
    private static int collectionsLeft;

    interface Marked {}

    static class Base {}

    static class Other {}

    public static final class Leaf extends Base implements Marked {}

    private static Object outsideTake() {
        Object object = subject;
        subject = null;
        return object;
    }

    private static void outsideCollect() {
        for (; collectionsLeft > 0; collectionsLeft--) System.gc();
    }

    private static Object testedTwice() {
        Object object = outsideTake();
        boolean isOther = object instanceof Other;
        outsideCollect();
        return !isOther & object instanceof Base;
    }

    private static Object superclass() {
        Class<?> type = outsideTake().getClass();
        outsideCollect();
        return type.getSuperclass();
    }

    private static Object askedTwice() {
        Class<?> type = (Class<?>) outsideMirror();
        boolean isArray = type.isArray();
        outsideCollect();
        return !isArray & Marked.class.isAssignableFrom(type);
    }

    private static Object outsideMirror() { return outsideTake().getClass(); }

    private static Object arrayOf() {
        Class<?> type = outsideTake().getClass();
        outsideCollect();
        return Array.newInstance(type, 1) instanceof Marked[];
    }

    private static void makeUnloadableSubject() throws ReflectiveOperationException {
        Class<?> type = MethodHandles.lookup().defineHiddenClass(ClassFiles.of(Leaf.class), true).lookupClass();
        subject = type.getConstructor().newInstance();
    }

    private static void expect(Object answer, Supplier<Object> question) throws ReflectiveOperationException {
        Object[] others = {new Leaf(), new Other(), new Base(), "", 1, 1L};
        for (int round = 0; round < ROUNDS; round++) {
            subject = others[round % others.length];
            question.get();
        }
        makeUnloadableSubject();
        collectionsLeft = 2;
        equal(answer, question.get());
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        expect(true, LiveClassTest::testedTwice);
        expect(Base.class, LiveClassTest::superclass);
        expect(true, LiveClassTest::askedTwice);
        expect(true, LiveClassTest::arrayOf);
    }
}
