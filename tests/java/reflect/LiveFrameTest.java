// options: --add-opens=java.base/java.lang=ALL-UNNAMED
// modes: int stress
package reflect;

import static harness.Check.equal;

import java.lang.StackWalker.StackFrame;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;

/** The locals, operands and monitors of java.lang.LiveStackFrame. */
public class LiveFrameTest {
    static Object call(String type, String name, Object receiver) throws Exception {
        Method method = Class.forName("java.lang." + type).getDeclaredMethod(name);
        method.setAccessible(true);
        return method.invoke(receiver);
    }

    /** What the frame of the method "subject" holds, with each primitive as a Long. */
    static List<Object> slots(String getter) throws Exception {
        StackWalker walker = (StackWalker) call("LiveStackFrame", "getStackWalker", null);
        StackFrame frame = walker.walk(all -> all.filter(f -> f.getMethodName().equals("subject")).findFirst().get());
        List<Object> values = new ArrayList<>();
        for (Object slot : (Object[]) call("LiveStackFrame", getter, frame)) {
            boolean primitive = slot.getClass().getName().endsWith("PrimitiveSlot64");
            values.add(primitive ? call("LiveStackFrame$PrimitiveSlot", "longValue", slot) : slot);
        }
        return values;
    }

    static void expectOperands(Object first, int second, List<Object> operands) {
        equal(List.of(first, (long) second), operands);
    }

    synchronized void subject(int small, long large, float fraction, Object lock) throws Exception {
        List<Object> locals = slots("getLocals");
        equal(List.of(this, 7L, 0L, 1L << 40, (long) Float.floatToRawIntBits(fraction), lock), locals.subList(0, 6));
        expectOperands(lock, small, slots("getStack"));
        synchronized (lock) {
            equal(List.of(this, lock), slots("getMonitors"));
        }
    }

    public static void main(String[] args) throws Exception {
        synchronized (LiveFrameTest.class) {
            new LiveFrameTest().subject(7, 1L << 40, 1.5f, new StringBuilder());
        }
    }
}
