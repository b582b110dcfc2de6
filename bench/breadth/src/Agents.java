import java.lang.instrument.ClassDefinition;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;

public final class Agents implements ClassFileTransformer {
    private static Instrumentation instrumentation;

    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
        given.addTransformer(new Agents(), true);
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] file) {
        return "Made".equals(name) ? file.clone() : null;
    }

    public static void main(String[] args) throws Throwable {
        Probe.time("object-size", () -> instrumentation.getObjectSize(args) > 0);
        Probe.time("all-classes", () -> instrumentation.getAllLoadedClasses().length > 0);
        for (int methods : new int[] {1, 500}) {
            byte[] file = Classes.classFile(methods);
            Class<?> made = new Classes.Loader().define(file);
            Probe.time("retransform-" + methods, () -> {
                instrumentation.retransformClasses(made);
                return made;
            });
            Probe.time("redefine-" + methods, () -> {
                instrumentation.redefineClasses(new ClassDefinition(made, file));
                return made;
            });
            Probe.time("transform-" + methods, () -> new Classes.Loader().define(file));
        }
    }
}
