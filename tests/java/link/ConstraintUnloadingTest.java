// modes: int default
package link;

import static harness.Check.check;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.ref.WeakReference;

/** Two loaders must still agree on a name once the class that a third had bound it to is unloaded. */
public class ConstraintUnloadingTest {
    public static class Shared {}

    public static class Library {
        public static void accept(Shared shared) {}
    }

    public static class Client implements Runnable {
        public void run() { Library.accept(null); }
    }

    /** Defines its own copy of each class, but takes Library from the given loader if there is one. */
    static class Copier extends ClassLoader {
        final ClassLoader library;

        Copier(ClassLoader library) {
            super(null);
            this.library = library;
        }

        protected Class<?> findClass(String name) throws ClassNotFoundException {
            if (library != null && name.equals(Library.class.getName()))
                return library.loadClass(name);
            try (InputStream file = getSystemResourceAsStream(name.replace('.', '/') + ".class")) {
                byte[] bytes = file.readAllBytes();
                return defineClass(name, bytes, 0, bytes.length);
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
        }

        void callLibrary() throws Exception {
            ((Runnable) loadClass(Client.class.getName()).getConstructor().newInstance()).run();
        }

        boolean mayDefineShared() throws Exception {
            try {
                return loadClass(Shared.class.getName()) != null;
            } catch (LinkageError violation) {
                return false;
            }
        }
    }

    static WeakReference<?> bindShared(Copier library, Copier lateClient) throws Exception {
        Copier plugin = new Copier(library);
        check(plugin.mayDefineShared(), "the first definition was refused");
        plugin.callLibrary();
        if (lateClient != null)
            lateClient.callLibrary();
        return new WeakReference<>(plugin);
    }

    static void outliveBinding(boolean clientComesFirst) throws Exception {
        Copier library = new Copier(null), client = new Copier(library);
        if (clientComesFirst)
            client.callLibrary();
        WeakReference<?> plugin = bindShared(library, clientComesFirst ? null : client);
        System.gc();
        check(plugin.get() == null, "the plugin was not unloaded");
        check(library.mayDefineShared(), "an unloaded class still binds its name");
        check(!client.mayDefineShared(), "the client and the library have different classes");
    }

    public static void main(String[] arguments) throws Exception {
        outliveBinding(true);
        outliveBinding(false);
    }
}
