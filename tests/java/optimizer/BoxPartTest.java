// modes: hot
// exports: java.base/jdk.internal.misc
package optimizer;

import static harness.Check.equal;

import jdk.internal.misc.Unsafe;

/** A box that is never allocated reads like a real one at any width and sign. */
public final class BoxPartTest {
    private static final int ROUNDS = 1000;
    private static final Unsafe UNSAFE = Unsafe.getUnsafe();
    private static final long IN_INTEGER = UNSAFE.objectFieldOffset(Integer.class, "value");
    private static final long IN_SHORT = UNSAFE.objectFieldOffset(Short.class, "value");

    private static void read(int value) {
        equal((byte) value, UNSAFE.getByte(Integer.valueOf(value), IN_INTEGER));
        equal((char) value, UNSAFE.getChar(Short.valueOf((short) value), IN_SHORT));
        equal(value, UNSAFE.getInt(Integer.valueOf(value), IN_INTEGER));
    }

    public static void main(String[] args) {
        for (int round = 0; round < ROUNDS; round++) read(round * 0x9E3779B9);
    }
}
