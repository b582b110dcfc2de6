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
 * <p>Main has static state and methods that call only earlier ones. Node and its subclasses have instance state and a
 * virtual method, which calls only Main's first methods. Only the driver makes a NodeLate.
 */
final class Program {
    static final String PRIMITIVES = "ZBCSIJFD";
    static final String NODE = "LNode;";
    static final int ARRAY_LENGTH = 67;
    static final int LEAF_METHODS = 2;
    static final int APPLY_COST = 150;

    /** cost bounds the instructions of one call, roughly. */
    record Method(String name, String descriptor, int cost) {}

    final Random random;
    /** An old program has subroutines and no stack maps. */
    final boolean old;
    final List<Method> methods = new ArrayList<>();
    final Map<String, byte[]> classes = new LinkedHashMap<>();

    Program(long seed) {
        random = new Random(new Random(seed).nextLong());
        old = random.nextInt(5) == 0;
        ClassWriter main = start("Main", "java/lang/Object");
        declareFields(main, ACC_STATIC);
        main.visitField(ACC_PUBLIC | ACC_STATIC, "phase", "I", null, null);
        main.visitField(ACC_PUBLIC | ACC_STATIC, "noise", "I", null, null);
        for (char type : PRIMITIVES.toCharArray()) {
            main.visitField(ACC_PUBLIC | ACC_STATIC, "array" + type, "[" + type, null, null);
        }
        main.visitField(ACC_PUBLIC | ACC_STATIC, "arrayL", "[" + NODE, null, null);
        for (int i = 0; i < LEAF_METHODS; i++) {
            addMethod(main, 2, APPLY_COST / 3);
        }
        addNodes();
        for (int left = 1 + random.nextInt(3); left > 0; left--) {
            addMethod(main, 3 + random.nextInt(6), 3000);
        }
        new Statements(this, main, ACC_STATIC, "run", "(IJFD" + NODE + ")J", 12000).emitDriver();
        classes.put("Main", main.toByteArray());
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
        return writer;
    }

    private void declareFields(ClassWriter writer, int access) {
        for (char type : PRIMITIVES.toCharArray()) {
            int ordering = random.nextInt(10) == 0 ? ACC_VOLATILE : 0;
            writer.visitField(ACC_PUBLIC | access | ordering, "field" + type, String.valueOf(type), null, null);
        }
        writer.visitField(ACC_PUBLIC | access, "fieldL", NODE, null, null);
    }

    private void addMethod(ClassWriter main, int statements, int budget) {
        String[] types = {"I", "I", "J", "F", "D", NODE, "[I"};
        StringBuilder descriptor = new StringBuilder("(");
        for (int left = random.nextInt(random.nextInt(4) == 0 ? 11 : 4); left > 0; left--) {
            descriptor.append(types[random.nextInt(types.length)]);
        }
        descriptor.append(')').append("IIJJFDBZ".charAt(random.nextInt(8)));
        String name = "method" + methods.size();
        int access = ACC_STATIC | (random.nextInt(8) == 0 ? ACC_SYNCHRONIZED : 0);
        Statements body = new Statements(this, main, access, name, descriptor.toString(), budget);
        body.emitMethod(statements);
        methods.add(new Method(name, descriptor.toString(), body.cost));
    }

    private void addNodes() {
        ClassWriter applier = start("Applier", "java/lang/Object");
        applier.visitMethod(ACC_PUBLIC | ACC_ABSTRACT, "apply", "(IJ)I", null, null);
        classes.put("Applier", applier.toByteArray());
        addNode("Node", "java/lang/Object", true);
        addNode("NodeLeft", "Node", random.nextBoolean());
        addNode("NodeRight", random.nextBoolean() ? "Node" : "NodeLeft", random.nextBoolean());
        addNode("NodeLate", random.nextBoolean() ? "Node" : "NodeRight", true);
    }

    private void addNode(String name, String parent, boolean overrides) {
        boolean root = name.equals("Node");
        ClassWriter writer = root ? start(name, parent, "Applier") : start(name, parent);
        MethodVisitor constructor = writer.visitMethod(ACC_PUBLIC, "<init>", "(I)V", null, null);
        constructor.visitVarInsn(ALOAD, 0);
        if (root) {
            declareFields(writer, 0);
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
        if (overrides) {
            int access = random.nextInt(6) == 0 ? ACC_SYNCHRONIZED : 0;
            new Statements(this, writer, access, "apply", "(IJ)I", APPLY_COST).emitMethod(1);
        }
        classes.put(name, writer.toByteArray());
    }

    static Type type(char letter) {
        return Type.getType(letter == 'L' ? NODE : String.valueOf(letter));
    }
}
