// modes: hot
// options: -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote
// options: -XX:CompileCommand=quiet -XX:CompileCommand=dontinline,*::mayThrow -XX:CompileCommand=exclude,*::soilStack
package optimizer;

import harness.Check;
import java.io.IOException;
import java.util.function.IntUnaryOperator;

/** A collection while a frame that was rebuilt for an exception loads the class that it catches. */
public final class LateCatchTest {
    private static int collections;

    public static final class Unseen extends RuntimeException {}

    public static final class Catcher implements IntUnaryOperator {
        private static int mayThrow(int value) {
            if (value < 0) throw new IllegalStateException();
            return value;
        }

        private static int inlined(int value) { return mayThrow(value) + 1; }

        private static int last(Object first, Object second, Object third, int value) { return value; }

        /** Three references wait on the operand stack while the call throws. */
        @Override public int applyAsInt(int value) {
            try {
                return last(new Object(), new Object(), new Object(), inlined(value));
            } catch (Unseen e) {
                return -2;
            } catch (IllegalStateException e) {
                return -1;
            }
        }
    }

    private static final class Loader extends ClassLoader {
        @Override protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.endsWith("$Unseen")) {
                collections++;
                System.gc();
            }
            if (!name.endsWith("$Catcher")) return super.loadClass(name, resolve);
            try (var in = getResourceAsStream(name.replace('.', '/') + ".class")) {
                byte[] bytes = in.readAllBytes();
                return defineClass(name, bytes, 0, bytes.length);
            } catch (IOException e) {
                throw new ClassNotFoundException(name, e);
            }
        }
    }

    /** Leaves numbers that are no references where the next frame will be. */
    private static int soilStack(int a) {
        int b = a, c = a, d = a, e = a, f = a, g = a, h = a, i = a, j = a, k = a, l = a;
        return a + b + c + d + e + f + g + h + i + j + k + l;
    }

    public static void main(String[] args) throws Exception {
        var catcher = (IntUnaryOperator) new Loader().loadClass("optimizer.LateCatchTest$Catcher")
                .getConstructor().newInstance();
        for (int i = 0; i < 2000; i++) Check.equal(i + 1, catcher.applyAsInt(i));
        Check.equal(0, collections);
        soilStack(0x7FFFFFF1);
        Check.equal(-1, catcher.applyAsInt(-1));
        Check.equal(1, collections);
    }
}
