// options: --add-opens java.base/sun.nio.fs=ALL-UNNAMED
// exports: java.base/jdk.internal.misc
package jni;

import static harness.Check.contains;
import static harness.Check.equal;
import static harness.Check.thrown;

import harness.ClassFiles;
import java.io.File;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import jdk.internal.misc.Signal;

/** What the natives of libjava and libnio leave to the VM. */
public class JdkNativesTest extends ClassLoader {
    private static final int ENOTDIR = 20;

    static class Named {}

    /** HotSpot fails this: it relies on errno lasting until the reason is asked for. */
    static void reasonOutlastsErrno() throws Exception {
        Path underFile = Files.createFile(Path.of("plain")).resolve("child");
        String reason = thrown(FileSystemException.class, () -> Files.size(underFile)).getReason();

        Class<?> type = Class.forName("sun.nio.fs.UnixException");
        Constructor<?> constructor = type.getDeclaredConstructor(int.class);
        Method errorString = type.getDeclaredMethod("errorString");
        constructor.setAccessible(true);
        errorString.setAccessible(true);
        Object failure = constructor.newInstance(ENOTDIR);
        equal(0, new File("missing").length());
        equal(reason, errorString.invoke(failure));
    }

    static void arraysCheckInHotSpotsOrder() {
        thrown(IllegalArgumentException.class, () -> Array.set(new int[1], 1, null));
        thrown(ArrayIndexOutOfBoundsException.class, () -> Array.set(new int[1], 1, "text"));
        thrown(ArrayIndexOutOfBoundsException.class, () -> Array.set(new String[1], 1, null));
        equal(null, thrown(IllegalArgumentException.class, () -> Array.newInstance(int.class, new int[0])).getMessage());
    }

    String refusalOf(String name) {
        byte[] bytes = ClassFiles.of(Named.class);
        return thrown(NoClassDefFoundError.class, () -> defineClass(name, bytes, 0, bytes.length)).getMessage();
    }

    void badClassNames() {
        equal("other/Name (wrong name: jni/JdkNativesTest$Named)", refusalOf("other.Name"));
        String tooLong = "a".repeat(65536), complaint = "Class name exceeds maximum length of 65535: aaa";
        contains(refusalOf(tooLong), complaint);
        contains(thrown(ClassNotFoundException.class, () -> Class.forName(tooLong)).getMessage(), complaint);
    }

    static void signalNames() {
        equal(new Signal("CHLD").getNumber(), new Signal("CLD").getNumber());
        thrown(IllegalArgumentException.class, () -> new Signal("IOT"));
    }

    public static void main(String[] args) throws Exception {
        arraysCheckInHotSpotsOrder();
        new JdkNativesTest().badClassNames();
        signalNames();
        reasonOutlastsErrno();
    }
}
