package harness;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/** The class files of the tests and of the JDK. */
public final class ClassFiles {
    public static byte[] of(Class<?> type) {
        return named(type.getName().replace('.', '/'));
    }

    /** Does not load the class. The name has slashes. */
    public static byte[] named(String name) {
        try (InputStream in = ClassLoader.getSystemResourceAsStream(name + ".class")) {
            return in.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Defines the class in a loader of its own. */
    public static Class<?> isolate(byte[] classFile) {
        return new ClassLoader() {
            Class<?> define() {
                return defineClass(null, classFile, 0, classFile.length);
            }
        }.define();
    }
}
