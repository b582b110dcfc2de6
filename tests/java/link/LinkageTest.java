// exports: java.base/jdk.internal.org.objectweb.asm
package link;

import static harness.Check.check;
import static harness.Check.equal;
import static harness.Check.thrown;
import static jdk.internal.org.objectweb.asm.Opcodes.*;

import harness.Constructors;
import java.lang.reflect.InvocationTargetException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Handle;
import jdk.internal.org.objectweb.asm.MethodVisitor;

/** Hierarchies that javac would not write. */
public class LinkageTest {
    static final String OBJECT = "java/lang/Object", TEXT = "()Ljava/lang/String;";
    static final int INTERFACE = ACC_PUBLIC | ACC_INTERFACE | ACC_ABSTRACT;

    static class Classes extends ClassLoader {
        final Map<String, ClassWriter> writers = new HashMap<>();
        int version = V11;

        ClassWriter add(int access, String name, String parent, String... interfaces) {
            ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
            writer.visit(version, access, name, null, parent, interfaces);
            if ((access & ACC_INTERFACE) == 0) {
                Constructors.addDefault(writer, parent);
            }
            writers.put(name.replace('/', '.'), writer);
            return writer;
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            if (!writers.containsKey(name)) {
                throw new ClassNotFoundException(name);
            }
            byte[] bytes = writers.get(name).toByteArray();
            return defineClass(name, bytes, 0, bytes.length);
        }

        /** What owner.who() gives on a new instance, when called from owner's package. */
        Object who(String owner, String instance) throws Throwable {
            boolean isInterface = loadClass(owner.replace('/', '.')).isInterface();
            String caller = owner + "Caller" + writers.size();
            method(add(ACC_PUBLIC, caller, OBJECT), ACC_PUBLIC | ACC_STATIC, "call", TEXT, code -> {
                code.visitTypeInsn(NEW, instance);
                code.visitInsn(DUP);
                code.visitMethodInsn(INVOKESPECIAL, instance, "<init>", "()V", false);
                code.visitMethodInsn(isInterface ? INVOKEINTERFACE : INVOKEVIRTUAL, owner, "who", TEXT, isInterface);
                code.visitInsn(ARETURN);
            });
            try {
                return loadClass(caller.replace('/', '.')).getMethod("call").invoke(null);
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        }
    }

    static void method(ClassWriter writer, int access, String name, String type, Consumer<MethodVisitor> body) {
        MethodVisitor code = writer.visitMethod(access, name, type, null, null);
        body.accept(code);
        code.visitMaxs(0, 0);
    }

    static void says(ClassWriter writer, int access, String answer) {
        method(writer, access, "who", TEXT, code -> {
            code.visitLdcInsn(answer);
            code.visitInsn(ARETURN);
        });
    }

    /** The verifier lets any object pass for an interface, so the call itself must refuse it. */
    static void strangerAsReceiverOfPrivateMethod() throws Throwable {
        for (int opcode : new int[] {INVOKESPECIAL, INVOKEINTERFACE}) {
            Classes classes = new Classes();
            ClassWriter face = classes.add(INTERFACE, "Face", OBJECT);
            says(face, ACC_PRIVATE, "Face");
            method(face, ACC_PUBLIC | ACC_STATIC, "call", "(Ljava/lang/String;)Ljava/lang/String;", code -> {
                code.visitVarInsn(ALOAD, 0);
                code.visitMethodInsn(opcode, "Face", "who", TEXT, true);
                code.visitInsn(ARETURN);
            });
            var call = classes.loadClass("Face").getMethod("call", String.class);
            equal(opcode == INVOKESPECIAL ? IllegalAccessError.class : IncompatibleClassChangeError.class,
                    thrown(InvocationTargetException.class, () -> call.invoke(null, "")).getCause().getClass());
        }
    }

    static void superCallPassesOverStaticMethod() throws Throwable {
        Classes classes = new Classes();
        says(classes.add(ACC_PUBLIC, "Top", OBJECT), ACC_PUBLIC, "Top");
        says(classes.add(ACC_PUBLIC, "Middle", "Top"), ACC_PUBLIC | ACC_STATIC, "Middle");
        method(classes.add(ACC_PUBLIC | ACC_SUPER, "Bottom", "Middle"), ACC_PUBLIC, "who", TEXT, code -> {
            code.visitVarInsn(ALOAD, 0);
            code.visitMethodInsn(INVOKESPECIAL, "Top", "who", TEXT, false);
            code.visitInsn(ARETURN);
        });
        equal("Top", classes.who("Bottom", "Bottom"));
    }

