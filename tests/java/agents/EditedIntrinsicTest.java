// options: -javaagent:$JARS/EditedIntrinsicTest.jar
// exports: java.base/jdk.internal.org.objectweb.asm
// modes: int hot
package agents;

import static harness.Check.equal;
import static harness.Check.thrown;

import harness.Check.Action;
import harness.ClassFiles;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.Base64;
import java.util.Map;
import jdk.internal.org.objectweb.asm.ClassReader;
import jdk.internal.org.objectweb.asm.ClassVisitor;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;

/** No intrinsic hides an agent's code. Each edit makes a method throw. It passes on HotSpot's interpreter too. */
public class EditedIntrinsicTest {
    static final Map<String, String> EDITS_AT_LOADING = Map.of(
            "java/util/DualPivotQuicksort", "sort",
            "java/util/Base64$Encoder", "encodeBlock",
            "java/math/MutableBigInteger", "hybridGCD",
            "sun/security/provider/SHA2", "implCompress0");
    static Instrumentation instrumentation;

    /** The other methods keep their bytes and their constants. */
    static byte[] withFailing(byte[] bytes, String method) {
        ClassReader reader = new ClassReader(bytes);
        ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
        reader.accept(new ClassVisitor(Opcodes.ASM8, writer) {
            @Override
            public MethodVisitor visitMethod(int access, String name, String descriptor, String generic, String[] thrown) {
                MethodVisitor code = super.visitMethod(access, name, descriptor, generic, thrown);
                if (!name.equals(method)) {
                    return code;
                }
                code.visitInsn(Opcodes.ACONST_NULL);
                code.visitInsn(Opcodes.ATHROW);
                code.visitMaxs(0, 0);
                return null;
            }
        }, 0);
        return writer.toByteArray();
    }

    public static void premain(String argument, Instrumentation given) {
        instrumentation = given;
        given.addTransformer(new ClassFileTransformer() {
            @Override
            public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
                return EDITS_AT_LOADING.containsKey(name) ? withFailing(bytes, EDITS_AT_LOADING.get(name)) : null;
            }
        });
    }

    static void reaches(String method, Action action) {
        equal(method, thrown(NullPointerException.class, action).getStackTrace()[0].getMethodName());
    }

    static void editsAtLoading() throws Exception {
        reaches("sort", () -> Arrays.sort(new int[] {3, 1, 2}));
        reaches("encodeBlock", () -> Base64.getEncoder().encode(new byte[99]));
        MessageDigest digest = MessageDigest.getInstance("SHA-256");
        reaches("implCompress0", () -> digest.update(new byte[256]));
        BigInteger large = BigInteger.ONE.shiftLeft(1000);
        Class.forName("java.math.MutableBigInteger");
        reaches("hybridGCD", () -> large.gcd(large));
    }

    static double parse(String text) {
        return Double.parseDouble(text);
    }

    static void editOfCallee() throws Exception {
        for (int i = 0; i < 1000; i++) {
            equal(1.5, parse("1.5"));
        }
        Class<?> decimal = Class.forName("jdk.internal.math.FloatingDecimal");
        byte[] bytes = withFailing(ClassFiles.of(decimal), "readJavaFormatString");
        instrumentation.redefineClasses(new ClassDefinition(decimal, bytes));
        reaches("readJavaFormatString", () -> parse("1.5"));
    }

    /** Math.round(double) keeps its bytecode, but the mask of the significand in its pool loses the top bit. */
    static void editOfConstant() throws Exception {
        String bytes = new String(ClassFiles.of(Math.class), StandardCharsets.ISO_8859_1);
        String tail = "\377".repeat(6), edited = bytes.replace("\5\0\17" + tail, "\5\0\7" + tail);
        instrumentation.redefineClasses(new ClassDefinition(Math.class, edited.getBytes(StandardCharsets.ISO_8859_1)));
        for (int i = 0; i < 1000; i++) {
            equal(8, round(12));
        }
    }

    static long round(double value) {
        return Math.round(value);
    }

    public static void main(String[] args) throws Exception {
        editsAtLoading();
        editOfCallee();
        editOfConstant();
    }
}
