// exports: java.base/jdk.internal.org.objectweb.asm
package differential;

import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Type;

/**
 * The classes of one random program, which always ends and always gives the same results.
 *
 * <p>Main, whose name ends with the seed, has static state and methods that call only earlier ones. Entry, which is not
 * compiled, calls those: run often, and marathon, for long loops, seldom. Node and its subclasses have instance state
 * and virtual methods, which call only Main's first methods. Only the driver makes a NodeLate, and nothing else
 * overrides steady. Lazy is initialised on a rare path, if at all.
 *
 * <p>Most programs have one short method, since GCC's time grows faster than a method does, and a fault in a short one
 * is likelier to reach the result.
 */
final class Program {
    static final String WIDE_TYPES = "BCIJD";
    static final String GRID_TYPES = "ID";
    static final String NODE = "LNode;";
    static final String BASE = "differential/Base";
    static final String WORLD = "differential/World";
    static final int ARRAY_LENGTH = 67;
    static final int GRID_ROWS = 16;
    static final int WIDE_LENGTH = 9001;
    static final int APPLY_COST = 150;
    private static final int METHOD_COST = 3000;
    private static final String ENTRY = "(IJFD" + NODE + ")J";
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
    final String main;
    final List<Method> methods = new ArrayList<>();
    final Map<String, ClassWriter> writers = new HashMap<>();
    final Map<String, Integer> favourites = new HashMap<>();
    /* Those that the code has named. */
    final Map<String, String> statics = new LinkedHashMap<>();
    final Set<Character> nodeFields = new HashSet<>();
    final Set<String> virtuals = new HashSet<>();
    /** A method with a subroutine is never compiled, so a program's last has none. */
    boolean hasSubroutines;
    /** An old program has no stack maps. */
    private final boolean old;

    Program(long seed) {
        random = new Random(new Random(seed).nextLong());
        main = "Main" + seed;
        hasSubroutines = old = random.nextInt(8) == 0;
        start(main, "java/lang/Object");
        boolean large = random.nextInt(100) == 0;
        int leaves = large ? 2 : random.nextInt(5) == 0 ? 1 : 0;
        for (int left = leaves; left > 0; left--) {
            addMethod(randomDescriptor(), APPLY_COST / 3, body -> body.emitMethod(large ? 2 : 1));
        }
        if (large) {
            addLargeMethods();
        } else {
            addSmallMethods();
        }
        addEntry(large || random.nextInt(30) == 0);
        methods.subList(leaves, methods.size()).clear();
        addNodes();
        declareFields();
    }

    private void addLargeMethods() {
        for (int left = 1 + random.nextInt(3); left > 0; left--) {
            addMethod(randomDescriptor(), METHOD_COST, body -> body.emitMethod(2 + random.nextInt(5)));
        }
        addMethod("(IJFD)J", METHOD_COST, body -> body.emitKernels(2));
        addCaller(methods);
    }

    private void addSmallMethods() {
        hasSubroutines = false;
        if (random.nextInt(4) == 0) {
            addMethod("(I)J", METHOD_COST, body -> body.emitKernels(1));
        } else {
            int values = (int) (12 / Math.sqrt(random.nextDouble(0.02, 1)));
            addMethod(randomDescriptor(), METHOD_COST, body -> body.emitStudy(values));
        }
        if (random.nextInt(16) == 0) {
            addCaller(methods.subList(methods.size() - 1, methods.size()));
        }
    }

    private void addCaller(List<Method> callees) {
        addMethod(ENTRY, 4 * METHOD_COST, body -> body.emitCalls(callees, 1));
    }

    private void addEntry(boolean hasMarathon) {
        ClassWriter entry = start("Entry", "java/lang/Object");
        new Statements(this, entry, ACC_STATIC, "run", ENTRY, 0).emitEntry(methods.get(methods.size() - 1));
        int first = methods.size();
        if (hasMarathon) {
            addMethod(ENTRY, 500000, Statements::emitMarathon);
        }
        new Statements(this, entry, ACC_STATIC, "marathon", ENTRY, 0)
                .emitCalls(methods.subList(first, methods.size()), 0);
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
        /* No two programs have a class in common. */
        writer.visitSource(main, null);
        writers.put(name, writer);
        return writer;
    }

