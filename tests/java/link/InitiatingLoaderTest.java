// options: -Djava.security.manager=allow
package link;

import static harness.Check.equal;
import static harness.Check.thrown;

/** A loader is asked for a name once, even where the VM answers for it. */
public class InitiatingLoaderTest {
    @SuppressWarnings("removal")
    public static void main(String[] args) throws Exception {
        ClassLoader application = ClassLoader.getSystemClassLoader();
        Class<?> early = Class.forName("java.util.zip.CRC32", false, application);
        SecurityManager refusing = new SecurityManager() {
            @Override
            public void checkPermission(java.security.Permission permission) {}

            @Override
            public void checkPackageAccess(String name) {
                for (StackTraceElement frame : new Throwable().getStackTrace()) {
                    if (name.equals("java.util.zip") && frame.getMethodName().equals("loadClass")) {
                        throw new SecurityException(name);
                    }
                }
            }
        };
        refusing.checkPackageAccess("loads what the check needs");
        System.setSecurityManager(refusing);
        equal(early, Class.forName("java.util.zip.CRC32", false, application));
        thrown(SecurityException.class, () -> Class.forName("java.util.zip.Adler32", false, application));
    }
}