    static void packagePrivateOverriding() throws Throwable {
        Classes classes = new Classes();
        says(classes.add(ACC_PUBLIC, "p/A", OBJECT), 0, "A");
        says(classes.add(ACC_PUBLIC, "q/Stranger", "p/A"), ACC_PUBLIC, "Stranger");
        says(classes.add(ACC_PUBLIC, "p/Back", "q/Stranger"), 0, "Back");
        says(classes.add(ACC_PUBLIC, "p/Widens", "p/A"), ACC_PUBLIC, "Widens");
        says(classes.add(ACC_PUBLIC, "q/Through", "p/Widens"), ACC_PUBLIC, "Through");
        equal("A", classes.who("p/A", "q/Stranger"));
        equal("Back", classes.who("p/A", "p/Back"));
        equal("Back", classes.who("q/Stranger", "p/Back"));
        equal("Through", classes.who("p/A", "q/Through"));
    }

    /** Narrows hides the public method from other packages, but only a recent class overrides past it. */
    static void overridingByVersion() throws Throwable {
        Classes classes = new Classes();
        says(classes.add(ACC_PUBLIC, "p/A", OBJECT), ACC_PUBLIC, "A");
        says(classes.add(ACC_PUBLIC, "p/Narrows", "p/A"), 0, "Narrows");
        says(classes.add(ACC_PUBLIC, "q/Recent", "p/Narrows"), ACC_PUBLIC, "Recent");
        classes.version = V1_6;
        says(classes.add(ACC_PUBLIC, "q/Old", "p/Narrows"), ACC_PUBLIC, "Old");
        equal("Recent", classes.who("p/A", "q/Recent"));
        equal("Narrows", classes.who("p/A", "q/Old"));
        equal("Old", classes.who("q/Old", "q/Old"));
    }

    static void missingImplementations() {
        Classes classes = new Classes();
        classes.add(INTERFACE, "Face", OBJECT).visitMethod(ACC_PUBLIC | ACC_ABSTRACT, "who", TEXT, null, null);
        method(classes.add(INTERFACE, "Helper", OBJECT), ACC_PUBLIC, "help", "()V", code -> code.visitInsn(RETURN));
        classes.add(ACC_PUBLIC, "Plain", OBJECT, "Face");
        classes.add(ACC_PUBLIC, "HelpedLater", "Plain", "Helper");
        classes.add(ACC_PUBLIC, "Base", OBJECT, "Face", "Helper");
        classes.add(ACC_PUBLIC, "p/Helped", "Base");
        classes.add(ACC_PUBLIC, "Shy", OBJECT, "Face").visitMethod(ACC_PROTECTED | ACC_ABSTRACT, "who", TEXT, null, null);
        thrown(IllegalAccessError.class, () -> classes.who("Face", "Shy"));
        equal("Receiver class HelpedLater does not define or inherit an implementation of the resolved method "
                + "'abstract java.lang.String who()' of interface Face.",
                thrown(AbstractMethodError.class, () -> classes.who("Plain", "HelpedLater")).getMessage());
        equal("Method p/Helped.who()Ljava/lang/String; is abstract",
                thrown(AbstractMethodError.class, () -> classes.who("Base", "p/Helped")).getMessage());
    }

    static void handleOfMissingMember(int kind, String descriptor, String error) throws Throwable {
        Classes classes = new Classes();
        method(classes.add(ACC_PUBLIC, "User", OBJECT), ACC_PUBLIC | ACC_STATIC, "use", "()V", code -> {
            code.visitLdcInsn(new Handle(kind, "User", "gone", descriptor, false));
            code.visitInsn(RETURN);
        });
        equal(error, thrown(InvocationTargetException.class,
                () -> classes.loadClass("User").getMethod("use").invoke(null)).getCause().toString());
    }

