// exports: java.base/jdk.internal.org.objectweb.asm
// options: -Xverify:none
package link;

import static harness.Check.contains;
import static harness.Check.thrown;
import static jdk.internal.org.objectweb.asm.Opcodes.ACC_PRIVATE;
import static jdk.internal.org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static jdk.internal.org.objectweb.asm.Opcodes.V1_4;

import harness.ClassFiles;
import jdk.internal.org.objectweb.asm.ClassWriter;

/** Errors for broken loader constraints and nests say what went wrong, and do not depend on the verifier. */
public class ViolationMessageTest {
    public static class Shared {}

    public static class Base {
        public static Shared[] field;

        public void take(Shared shared) {}
    }

    public interface Taker {
        void take(Shared shared);
    }

    public static class Reads {
        static Object value = Base.field;
    }

    public static class Calls {
        static {
            new Base().take(null);
        }
    }

    public static class Overrides extends Base {
        @Override
        public void take(Shared shared) {}
    }

    public static class Implements implements Taker {
        @Override
        public void take(Shared shared) {}
    }

    public abstract static class Promises implements Taker {}

    public static class Fulfils extends Promises {
        @Override
        public void take(Shared shared) {}
    }

    public static class Middle extends Base {}

    /** Its loader also defines Middle and Taker, but the method that it selects is from another. */
    public static class Inherits extends Middle implements Taker {}

    /** Has its own Shared. */
    static class Child extends ClassLoader {
        Class<?> copy(Class<?> type) {
            byte[] bytes = ClassFiles.of(type);
            return defineClass(type.getName(), bytes, 0, bytes.length);
        }
    }

    static void violation(Class<?> type, String... parts) throws Exception {
        Child child = new Child();
        child.copy(Shared.class);
        child.copy(type);
        String message = thrown(LinkageError.class, () -> Class.forName(type.getName(), true, child)).getMessage();
        contains(message, ", parent loader 'app'");
        for (String part : parts) {
            contains(message.replace("link.ViolationMessageTest$", ""), part);
        }
    }

    static void nest(String host, String reason) {
        LinkageTest.Classes classes = new LinkageTest.Classes();
        classes.add(ACC_PUBLIC, "Stranger", LinkageTest.OBJECT);
        ClassWriter member = classes.add(ACC_PUBLIC, "Member", LinkageTest.OBJECT);
        member.visitNestHost(host);
        LinkageTest.says(member, ACC_PRIVATE, "member");
        contains(thrown(IllegalAccessError.class, () -> classes.who("Member", "Member")).getMessage(), reason);
    }

    /** Even where nothing is verified. */
    static void oldClassesKeepTheirPrivacy() {
        LinkageTest.Classes classes = new LinkageTest.Classes();
        classes.version = V1_4;
        LinkageTest.says(classes.add(ACC_PUBLIC, "Old", LinkageTest.OBJECT), ACC_PRIVATE, "secret");
        contains(thrown(IllegalAccessError.class, () -> classes.who("Old", "Old")).getMessage(), "private method");
    }

    public static void main(String[] args) throws Exception {
        violation(Reads.class, "when resolving field \"field\" of type Shared,", "field's defining class, Base,");
        violation(Calls.class, "when resolving method 'void Base.take(Shared)'", "Shared used in the signature");
        violation(Overrides.class, "when selecting overriding method 'void Overrides.take(Shared)'");
        violation(Implements.class, "in interface itable initialization for class Implements");
        violation(Fulfils.class, "when selecting overriding method 'void Fulfils.take(Shared)'", "super type Taker");
        Child child = new Child();
        for (Class<?> type : new Class<?>[] {Shared.class, Taker.class, Middle.class}) {
            child.copy(type);
        }
        contains(thrown(LinkageError.class, child.copy(Inherits.class)::getConstructors).getMessage(), "itable");
        oldClassesKeepTheirPrivacy();
        nest("Absent", "resolution of Member with host Absent failed: java.lang.NoClassDefFoundError: Absent");
        nest("Stranger", "current type is not listed as a nest member");
        nest("java/lang/String", "types are in different packages");
    }
}
