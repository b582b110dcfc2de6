// exports: java.base/jdk.internal.org.objectweb.asm
package differential;

import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Type;

/**
 * The classes of one random program, which always ends and always gives the same results.
 *
 * <p>Main has static state and methods that call only earlier ones; run is called often, and marathon, which has long
 * loops, seldom. Node and its subclasses have instance state and virtual methods, which call only Main's first methods.
 * Only the driver makes a NodeLate, and nothing else overrides steady. Lazy is initialised on a rare path, if at all.
 */
final class Program {
    static final String WIDE_TYPES = "BCIJD";
    static final String GRID_TYPES = "ID";
    static final String NODE = "LNode;";
    static final String BASE = "differential/Library$Base";
    static final int ARRAY_LENGTH = 67;
    static final int GRID_ROWS = 16;
    static final int WIDE_LENGTH = 9001;
    static final int APPLY_COST = 150;
    private static final int LEAF_METHODS = 2;
    private static final String OBJECT_LETTERS = "LLPWO";
    private static final List<String> OBJECT_TYPES = List.of(NODE, "L" + BASE + ";", "Ldifferential/Library$Pair;",
            "Ljava/lang/Integer;", "Ljava/util/function/IntUnaryOperator;");

    /** A static method. cost bounds the instructions of one call, roughly. */
    record Method(String owner, String name, String descriptor, int cost) {
        char result() {
            return letter(Type.getReturnType(descriptor).getDescriptor());
        }
    }

    final Random random;
    /** An old program has subroutines and no stack maps. */
    final boolean old;
    final List<Method> methods = new ArrayList<>();
    final Map<String, byte[]> classes = new LinkedHashMap<>();

    Program(long seed) {
        random = new Random(new Random(seed).nextLong());
        old = random.nextInt(8) == 0;
        ClassWriter main = start("Main", "java/lang/Object");
        declareStatics(main);
        for (int i = 0; i < LEAF_METHODS; i++) {
            addMethod(main, 2, APPLY_COST / 3);
        }
        addNodes();
        addLazy();
        for (int left = 1 + random.nextInt(3); left > 0; left--) {
            addMethod(main, 2 + random.nextInt(5), 3000);
        }
        new Statements(this, main, ACC_STATIC, "kernels", "(IJFD)J", 3000).emitKernels();
        methods.add(new Method("Main", "kernels", "(IJFD)J", 3000));
        String descriptor = "(IJFD" + NODE + ")J";
        new Statements(this, main, ACC_STATIC, "run", descriptor, 12000).emitDriver();
        new Statements(this, main, ACC_STATIC | sometimesSynchronized(), "marathon", descriptor, 500000).emitMarathon();
        classes.put("Main", main.toByteArray());
    }

    /** A letter is a primitive's descriptor, or L for a Node, P for a Pair, W for an Integer or O for a lambda. */
    static Type type(char letter) {
        int index = OBJECT_LETTERS.indexOf(letter);
        return Type.getType(index < 0 ? String.valueOf(letter) : OBJECT_TYPES.get(index));
    }

    static char letter(String descriptor) {
        return descriptor.charAt(0) == 'L' ? OBJECT_LETTERS.charAt(OBJECT_TYPES.indexOf(descriptor))
                : descriptor.charAt(0);
    }

    private ClassWriter start(String name, String parent, String... interfaces) {
        ClassWriter writer = new ClassWriter(old ? ClassWriter.COMPUTE_MAXS : ClassWriter.COMPUTE_FRAMES) {
            @Override
            protected String getCommonSuperClass(String one, String other) {
                return one.startsWith("Node") && other.startsWith("Node") ? "Node" : "java/lang/Object";
            }
        };
        int kind = name.equals("Applier") ? ACC_INTERFACE | ACC_ABSTRACT : ACC_SUPER;
        writer.visit(old ? V1_5 : 61, ACC_PUBLIC | kind, name, null, parent, interfaces);
        writer.visitSource(name, null);
        return writer;
    }

    private int sometimesSynchronized() {
        return random.nextInt(7) == 0 ? ACC_SYNCHRONIZED : 0;
    }

    private void declareField(ClassWriter writer, int access, String name) {
        int ordering = random.nextInt(12) == 0 ? ACC_VOLATILE : 0;
        writer.visitField(ACC_PUBLIC | access | ordering, name, type(name.charAt(5)).getDescriptor(), null, null);
    }

