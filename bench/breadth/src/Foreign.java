import static java.lang.invoke.MethodType.methodType;
import static jdk.incubator.foreign.CLinker.*;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import jdk.incubator.foreign.FunctionDescriptor;
import jdk.incubator.foreign.MemoryAccess;
import jdk.incubator.foreign.MemoryAddress;
import jdk.incubator.foreign.MemorySegment;
import jdk.incubator.foreign.ResourceScope;
import jdk.incubator.foreign.SymbolLookup;

final class Foreign {
    static { System.loadLibrary("natives"); }

    private static final int TURNS = 1000;
    private static final MethodHandle WEIGH = linkWeigh();
    private static final MethodHandle APPLY = getInstance().downcallHandle(SymbolLookup.loaderLookup().lookup("apply").get(),
            methodType(int.class, MemoryAddress.class, int.class), FunctionDescriptor.of(C_INT, C_POINTER, C_INT));

    private static MethodHandle linkWeigh() {
        return getInstance().downcallHandle(SymbolLookup.loaderLookup().lookup("weigh").get(),
                methodType(double.class, int.class, double.class), FunctionDescriptor.of(C_DOUBLE, C_INT, C_DOUBLE));
    }

    public static void main(String[] args) throws Throwable {
        MethodHandle abs = MethodHandles.lookup().findStatic(Math.class, "abs", methodType(int.class, int.class));
        MemoryAddress callback = getInstance().upcallStub(abs, FunctionDescriptor.of(C_INT, C_INT), ResourceScope.globalScope());
        Probe.time("link", () -> linkWeigh().type());
        Probe.time("down-call", TURNS, () -> {
            double sum = 0;
            for (int i = 0; i < TURNS; i++) sum += (double) WEIGH.invokeExact(i, 0.5);
            return sum;
        });
        Probe.time("up-call", () -> (int) APPLY.invokeExact(callback, -1));
        Probe.time("close-shared-scope", () -> {
            try (ResourceScope scope = ResourceScope.newSharedScope()) {
                return scope.isAlive();
            }
        });
        for (int size : new int[] {16, 1 << 16}) {
            Probe.time("segment-" + size, () -> {
                try (ResourceScope scope = ResourceScope.newConfinedScope()) {
                    MemorySegment segment = MemorySegment.allocateNative(4L * size, scope);
                    for (int i = 0; i < size; i++) MemoryAccess.setIntAtIndex(segment, i, i);
                    return MemoryAccess.getIntAtIndex(segment, 7);
                }
            });
        }
    }
}