    static void defaults() throws Throwable {
        Classes classes = new Classes();
        says(classes.add(INTERFACE, "I", OBJECT), ACC_PUBLIC, "I");
        says(classes.add(INTERFACE, "J", OBJECT), ACC_PUBLIC, "J");
        says(classes.add(INTERFACE, "Both", OBJECT, "I", "J"), ACC_PUBLIC, "Both");
        classes.add(ACC_PUBLIC, "Torn", OBJECT, "I", "J");
        classes.add(ACC_PUBLIC, "Settled", "Torn", "Both");
        says(classes.add(ACC_PUBLIC, "Private", OBJECT, "I"), ACC_PRIVATE, "Private");
        classes.add(ACC_PUBLIC, "Other", OBJECT);
        equal("Conflicting default methods: I.who J.who",
                thrown(IncompatibleClassChangeError.class, () -> classes.who("Torn", "Torn")).getMessage());
        equal("Both", classes.who("Torn", "Settled"));
        equal("Both", classes.who("J", "Settled"));
        equal("I", classes.who("I", "Private"));
        equal("Class Other does not implement the requested interface I",
                thrown(IncompatibleClassChangeError.class, () -> classes.who("I", "Other")).getMessage());
    }

    /** Deeper than the display, over a lattice with 2^40 paths. */
    static void deepHierarchies() throws Throwable {
        Classes classes = new Classes();
        says(classes.add(INTERFACE, "L0", OBJECT), ACC_PUBLIC, "L0");
        classes.add(INTERFACE, "R0", OBJECT);
        classes.add(ACC_PUBLIC, "C0", OBJECT).visitField(ACC_PUBLIC, "base", "I", null, null);
        int depth = 40;
        for (int i = 1; i <= depth; i++) {
            classes.add(INTERFACE, "L" + i, OBJECT, "L" + (i - 1), "R" + (i - 1));
            classes.add(INTERFACE, "R" + i, OBJECT, "L" + (i - 1), "R" + (i - 1));
            classes.add(ACC_PUBLIC, "C" + i, "C" + (i - 1), "L" + i);
        }
        equal("L0", classes.who("R" + (depth - 1), "C" + depth));
        for (int i = 0; i <= depth; i++) {
            Class<?> one = classes.loadClass("C" + i), middle = classes.loadClass("C" + depth / 2);
            equal(i >= depth / 2, middle.isAssignableFrom(one));
            equal(i >= depth / 2, middle.arrayType().arrayType().isAssignableFrom(one.arrayType().arrayType()));
            check(Cloneable[].class.isAssignableFrom(one.arrayType().arrayType()), "arrays are Cloneable");
        }
    }

    static void failuresStay() throws Throwable {
        Classes classes = new Classes();
        classes.add(ACC_PUBLIC, "Egg", "Hen");
        classes.add(ACC_PUBLIC, "Hen", "Egg");
        thrown(ClassCircularityError.class, () -> classes.loadClass("Egg"));
        method(classes.add(ACC_PUBLIC, "User", OBJECT), ACC_PUBLIC | ACC_STATIC, "use", "()V", code -> {
            code.visitTypeInsn(NEW, "Late");
            code.visitInsn(RETURN);
        });
        for (int attempt = 0; attempt < 2; attempt++) {
            Throwable error = thrown(InvocationTargetException.class,
                    () -> classes.loadClass("User").getMethod("use").invoke(null)).getCause();
            equal("java.lang.NoClassDefFoundError: Late", error.toString());
            equal(ClassNotFoundException.class, error.getCause().getClass());
            classes.add(ACC_PUBLIC, "Late", OBJECT);
        }
    }

    public static void main(String[] args) throws Throwable {
        packagePrivateOverriding();
        superCallPassesOverStaticMethod();
        strangerAsReceiverOfPrivateMethod();
        overridingByVersion();
        missingImplementations();
        handleOfMissingMember(H_INVOKESTATIC, "(LAbsent;)V", "java.lang.NoSuchMethodError: 'void User.gone(Absent)'");
        handleOfMissingMember(H_GETSTATIC, "LAbsent;", "java.lang.NoSuchFieldError: gone");
        defaults();
        deepHierarchies();
        failuresStay();
    }
}
