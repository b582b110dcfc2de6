// exports: java.base/jdk.internal.org.objectweb.asm
package cache;

import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.nio.file.Files;
import java.nio.file.Path;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.MethodVisitor;

/**
 * Writes folders for cache.Classes, with class files of the given version. User, which is the same in all, verifies
 * only if Derived and Other extend Base, and if it may read its superclass Parent's protected field of another object.
 */
public class Versions {
    static int version;

    static ClassWriter start(String name, String parent) {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(version, ACC_PUBLIC, name, null, parent, null);
        return writer;
    }

    static void write(String folder, String name, ClassWriter writer) throws Exception {
        Files.write(Files.createDirectories(Path.of(folder)).resolve(name + ".class"), writer.toByteArray());
    }

    static void addMethod(ClassWriter writer, String name, String descriptor, boolean readsField) {
        MethodVisitor code = writer.visitMethod(ACC_STATIC, name, descriptor, null, null);
        code.visitVarInsn(ALOAD, 0);
        if (readsField)
            code.visitFieldInsn(GETFIELD, "Parent", "field", "Ljava/lang/Object;");
        code.visitInsn(ARETURN);
        code.visitMaxs(0, 0);
    }

    static ClassWriter user() {
        ClassWriter writer = start("User", "Parent");
        addMethod(writer, "first", "(LDerived;)LBase;", false);
        addMethod(writer, "second", "(LOther;)LBase;", false);
        addMethod(writer, "third", "(LParent;)Ljava/lang/Object;", true);
        MethodVisitor code = writer.visitMethod(ACC_PUBLIC | ACC_STATIC, "run", "()Ljava/lang/String;", null, null);
        code.visitLdcInsn("it ran");
        code.visitInsn(ARETURN);
        code.visitMaxs(0, 0);
        return writer;
    }

    static ClassWriter parent() {
        ClassWriter writer = start("Parent", "java/lang/Object");
        writer.visitField(ACC_PROTECTED, "field", "Ljava/lang/Object;", null, null);
        return writer;
    }

    public static void main(String[] arguments) throws Exception {
        version = Integer.parseInt(arguments[0]);
        String object = "java/lang/Object";
        for (String folder : new String[] {"sound", "unrelated", "missing", "interface", "split", "protected"}) {
            write(folder, "User", user());
            write(folder, "Base", start("Base", object));
            write(folder, "Middle", start("Middle", "Base"));
            write(folder, "Derived", start("Derived", "Middle"));
            write(folder, "Other", start("Other", "Base"));
            write(folder, "Parent", parent());
        }
        write("unrelated", "Middle", start("Middle", object));
        Files.delete(Path.of("missing/Other.class"));
        ClassWriter base = new ClassWriter(0);
        base.visit(version, ACC_PUBLIC | ACC_INTERFACE | ACC_ABSTRACT, "Base", null, object, null);
        write("interface", "Base", base);
        // With "sound" behind them, these two have the same class files as it, but not in the same loaders.
        Files.delete(Path.of("split/Derived.class"));
        Files.delete(Path.of("protected/Parent.class"));
    }
}
