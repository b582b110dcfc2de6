import static jdk.incubator.foreign.CLinker.*;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Arrays;
import jdk.incubator.foreign.*;

/** Calls the C library, and is called back by it. */
public class Calls {
    static final CLinker LINKER = CLinker.getInstance();

    static MethodHandle function(String name, FunctionDescriptor layout, Class<?> result, Class<?>... parameters) {
        return LINKER.downcallHandle(systemLookup().lookup(name).get(), MethodType.methodType(result, parameters), layout);
    }

    static int compare(MemoryAddress one, MemoryAddress other) {
        MemorySegment all = MemorySegment.globalNativeSegment();
        return MemoryAccess.getIntAtOffset(all, one.toRawLongValue()) - MemoryAccess.getIntAtOffset(all, other.toRawLongValue());
    }

    static double weigh(long a, long b, long c, long d, long e, long f, long onStack, double scale) {
        return (a + b + c + d + e + f + 100 * onStack) * scale;
    }

    static float fillRegisters(byte a, float b, short c, double d, int e, float f, long g, double h, byte i, float j, int k,
                               double l, double m, float n) {
        return Arrays.toString(new double[] {a, b, c, d, e, f, g, h, i, j, k, l, m, n})
                .equals("[-1.0, 2.0, -3.0, 4.0, -5.0, 6.0, -7.0, 8.0, -9.0, 10.0, -11.0, 12.0, 13.0, " + n + "]") ? n : -1;
    }

    static float hotCall(MethodHandle function, float last) throws Throwable {
        return (float) function.invokeExact((byte) -1, 2f, (short) -3, 4d, -5, 6f, -7L, 8d, (byte) -9, 10f, -11, 12d, 13d, last);
    }

    static MemoryAddress onOtherThread(MemoryAddress argument) {
        System.out.println("daemon " + Thread.currentThread().isDaemon());
        return argument;
    }

    static MemoryAddress stub(String name, FunctionDescriptor layout, ResourceScope scope) throws Exception {
        var method = Arrays.stream(Calls.class.getDeclaredMethods()).filter(m -> m.getName().equals(name)).findAny().get();
        return LINKER.upcallStub(MethodHandles.lookup().unreflect(method), layout, scope);
    }

    public static void main(String[] args) throws Throwable {
        Class<?> pointer = MemoryAddress.class;
        try (ResourceScope scope = ResourceScope.newSharedScope()) {
            SegmentAllocator memory = SegmentAllocator.ofScope(scope);
            MemorySegment numbers = memory.allocateArray(C_INT, new int[] {3, 1, 2});
            function("qsort", FunctionDescriptor.ofVoid(C_POINTER, C_LONG, C_LONG, C_POINTER), void.class, pointer, long.class, long.class, pointer)
                    .invoke(numbers.address(), 3, 4, stub("compare", FunctionDescriptor.of(C_INT, C_POINTER, C_POINTER), scope));
            System.out.println(Arrays.toString(numbers.toIntArray()));

            var pair = FunctionDescriptor.of(MemoryLayout.structLayout(C_LONG, C_LONG), C_LONG, C_LONG);
            var parts = (MemorySegment) function("ldiv", pair, MemorySegment.class, long.class, long.class).invoke(memory, 17, 5);
            System.out.println(Arrays.toString(parts.toLongArray()));

            var many = FunctionDescriptor.of(C_DOUBLE, C_LONG, C_LONG, C_LONG, C_LONG, C_LONG, C_LONG, C_LONG, C_DOUBLE);
            Class<?> word = long.class;
            var type = MethodType.methodType(double.class, word, word, word, word, word, word, word, double.class);
            System.out.println(LINKER.downcallHandle(stub("weigh", many, scope), type, many).invoke(1, 2, 3, 4, 5, 6, 7, 0.5));

            var full = FunctionDescriptor.of(C_FLOAT, C_CHAR, C_FLOAT, C_SHORT, C_DOUBLE, C_INT, C_FLOAT, C_LONG, C_DOUBLE, C_CHAR,
                    C_FLOAT, C_INT, C_DOUBLE, C_DOUBLE, C_FLOAT);
            var filling = LINKER.downcallHandle(stub("fillRegisters", full, scope),
                    MethodType.fromMethodDescriptorString("(BFSDIFJDBFIDDF)F", null), full);
            float sum = 0;
            for (int i = 0; i < 1000; i++) {
                sum += hotCall(filling, i);
                if (i % 300 == 0) System.gc();
            }
            System.out.println(sum);

            MemorySegment text = memory.allocate(32);
            var variadic = FunctionDescriptor.of(C_INT, C_POINTER, C_POINTER, asVarArg(C_DOUBLE), asVarArg(C_INT));
            function("sprintf", variadic, int.class, pointer, pointer, double.class, int.class)
                    .invoke(text.address(), toCString("%.1f %d", scope).address(), 2.5, -3);
            System.out.println(toJavaString(text));

            MemorySegment thread = memory.allocate(C_LONG);
            MemoryAddress start = stub("onOtherThread", FunctionDescriptor.of(C_POINTER, C_POINTER), scope);
            function("pthread_create", FunctionDescriptor.of(C_INT, C_POINTER, C_POINTER, C_POINTER, C_POINTER), int.class, pointer, pointer, pointer, pointer)
                    .invoke(thread.address(), MemoryAddress.NULL, start, MemoryAddress.NULL);
            function("pthread_join", FunctionDescriptor.of(C_INT, C_LONG, C_POINTER), int.class, word, pointer)
                    .invoke(MemoryAccess.getLong(thread), MemoryAddress.NULL);
        }
    }
}
