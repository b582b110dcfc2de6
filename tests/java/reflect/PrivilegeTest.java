// modes: int hot exits
// options: -XX:CompileCommand=quiet -XX:CompileCommand=compileonly,reflect.*::*
package reflect;

import static harness.Check.*;

import harness.ClassFiles;
import java.io.IOException;
import java.lang.reflect.Method;
import java.security.AccessControlContext;
import java.security.AccessControlException;
import java.security.AccessController;
import java.security.Permission;
import java.security.Permissions;
import java.security.PrivilegedAction;
import java.security.PrivilegedActionException;
import java.security.PrivilegedExceptionAction;
import java.security.ProtectionDomain;
import java.util.PropertyPermission;

/** Whose rights count under doPrivileged, however much of it has been inlined. */
@SuppressWarnings("removal")
public class PrivilegeTest {
    private static final Permission GRANTED = new PropertyPermission("java.version", "read");
    private static final ProtectionDomain NO_RIGHTS = new ProtectionDomain(null, new Permissions());
    private static final AccessControlContext NOTHING = new AccessControlContext(new ProtectionDomain[] {NO_RIGHTS});

    public interface Caller {
        Object plainly(PrivilegedAction<?> action);
        Object privileged(PrivilegedAction<?> action);
        Object reflectively(Method doPrivileged, PrivilegedAction<?> action) throws Exception;
    }

    /** Is defined again without any rights. */
    public static class Stranger implements Caller {
        public Object plainly(PrivilegedAction<?> action) { return action.run(); }
        public Object privileged(PrivilegedAction<?> action) { return AccessController.doPrivileged(action); }
        public Object reflectively(Method doPrivileged, PrivilegedAction<?> action) throws Exception {
            return doPrivileged.invoke(null, action);
        }
    }

    static Caller stranger() throws Exception {
        byte[] file = ClassFiles.named("reflect/PrivilegeTest$Stranger");
        return (Caller) new ClassLoader() {
            final Class<?> defined = defineClass(null, file, 0, file.length, NO_RIGHTS);
        }.defined.getConstructor().newInstance();
    }

    static Boolean isAllowed() {
        try {
            AccessController.checkPermission(GRANTED);
            return true;
        } catch (AccessControlException e) {
            return false;
        }
    }

    static Boolean privileged() { return AccessController.doPrivileged((PrivilegedAction<Boolean>) PrivilegeTest::isAllowed); }

    static Boolean within(AccessControlContext context) {
        return AccessController.doPrivileged((PrivilegedAction<Boolean>) PrivilegeTest::isAllowed, context);
    }

    static Object throwing(boolean fails) {
        try {
            return AccessController.doPrivileged((PrivilegedExceptionAction<Boolean>) () -> {
                if (fails) throw new IOException();
                return isAllowed();
            });
        } catch (PrivilegedActionException e) {
            return e.getCause().getStackTrace()[1].getMethodName();
        }
    }

    public static void main(String[] args) throws Exception {
        Caller stranger = stranger();
        Method doPrivileged = AccessController.class.getMethod("doPrivileged", PrivilegedAction.class);
        for (int i = 0; i < 600; i++) {
            boolean late = i > 500;
            equal(false, stranger.plainly(PrivilegeTest::isAllowed));
            equal(true, stranger.plainly(PrivilegeTest::privileged));
            equal(false, stranger.privileged(PrivilegeTest::isAllowed));
            equal(false, stranger.reflectively(doPrivileged, PrivilegeTest::isAllowed));
            equal(true, stranger.privileged(PrivilegeTest::privileged));
            equal(!late, stranger.plainly(() -> within(late ? NOTHING : null)));
            equal(late ? "doPrivileged" : true, stranger.plainly(() -> throwing(late)));
            equal(true, AccessController.doPrivileged((PrivilegedAction<Boolean>) PrivilegeTest::privileged, NOTHING));
        }
        thrown(NullPointerException.class, () -> stranger.privileged(null));
    }
}
