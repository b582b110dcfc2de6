package classfile;

import java.util.ArrayList;
import java.util.List;

/** A loader for one class under test, which notes the names that it is asked for. */
final class Subjects extends ClassLoader {
    final List<String> requests = new ArrayList<>();

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        requests.add(name);
        return super.loadClass(name, resolve);
    }

    /** Asking for the constructors verifies the class without running any of it. */
    static Subjects link(byte[] bytes) {
        Subjects loader = new Subjects();
        loader.defineClass(null, bytes, 0, bytes.length).getConstructors();
        return loader;
    }
}
