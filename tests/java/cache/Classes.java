package cache;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Runs class User from the folders that are named, each of which has a loader that defines its classes from bytes and
 * prints what it is asked for. A loader takes what it lacks from the next one.
 */
public class Classes {
    static class Loader extends ClassLoader {
        final Path folder;

        Loader(Path folder, ClassLoader parent) {
            super(folder.toString(), parent);
            this.folder = folder;
        }

        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            Class<?> loaded = findLoadedClass(name);
            if (loaded != null)
                return loaded;
            System.out.println(folder + " is asked for " + name);
            try {
                byte[] bytes = Files.readAllBytes(folder.resolve(name + ".class"));
                return defineClass(name, bytes, 0, bytes.length);
            } catch (IOException e) {
                return super.loadClass(name, resolve);
            }
        }
    }

    /** Register code for these names classes, whose addresses differ between runs. */
    static synchronized boolean holdsOwnLock() {
        return Thread.holdsLock(Classes.class);
    }

    static String arrays() {
        return "" + new int[1].getClass() + new char[1].getClass() + new Path[1].getClass() + new long[1][1].getClass();
    }

    public static void main(String[] folders) throws Exception {
        System.out.println(holdsOwnLock() + arrays());
        ClassLoader loader = null;
        for (int i = folders.length - 1; i >= 0; i--)
            loader = new Loader(Path.of(folders[i]), loader);
        try {
            System.out.println(loader.loadClass("User").getMethod("run").invoke(null));
        } catch (LinkageError e) {
            System.out.println(e.toString().replaceAll("@\\p{XDigit}{5,}", "") + " from " + e.getCause());
        }
    }
}
