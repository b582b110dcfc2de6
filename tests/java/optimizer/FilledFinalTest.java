// modes: hot jit
// options: --add-opens java.base/java.lang=ALL-UNNAMED
// exports: java.base/jdk.internal.misc
package optimizer;

import static harness.Check.equal;

import java.lang.reflect.Field;
import jdk.internal.misc.Unsafe;

/** Serialisers construct an empty string, and then put its contents into its final field. */
public final class FilledFinalTest {
    private static final int ROUNDS = 1000;
    private static final Unsafe UNSAFE = Unsafe.getUnsafe();
    private static Field stringValue;
    private static long stringValueOffset;

    private static int byReflection(int length) throws IllegalAccessException {
        String text = new String();
        stringValue.set(text, new byte[length]);
        return text.length();
    }

    private static int byUnsafe(int length) {
        String text = new String();
        UNSAFE.putReference(text, stringValueOffset, new byte[length]);
        return text.length();
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        stringValue = String.class.getDeclaredField("value");
        stringValue.setAccessible(true);
        stringValueOffset = UNSAFE.objectFieldOffset(stringValue);
        for (int round = 0; round < ROUNDS; round++) {
            equal(round, byReflection(round));
            equal(round, byUnsafe(round));
        }
    }
}
