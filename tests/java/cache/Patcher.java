// exports: java.base/jdk.internal.org.objectweb.asm
package cache;

import harness.ClassFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import jdk.internal.org.objectweb.asm.ClassReader;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Opcodes;

/** Usage: Patcher FOLDER static|instance. Writes a StackTraceElement with one more field, which comes first. */
public class Patcher {
    public static void main(String[] args) throws Exception {
        ClassWriter writer = new ClassWriter(0);
        writer.visitField(args[1].equals("static") ? Opcodes.ACC_STATIC : 0, "added", "J", null, null);
        new ClassReader(ClassFiles.of(StackTraceElement.class)).accept(writer, 0);
        Path folder = Files.createDirectories(Path.of(args[0], "java/lang"));
        Files.write(folder.resolve("StackTraceElement.class"), writer.toByteArray());
    }
}
