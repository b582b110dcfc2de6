import java.nio.ByteBuffer;
import java.util.Collections;

final class Natives {
    private static final int TURNS = 1000;

    int count;

    static int twice(int value) { return 2 * value; }
    int plus(int value, Object ignored) { return count + value; }

    static native int add(int one, int other);
    native double mix(int a, long b, double c, Object d, float e, int f, byte[] g, int h);
    synchronized native int locked(int value);
    static native Object same(Object object);
    static native int callStatic(int turns);
    native int callVirtual(int turns);
    native int bumpField(int turns);
    static native int construct(int turns);
    static native int lookUp();
    static native int holdGlobals(Object object, int turns);
    static native int readRegion(byte[] array);
    static native int readElements(byte[] array);
    static native int readCritical(byte[] array);
    static native int readBuffer(ByteBuffer buffer);
    static native String copyString(String text);
    static native void fail();
    static native int countElements(Object[] array);
    static native int attachAndCall(int turns);

    public static void main(String[] args) throws Throwable {
        System.loadLibrary("natives");
        Natives natives = new Natives();
        Probe.time("down-call", TURNS, () -> {
            int sum = 0;
            for (int i = 0; i < TURNS; i++) sum = add(sum, i);
            return sum;
        });
        Probe.time("down-call-mixed", TURNS, () -> {
            double sum = 0;
            for (int i = 0; i < TURNS; i++) sum += natives.mix(i, 2, 3, natives, 4, 5, null, 6);
            return sum;
        });
        Probe.time("down-call-synchronized", () -> natives.locked(1));
        Probe.time("down-call-object", () -> same(natives) == natives);
        Probe.time("attach", 100, () -> attachAndCall(100));
        Probe.time("up-call-static", TURNS, () -> callStatic(TURNS));
        Probe.time("up-call-virtual", TURNS, () -> natives.callVirtual(TURNS));
        Probe.time("field", TURNS, () -> natives.bumpField(TURNS));
        Probe.time("new-object", TURNS, () -> construct(TURNS));
        Probe.time("find-class-and-method", Natives::lookUp);
        Probe.time("global-reference", TURNS, () -> holdGlobals(natives, TURNS));
        ByteBuffer buffer = ByteBuffer.allocateDirect(16);
        Probe.time("direct-buffer", () -> readBuffer(buffer));
        Probe.time("throw", () -> {
            try {
                fail();
                return null;
            } catch (IllegalStateException e) {
                return e.getMessage();
            }
        });
        byte[] small = new byte[16];
        Probe.time("array-region", () -> readRegion(small));
        Probe.time("array-critical", () -> readCritical(small));
        for (int size : new int[] {16, 1 << 20}) {
            byte[] array = new byte[size];
            String text = "x".repeat(size), wide = "\u0436".repeat(size);
            Probe.time("array-elements-" + size, () -> readElements(array));
            Object[] objects = Collections.nCopies(size, text).toArray();
            Probe.time("object-array-" + size, () -> countElements(objects));
            Probe.time("string-" + size, () -> copyString(text).length());
            Probe.time("wide-string-" + size, () -> copyString(wide).length());
        }
    }
}
