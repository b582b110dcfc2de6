// exports: java.base/jdk.internal.misc
// modes: int jit stress
package intrinsics;

import static harness.Check.check;
import static harness.Check.equal;
import static harness.Check.thrown;

import jdk.internal.misc.Unsafe;

/** Unsafe on fields, statics, arrays and the C heap. */
public class UnsafeTest {
    static final Unsafe U = Unsafe.getUnsafe();
    static String shared;
    byte small = 1;
    double real;
    Object reference;

    static class Lazy {
        static final long STARTED = System.nanoTime();
    }

    public static void main(String[] args) throws Exception {
        long small = U.objectFieldOffset(UnsafeTest.class, "small");
        long real = U.objectFieldOffset(UnsafeTest.class.getDeclaredField("real"));
        long reference = U.objectFieldOffset(UnsafeTest.class, "reference");
        var sharedField = UnsafeTest.class.getDeclaredField("shared");
        UnsafeTest object = (UnsafeTest) U.allocateInstance(UnsafeTest.class);
        equal(0, object.small);
        for (int i = 0; i < 1000; i++) {
            U.putByte(object, small, (byte) -i);
            equal((byte) -i, U.getByteVolatile(object, small));
            equal(i * 0.5, U.getAndSetDouble(object, real, (i + 1) * 0.5));
            Object old = object.reference;
            check(U.compareAndSetReference(object, reference, old, "v" + i), "the expected value");
            equal("v" + i, U.compareAndExchangeReference(object, reference, old, null));
            U.putReference(U.staticFieldBase(sharedField), U.staticFieldOffset(sharedField), "s" + i);
            equal("s" + i, shared);
        }

        long memory = U.reallocateMemory(U.allocateMemory(4), 16);
        U.setMemory(memory, 16, (byte) 1);
        U.copyMemory(new int[] {0x01020304}, Unsafe.ARRAY_INT_BASE_OFFSET, null, memory + 4, 4);
        int[] swapped = new int[2];
        U.copySwapMemory(null, memory, swapped, Unsafe.ARRAY_INT_BASE_OFFSET, 8, 4);
        U.freeMemory(memory);
        equal(new int[] {0x01010101, 0x04030201}, swapped);

        check(U.shouldBeInitialized(Lazy.class) && !U.shouldBeInitialized(int[].class), "not yet initialised");
        U.ensureClassInitialized(Lazy.class);
        check(!U.shouldBeInitialized(Lazy.class), "initialised");
        thrown(InstantiationException.class, () -> U.allocateInstance(Number.class));
        thrown(IllegalAccessException.class, () -> U.allocateInstance(Class.class));
        thrown(IllegalArgumentException.class, () -> U.objectFieldOffset(sharedField));
        thrown(java.io.IOException.class, () -> U.throwException(new java.io.IOException()));
    }
}
