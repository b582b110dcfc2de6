package cache;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;

/** An agent that prints the classes that cache.Classes defines, and changes a string in them. */
public class Renamer implements ClassFileTransformer {
    public static void premain(String options, Instrumentation instrumentation) {
        instrumentation.addTransformer(new Renamer());
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        if (name.contains("/"))
            return null;
        System.out.println("the agent sees " + name);
        return new String(bytes, ISO_8859_1).replace("it ran", "it RAN").getBytes(ISO_8859_1);
    }
}