    private void declareStatics(ClassWriter main) {
        for (String name : Driver.FIELDS) {
            declareField(main, ACC_STATIC, name);
            for (String family : new String[] {"array", "other", "wide"}) {
                main.visitField(ACC_PUBLIC | ACC_STATIC, name.replace("field", family),
                        "[" + type(name.charAt(5)).getDescriptor(), null, null);
            }
        }
        for (char type : GRID_TYPES.toCharArray()) {
            main.visitField(ACC_PUBLIC | ACC_STATIC, "grid" + type, "[[" + type, null, null);
        }
    }

    private void addMethod(ClassWriter main, int statements, int budget) {
        String[] types = {"I", "I", "I", "J", "F", "D", NODE, NODE, "[I", "[B", "[D", type('P').getDescriptor(),
            type('O').getDescriptor()};
        StringBuilder descriptor = new StringBuilder("(");
        for (int left = random.nextInt(random.nextInt(4) == 0 ? 11 : 4); left > 0; left--) {
            descriptor.append(types[random.nextInt(types.length)]);
        }
        descriptor.append(')').append("IIJJFDBZ".charAt(random.nextInt(8)));
        String name = "method" + methods.size();
        Statements body =
                new Statements(this, main, ACC_STATIC | sometimesSynchronized(), name, descriptor.toString(), budget);
        body.emitMethod(statements);
        methods.add(new Method("Main", name, descriptor.toString(), body.cost));
    }

    private void addLazy() {
        ClassWriter lazy = start("Lazy", "java/lang/Object");
        lazy.visitField(ACC_PUBLIC | ACC_STATIC, "value", "I", null, null);
        MethodVisitor initializer = lazy.visitMethod(ACC_STATIC, "<clinit>", "()V", null, null);
        initializer.visitFieldInsn(GETSTATIC, "differential/Driver", "noise", "I");
        initializer.visitInsn(DUP);
        initializer.visitFieldInsn(PUTSTATIC, "Main", "fieldI", "I");
        initializer.visitFieldInsn(PUTSTATIC, "Lazy", "value", "I");
        initializer.visitInsn(RETURN);
        initializer.visitMaxs(0, 0);
        classes.put("Lazy", lazy.toByteArray());
    }

    private void addNodes() {
        ClassWriter applier = start("Applier", "java/lang/Object");
        applier.visitMethod(ACC_PUBLIC | ACC_ABSTRACT, "apply", "(IJ)I", null, null);
        boolean byDefault = !old && random.nextBoolean();
        if (byDefault) {
            addVirtual(applier, 0, "steady");
        } else {
            applier.visitMethod(ACC_PUBLIC | ACC_ABSTRACT, "steady", "(IJ)I", null, null);
        }
        classes.put("Applier", applier.toByteArray());
        addNode("Node", BASE, true, !byDefault);
        addNode("NodeLeft", "Node", random.nextBoolean(), false);
        addNode("NodeRight", random.nextBoolean() ? "Node" : "NodeLeft", random.nextBoolean(), false);
        addNode("NodeDeep", "NodeRight", random.nextInt(3) == 0, false);
        addNode("NodeLate", random.nextBoolean() ? "Node" : "NodeRight", random.nextBoolean(), true);
    }

    private void addVirtual(ClassWriter writer, int access, String name) {
        new Statements(this, writer, access, name, "(IJ)I", APPLY_COST).emitMethod(name.equals("apply") ? 1 : 0);
    }

    private void addNode(String name, String parent, boolean hasApply, boolean hasSteady) {
        boolean root = name.equals("Node");
        ClassWriter writer = root ? start(name, parent, "Applier") : start(name, parent);
        MethodVisitor constructor = writer.visitMethod(ACC_PUBLIC, "<init>", "(I)V", null, null);
        constructor.visitVarInsn(ALOAD, 0);
        if (root) {
            for (String field : Driver.FIELDS) {
                if (!field.equals("fieldI") && !field.equals("fieldJ")) {
                    declareField(writer, 0, field);
                }
            }
            constructor.visitMethodInsn(INVOKESPECIAL, parent, "<init>", "()V", false);
            constructor.visitVarInsn(ALOAD, 0);
            constructor.visitVarInsn(ILOAD, 1);
            constructor.visitFieldInsn(PUTFIELD, name, "fieldI", "I");
        } else {
            constructor.visitVarInsn(ILOAD, 1);
            constructor.visitMethodInsn(INVOKESPECIAL, parent, "<init>", "(I)V", false);
        }
        constructor.visitInsn(RETURN);
        constructor.visitMaxs(0, 0);
        if (hasApply) {
            addVirtual(writer, sometimesSynchronized(), "apply");
        }
        if (hasSteady) {
            addVirtual(writer, 0, "steady");
        }
        classes.put(name, writer.toByteArray());
    }
}
