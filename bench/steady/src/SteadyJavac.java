import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.tools.*;

/** Compiles the sources under -Dmodule, a folder named after a module of the JDK, to class files in memory. */
final class SteadyJavac implements Kernel {
    private final Path module = Path.of(System.getProperty("module"));
    private final JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    private final List<Path> sources;

    SteadyJavac() throws IOException {
        try (var paths = Files.walk(module)) {
            sources = paths.filter(path -> path.toString().endsWith(".java")).sorted().toList();
        }
    }

    private static JavaFileManager writingTo(OutputStream classes, JavaFileManager files) {
        return new ForwardingJavaFileManager<>(files) {
            @Override
            public JavaFileObject getJavaFileForOutput(Location location, String name, JavaFileObject.Kind kind,
                    FileObject sibling) throws IOException {
                return new ForwardingJavaFileObject<>(super.getJavaFileForOutput(location, name, kind, sibling)) {
                    @Override
                    public OutputStream openOutputStream() {
                        return classes;
                    }
                };
            }
        };
    }

    public long run() throws IOException {
        var classes = new ByteArrayOutputStream();
        var options = List.of("-g", "-nowarn", "-proc:none", "-d", ".", "--patch-module", module.getFileName() + "=" + module);
        try (var files = compiler.getStandardFileManager(null, null, null)) {
            var task = compiler.getTask(null, writingTo(classes, files), null, options, null,
                    files.getJavaFileObjectsFromPaths(sources));
            if (!task.call()) throw new AssertionError("the module did not compile");
        }
        return Work.crc(classes.toByteArray());
    }
}