    private int sometimesSynchronized() {
        return random.nextInt(7) == 0 ? ACC_SYNCHRONIZED : 0;
    }

    private void declareField(String owner, int access, String name, String descriptor) {
        int ordering = name.startsWith("field") && random.nextInt(12) == 0 ? ACC_VOLATILE : 0;
        writers.get(owner).visitField(ACC_PUBLIC | access | ordering, name, descriptor, null, null);
    }

    /** A node also has some that nothing names, so that its layout varies. Base has the int and the long. */
    private void declareFields() {
        statics.forEach((name, descriptor) -> declareField(main, ACC_STATIC, name, descriptor));
        for (char type : "ZBCSFDL".toCharArray()) {
            if (nodeFields.contains(type) || random.nextInt(4) == 0) {
                declareField("Node", 0, "field" + type, type(type).getDescriptor());
            }
        }
    }

    private String randomDescriptor() {
        String[] types = {"I", "I", "I", "J", "F", "D", NODE, NODE, "[I", "[B", "[D", type('P').getDescriptor(),
            type('O').getDescriptor()};
        StringBuilder descriptor = new StringBuilder("(");
        for (int left = random.nextInt(random.nextInt(4) == 0 ? 11 : 4); left > 0; left--) {
            descriptor.append(types[random.nextInt(types.length)]);
        }
        return descriptor.append(')').append("IIIJJJJFDBZ".charAt(random.nextInt(11))).toString();
    }

    private void addMethod(String descriptor, int budget, Consumer<Statements> emitter) {
        String name = "method" + methods.size();
        Statements body =
                new Statements(this, writers.get(main), ACC_STATIC | sometimesSynchronized(), name, descriptor, budget);
        emitter.accept(body);
        methods.add(new Method(main, name, descriptor, body.cost));
    }

    void addLazy() {
        statics.put("fieldI", "I");
        ClassWriter lazy = start("Lazy", "java/lang/Object");
        lazy.visitField(ACC_PUBLIC | ACC_STATIC, "value", "I", null, null);
        MethodVisitor initializer = lazy.visitMethod(ACC_STATIC, "<clinit>", "()V", null, null);
        initializer.visitFieldInsn(GETSTATIC, WORLD, "noise", "I");
        initializer.visitInsn(DUP);
        initializer.visitFieldInsn(PUTSTATIC, main, "fieldI", "I");
        initializer.visitFieldInsn(PUTSTATIC, "Lazy", "value", "I");
        initializer.visitInsn(RETURN);
        initializer.visitMaxs(0, 0);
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
        addNode("Node", BASE, true, !byDefault);
        addNode("NodeLeft", "Node", random.nextBoolean(), false);
        addNode("NodeRight", random.nextBoolean() ? "Node" : "NodeLeft", random.nextBoolean(), false);
        addNode("NodeDeep", "NodeRight", random.nextInt(3) == 0, false);
        addNode("NodeLate", random.nextBoolean() ? "Node" : "NodeRight", random.nextBoolean(), true);
    }

    private void addVirtual(ClassWriter writer, int access, String name) {
        if (virtuals.contains(name)) {
            Statements body = new Statements(this, writer, access, name, "(IJ)I", APPLY_COST);
            body.room = 6;
            body.emitMethod(name.equals("apply") ? 1 : 0);
        }
    }

    private void addNode(String name, String parent, boolean hasApply, boolean hasSteady) {
        boolean root = name.equals("Node");
        ClassWriter writer = root ? start(name, parent, "Applier") : start(name, parent);
        MethodVisitor constructor = writer.visitMethod(ACC_PUBLIC, "<init>", "(I)V", null, null);
        constructor.visitVarInsn(ALOAD, 0);
        if (root) {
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
    }
}
