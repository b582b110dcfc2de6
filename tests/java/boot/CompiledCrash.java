package boot;

import sun.misc.Unsafe;

/** Stores through a wild pointer in a method that has been compiled. */
public class CompiledCrash {
    static void store(Unsafe unsafe, long address) {
        unsafe.putInt(address, 1);
    }

    public static void main(String[] args) throws Exception {
        var field = Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        Unsafe unsafe = (Unsafe) field.get(null);
        long sound = unsafe.allocateMemory(4);
        for (int i = 0; i < 5000; i++) {
            store(unsafe, sound);
        }
        store(unsafe, 16);
    }
}
