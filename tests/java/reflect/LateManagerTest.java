// options: -Djava.security.manager=allow
// exports: java.base/jdk.internal.org.objectweb.asm
package reflect;

import static harness.Check.equal;
import static harness.Check.thrown;

import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.Opcodes;
import jdk.internal.org.objectweb.asm.Type;

/** A protection domain keeps the restricted classes that it had before there was a security manager, and no others. */
@SuppressWarnings("removal")
public class LateManagerTest {
    static class Early implements Opcodes {
        Type type;
    }

    static class Late {
        static Class<?> supertype() {
            return Opcodes.class;
        }

        static Class<?> fieldType() {
            return Type.class;
        }

        static Class<?> unused() {
            return Label.class;
        }
    }

    public static void main(String[] args) throws Exception {
        // Another loader's use counts for nothing.
        Class.forName("jdk.internal.org.objectweb.asm.Label", false, null);
        Class.forName("jdk.internal.org.objectweb.asm.Opcodes", false, null);
        Class<?> fieldType = Early.class.getDeclaredField("type").getType();
        System.setSecurityManager(new SecurityManager());
        equal(Early.class.getInterfaces()[0], Late.supertype());
        equal(fieldType, Late.fieldType());
        thrown(SecurityException.class, Late::unused);
    }
}
