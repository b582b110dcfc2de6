// options: -javaagent:$JARS/MethodSetTest.jar -XX:+AllowRedefinitionToAddDeleteMethods
// exports: java.base/jdk.internal.org.objectweb.asm
// modes: int jit stress
package agents;

import static harness.Check.contains;
import static harness.Check.equal;
import static harness.Check.thrown;

import harness.ClassFiles;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import jdk.internal.org.objectweb.asm.ClassVisitor;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;

/** Redefinitions that add and delete methods. */
public class MethodSetTest {
    static Instrumentation instrumentation;

    public static void premain(String argument, Instrumentation given) {
        instrumentation = given;
    }

    static class Target {
        String outer() {
            return first();
        }

        private static String first() {
            return new Throwable().getStackTrace()[0].getMethodName();
        }
    }

    /** Redefines Target from its class file, with one method under a new name. */
    static void rename(String from, String to) throws Exception {
        byte[] original = ClassFiles.named("agents/MethodSetTest$Target");
        byte[] bytes = RedefineTest.edited(original, next -> new ClassVisitor(Opcodes.ASM8, next) {
            @Override
            public MethodVisitor visitMethod(int access, String name, String type, String generic, String[] thrown) {
                MethodVisitor method = super.visitMethod(access, name.replace(from, to), type, generic, thrown);
                return new MethodVisitor(Opcodes.ASM8, method) {
                    @Override
                    public void visitMethodInsn(int opcode, String owner, String name, String type, boolean isInterface) {
                        super.visitMethodInsn(opcode, owner, name.replace(from, to), type, isInterface);
                    }
                };
            }
        });
        instrumentation.redefineClasses(new ClassDefinition(Target.class, bytes));
    }

    static String nestmate() {
        return Target.first();
    }

    public static void main(String[] args) throws Throwable {
        MethodHandle handle = MethodHandles.lookup().findStatic(Target.class, "first", MethodType.methodType(String.class));
        for (int i = 0; i < 500; i++) {
            equal("first", nestmate());
        }
        for (String name : List.of("second", "third")) {
            rename("first", name);
            for (int i = 0; i < 500; i++) {
                equal(name, new Target().outer());
            }
            equal(name, Target.class.getDeclaredMethod(name).invoke(null));
            equal(List.of("outer", name), Arrays.stream(Target.class.getDeclaredMethods()).map(Method::getName).sorted().toList());
            thrown(NoSuchMethodError.class, MethodSetTest::nestmate);
            thrown(NoSuchMethodError.class, handle::invoke);
        }
        contains(thrown(UnsupportedOperationException.class, () -> rename("outer", "other")).getMessage(), "add a method");
    }
}
