package differential;

import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Type;

/**
 * Emits random expressions. A type is one of IJFD, or a letter of {@link Program#type}. Most operations cannot throw;
 * the others are likelier to in later phases, which is when compiled code meets what its profile never saw.
 */
abstract class Expressions {
    static final String NUMBERS = "IIIIJJFD";
    private static final String[] NODES = {"Node", "Node", "NodeLeft", "NodeRight"};
    private static final long[] EDGES = {0, 1, -1, 2, 3, 7, 8, 10, 16, 31, 32, 33, 63, 64, 255, -128, 65535, 1 << 20,
        -1000, Integer.MAX_VALUE, Integer.MIN_VALUE, 1L << 32, 0x9E3779B97F4A7C15L, Long.MAX_VALUE, Long.MIN_VALUE};
    private static final double[] REAL_EDGES = {0.0, -0.0, 1.0, -1.0, 0.5, 2.0, 0.1, -3.75, 1e10, 3e19, 1e-40,
        Double.NaN, Double.POSITIVE_INFINITY};
    static final int TINY_LENGTH = 4;

    /** Only its loop writes a counter. A total always reaches the result. Escape analysis can undo a tiny array. */
    enum Role { PLAIN, COUNTER, TOTAL, TINY }

    record Local(String descriptor, int slot, Role role) {}

    /** Pushes an int that mostly stays within the wide arrays, or within the others. */
    record Index(boolean wide, Runnable emitter) {}

    final Program program;
    final Random random;
    final MethodVisitor out;
    final List<Local> locals = new ArrayList<>();
    /** Those of the enclosing loops, innermost last. */
    final List<Index> indexes = new ArrayList<>();
    private final int budget;
    private final boolean leaf;
    /** How often the code being emitted may run in one call. */
    int repeats = 1;
    int cost;
    /** About how many values have been emitted. Once there are as many as there is room for, nothing more is nested. */
    int size;
    int room = Integer.MAX_VALUE;
    /** Keeps to what a vectoriser can handle. */
    boolean straight;
    private int line;

    Expressions(Program program, MethodVisitor out, int budget) {
        this.program = program;
        this.random = program.random;
        this.out = out;
        this.budget = budget;
        this.leaf = budget <= Program.APPLY_COST;
    }

    final boolean chance(int oneIn) {
        return random.nextInt(oneIn) == 0;
    }

    final char pick(String letters) {
        return letters.charAt(random.nextInt(letters.length()));
    }

    final int pick(int... values) {
        return values[random.nextInt(values.length)];
    }

    final <T> T pick(List<T> values) {
        return values.isEmpty() ? null : values.get(random.nextInt(values.size()));
    }

    /** A number below the count. Each program favours one at each site, so that rare things come in crowds. */
    final int kind(String site, int count) {
        int favourite = program.favourites.computeIfAbsent(site, key -> random.nextInt(1 << 20));
        return (chance(4) ? favourite : random.nextInt(count)) % count;
    }

    final boolean hasRoom() {
        return size < room;
    }

    final boolean affords(int instructions) {
        return cost + (long) repeats * instructions <= budget;
    }

    static char stackType(char type) {
        return "ZBCS".indexOf(type) >= 0 ? 'I' : type;
    }

    static String descriptor(char type) {
        return Program.type(type).getDescriptor();
    }

    final void typed(char type, int intOpcode) {
        out.visitInsn(Program.type(type).getOpcode(intOpcode));
    }

    final void load(Local local) {
        out.visitVarInsn(Type.getType(local.descriptor).getOpcode(ILOAD), local.slot);
    }

    final Local local(String descriptor, Role... roles) {
        return pick(locals.stream().filter(l -> l.descriptor.equals(descriptor) && List.of(roles).contains(l.role))
                .toList());
    }

    private Local readable(char type) {
        return local(descriptor(type), Role.PLAIN, Role.COUNTER);
    }

    /** Stack traces then tell this place from the last. */
    final void newLine() {
        Label label = new Label();
        out.visitLabel(label);
        out.visitLineNumber(++line, label);
    }

    final void constant(char type) {
        long whole = chance(2) ? random.nextInt(12) - 2 : EDGES[random.nextInt(EDGES.length)];
        double real = chance(2) ? random.nextInt(2000) / 16.0 : REAL_EDGES[random.nextInt(REAL_EDGES.length)];
        switch (type) {
            case 'I' -> integer((int) whole);
            case 'J' -> out.visitLdcInsn(whole);
            case 'F' -> out.visitLdcInsn((float) real);
            default -> out.visitLdcInsn(real);
        }
    }

    final void integer(int value) {
        if (value >= -1 && value <= 5) {
            out.visitInsn(ICONST_0 + value);
        } else if (value == (short) value) {
            out.visitIntInsn(value == (byte) value ? BIPUSH : SIPUSH, value);
        } else {
            out.visitLdcInsn(value);
        }
    }

    final void number(char type, long value) {
        if (type == 'J') {
            out.visitLdcInsn(value);
        } else {
            integer((int) value);
        }
    }

    final void callStatic(String owner, String name, String descriptor) {
        out.visitMethodInsn(INVOKESTATIC, owner, name, descriptor, false);
    }

    /** The family is field, array, other, wide or grid. */
    final void staticField(int opcode, String family, char type) {
        String descriptor = (family.equals("field") ? "" : family.equals("grid") ? "[[" : "[") + descriptor(type);
        program.statics.put(family + type, descriptor);
        out.visitFieldInsn(opcode, program.main, family + type, descriptor);
    }

    final void nodeField(int opcode, char type) {
        program.nodeFields.add(type);
        out.visitFieldInsn(opcode, "Node", "field" + type, descriptor(type));
    }

    final void input(String name) {
        out.visitFieldInsn(GETSTATIC, Program.WORLD, name, "I");
    }

    final void nudge() {
        input("nudge" + random.nextInt(3));
    }

    /** An int that differs in each call, so that no condition stays the same for long. */
    final void noise() {
        input("noise");
        integer(random.nextInt(26));
        out.visitInsn(ISHR);
    }

    final void masked(int mask, int depth) {
        value('I', depth);
        integer(mask);
        out.visitInsn(IAND);
    }

    /** A type that is stored as this one. */
    final char storedType(char type) {
        return type == 'I' ? pick("IIIIZBCS") : type;
    }

    final void array(char element, boolean wide) {
        Local local = wide || chance(3) ? null : local("[" + descriptor(element), Role.PLAIN);
        if (local != null) {
            load(local);
        } else if (!wide && Program.GRID_TYPES.indexOf(element) >= 0 && chance(6)) {
            grid(element);
            masked(3, 0);
            out.visitInsn(AALOAD);
        } else {
            staticField(GETSTATIC, wide ? "wide" : chance(2) ? "other" : "array", element);
        }
    }

    final void grid(char element) {
        staticField(GETSTATIC, "grid", element);
    }

    final Index index(int depth, boolean mayBeWide) {
        List<Index> fitting = indexes.stream().filter(index -> mayBeWide || !index.wide).toList();
        if (!fitting.isEmpty() && (straight || !chance(6))) {
            return pick(chance(4) ? fitting : fitting.subList(Math.max(0, fitting.size() - 2), fitting.size()));
        }
        return new Index(false, () -> {
            if (chance(4)) {
                integer(pick(0, 1, 2, Program.ARRAY_LENGTH - 1));
            } else {
                masked(pick(1, 15, 63), depth);
            }
            if (chance(8)) {
                nudge();
                out.visitInsn(IADD);
            }
        });
    }

    /** Pushes an array and an index. */
    final void place(char element, int depth) {
        Local tiny = chance(2) ? local("[" + descriptor(element), Role.TINY) : null;
        if (tiny == null) {
            Index index = index(depth, Program.WIDE_TYPES.indexOf(element) >= 0);
            array(element, index.wide);
            index.emitter.run();
        } else {
            load(tiny);
            if (chance(10)) {
                masked(TINY_LENGTH - 1, 0);
            } else {
                integer(random.nextInt(TINY_LENGTH));
            }
        }
    }

    final void arrayAccess(char element, int intOpcode) {
        newLine();
        typed(element == 'Z' ? 'B' : element, intOpcode);
    }

    final void newNode(int depth) {
        String name = NODES[random.nextInt(NODES.length)];
        out.visitTypeInsn(NEW, name);
        out.visitInsn(DUP);
        value('I', depth);
        out.visitMethodInsn(INVOKESPECIAL, name, "<init>", "(I)V", false);
    }

    /** Its first stores come straight after its allocation, so that a compiler may merge them. */
    final void filledNode() {
        newNode(0);
        for (int left = pick(1, 2, 4, 6); left > 0; left--) {
            char stored = pick("ZBCSIJFDL");
            out.visitInsn(DUP);
            if (stored == 'L' && chance(2)) {
                out.visitInsn(DUP);
            } else {
                value(stackType(stored), 0);
            }
            nodeField(PUTFIELD, stored);
        }
    }

    private void node(int depth) {
        Local local = readable('L');
        switch (kind("node", depth > 0 && !straight ? 16 : 9)) {
            case 0 -> staticField(GETSTATIC, "field", 'L');
            case 9 -> newNode(depth - 1);
            case 10 -> filledNode();
            case 11 -> element('L', depth - 1);
            case 12 -> choice('L', depth - 1);
            case 13 -> nextOrSelf(() -> node(depth - 1));
            case 14 -> call(chance(3) ? pick(Callees.giving("L")) : Callees.MEDDLE, depth - 1);
            case 15 -> {
                node(depth - 1);
                out.visitInsn(DUP);
                staticField(PUTSTATIC, "field", 'L');
            }
            default -> {
                if (local == null) {
                    element('L', 0);
                } else {
                    load(local);
                }
            }
        }
    }

    /** A Pair, an Integer or a lambda. */
    private void libraryObject(char type, int depth) {
        Local local = readable(type);
        if (local != null && (depth <= 0 || chance(2))) {
            load(local);
        } else if (depth > 0 && chance(5)) {
            choice(type, depth - 1);
        } else {
            boolean updates = depth > 0 && type != 'O' && chance(2);
            call(pick(updates ? Callees.updating(type) : Callees.making(type)), depth - 1);
        }
    }

    final void nextOrSelf(Runnable node) {
        Label absent = new Label();
        node.run();
        out.visitInsn(DUP);
        nodeField(GETFIELD, 'L');
        out.visitJumpInsn(IFNULL, absent);
        nodeField(GETFIELD, 'L');
        out.visitLabel(absent);
    }

    private void element(char type, int depth) {
        char element = storedType(type);
        place(element, depth);
        arrayAccess(element, IALOAD);
    }

    /** The test jumps to its label for the second arm. */
    final void either(Consumer<Label> test, Runnable first, Runnable second) {
        Label otherwise = new Label();
        Label end = new Label();
        test.accept(otherwise);
        first.run();
        out.visitJumpInsn(GOTO, end);
        out.visitLabel(otherwise);
        second.run();
        out.visitLabel(end);
    }

    private void choice(char type, int depth) {
        either(label -> jumpUnless(label, depth), () -> value(type, depth), () -> value(type, depth));
    }

    final void jumpByChance(Label target) {
        noise();
        integer(pick(1, 1, 3));
        out.visitInsn(IAND);
        out.visitJumpInsn(pick(IFEQ, IFNE), target);
    }

    /** Falls through only from some phase on, and then only sometimes. */
    final void jumpUnlessRare(Label target) {
        input("phase");
        integer(pick(0, 0, 1));
        out.visitJumpInsn(IF_ICMPLE, target);
        value('I', 1);
        noise();
        out.visitInsn(IADD);
        integer(pick(3, 7, 31));
        out.visitInsn(IAND);
        out.visitJumpInsn(IFNE, target);
    }

    final void jumpUnless(Label target, int depth) {
        char type = pick(NUMBERS);
        switch (straight ? 4 + random.nextInt(7) : kind("test", 11)) {
            case 0, 1 -> jumpUnlessRare(target);
            case 4, 5 -> new Ranges(this).jumpAtBoundary(target);
            case 2 -> {
                node(depth);
                out.visitTypeInsn(INSTANCEOF, chance(6) ? "NodeLate" : NODES[random.nextInt(NODES.length)]);
                out.visitJumpInsn(pick(IFEQ, IFNE), target);
            }
            case 3 -> {
                node(depth);
                node(depth);
                out.visitJumpInsn(pick(IF_ACMPEQ, IF_ACMPNE), target);
            }
            default -> {
                value(type, depth);
                value(type, depth);
                compareAndJump(type, IFEQ + random.nextInt(6), target);
            }
        }
    }

    /** The relation is one from IFEQ to IFLE, and is between the two values on the stack. */
    final void compareAndJump(char type, int relation, Label target) {
        if (type != 'I') {
            compare(type);
        }
        out.visitJumpInsn(type == 'I' ? relation - IFEQ + IF_ICMPEQ : relation, target);
    }

    final void compareUnsignedAndJump(char type, int relation, Label target) {
        callStatic(type == 'I' ? "java/lang/Integer" : "java/lang/Long", "compareUnsigned", "(" + type + type + ")I");
        out.visitJumpInsn(relation, target);
    }

    private void compare(char type) {
        out.visitInsn(type == 'J' ? LCMP : (type == 'F' ? FCMPL : DCMPL) + random.nextInt(2));
    }

    final void convert(char from, char to) {
        int source = "IJFD".indexOf(from);
        int target = "IJFD".indexOf(to);
        if (source != target) {
            out.visitInsn(I2L + 3 * source + target - (target > source ? 1 : 0));
        }
    }

    /** Combines the value on the stack with another. */
    final void combine(char type, int depth) {
        boolean whole = type == 'I' || type == 'J';
        int opcode = whole ? pick(IADD, IADD, ISUB, IMUL, IDIV, IREM, IAND, IOR, IXOR, IXOR, ISHL, ISHR, IUSHR)
                : pick(IADD, IADD, ISUB, ISUB, IMUL, IMUL, IDIV, IDIV, IREM);
        if (straight && (opcode == IREM || whole && opcode == IDIV)) {
            opcode = IADD;
        }
        if (whole && (opcode == IDIV || opcode == IREM)) {
            divisor(type, depth);
        } else {
            value(opcode >= ISHL && opcode <= IUSHR ? 'I' : type, depth);
        }
        newLine();
        typed(type, opcode);
    }

    private void divisor(char type, int depth) {
        if (chance(2)) {
            integer(pick(1, -1, 2, 3, 7, 8, -8, 10, 1000, Integer.MIN_VALUE));
            convert('I', type);
            return;
        }
        value(type, depth);
        if (chance(4)) {
            integer(1);
            nudge();
            out.visitInsn(ISUB);
        } else {
            integer(1);
        }
        convert('I', type);
        typed(type, IOR);
    }

    private void arguments(Type[] parameters, int from, int depth) {
        for (int i = from; i < parameters.length; i++) {
            if (parameters[i].getSort() == Type.ARRAY) {
                array(parameters[i].getDescriptor().charAt(1), false);
            } else {
                value(Program.letter(parameters[i].getDescriptor()), depth);
            }
        }
    }

    /** The first so many arguments are on the stack. Gives the type that it pushed. */
    final char finishCall(Program.Method callee, int pushed, int depth) {
        arguments(Type.getArgumentTypes(callee.descriptor()), pushed, depth);
        cost += repeats * callee.cost();
        newLine();
        callStatic(callee.owner(), callee.name(), callee.descriptor());
        if (callee.result() == 'L') {
            out.visitTypeInsn(CHECKCAST, "Node");
        }
        return stackType(callee.result());
    }

    final char call(Program.Method callee, int depth) {
        return finishCall(callee, 0, depth);
    }

    private char libraryCall(int depth) {
        boolean idiom = !straight && !chance(3) && affords(Callees.IDIOM_COST);
        List<Program.Method> callees = idiom ? Callees.giving("ZIJFD") : Callees.ARITHMETIC;
        return call(callees.get(kind("library", callees.size())), depth);
    }

    final boolean mayCallVirtuals() {
        return !leaf && affords(Program.APPLY_COST);
    }

    /** The receiver is on the stack. */
    final void virtualCall(int depth) {
        cost += repeats * Program.APPLY_COST;
        size += 4;
        boolean throughInterface = chance(3);
        String name = kind("virtual", 2) == 0 ? "apply" : "steady";
        program.virtuals.add(name);
        arguments(Type.getArgumentTypes("(IJ)I"), 0, depth);
        newLine();
        out.visitMethodInsn(throughInterface ? INVOKEINTERFACE : INVOKEVIRTUAL, throughInterface ? "Applier" : "Node",
                name, "(IJ)I", throughInterface);
    }

    private char programCall(int depth) {
        if (chance(2) && mayCallVirtuals()) {
            node(depth);
            virtualCall(depth);
            return 'I';
        }
        Program.Method callee = pick(program.methods);
        return callee == null || !affords(callee.cost()) ? libraryCall(depth) : call(callee, depth);
    }

    private void throughBox(char type) {
        String box = "java/lang/" + new String[] {"Integer", "Long", "Float", "Double"}["IJFD".indexOf(type)];
        callStatic(box, "valueOf", "(" + type + ")L" + box + ";");
        out.visitMethodInsn(INVOKEVIRTUAL, box, Program.type(type).getClassName() + "Value", "()" + type, false);
    }

    /** Mixes a value with an int and a long, with the shuffles that javac uses only for assignments. */
    private void shuffled(char type, int depth) {
        boolean single = Program.type(type).getSize() == 1;
        char below = pick("IJ");
        value(below, depth);
        value(type, depth);
        out.visitInsn(single ? (below == 'I' ? DUP_X1 : DUP_X2) : (below == 'I' ? DUP2_X1 : DUP2_X2));
        convert(type, below);
        typed(below, ISUB);
        convert(below, type);
        if (single && chance(2)) {
            out.visitInsn(SWAP);
        }
        typed(type, ISUB);
    }

    private void converted(char type, int depth) {
        char from = pick(NUMBERS);
        value(from, depth);
        if (from == 'I' && chance(2)) {
            out.visitInsn(pick(I2B, I2C, I2S));
        } else if (from != 'I' && chance(5)) {
            value(from, depth);
            compare(from);
            from = 'I';
        }
        convert(from, type);
    }

    private void simple(char type) {
        Local local = readable(type);
        char stored = storedType(type);
        if (chance(4)) {
            constant(type);
        } else if (chance(8)) {
            noise();
            convert('I', type);
        } else if (local == null || chance(7)) {
            staticField(GETSTATIC, "field", stored);
        } else {
            load(local);
        }
    }

    final void value(char type, int depth) {
        cost += repeats;
        size++;
        if (type == 'L') {
            node(depth);
            return;
        }
        if (NUMBERS.indexOf(type) < 0) {
            libraryObject(type, depth);
            return;
        }
        int below = depth - 1;
        switch (depth <= 0 ? 0 : straight ? pick(0, 3, 3, 3, 3, 8, 10, 11, 20, 20, 20, 20) : kind("value", 25)) {
            case 0, 1, 2 -> simple(type);
            case 3, 4, 5 -> element(type, below);
            case 6, 7 -> {
                char stored = storedType(type);
                node(below);
                nodeField(GETFIELD, stored);
            }
            case 8, 9 -> converted(type, below);
            case 10 -> choice(type, below);
            case 11, 15 -> convert(libraryCall(below), type);
            case 16 -> convert(new Ranges(this).testedElement(), type);
            case 12, 17 -> convert(programCall(below), type);
            case 13 -> {
                value(type, below);
                if (chance(3)) {
                    throughBox(type);
                } else {
                    typed(type, INEG);
                }
            }
            case 14 -> shuffled(type, below);
            default -> {
                value(type, below);
                combine(type, below);
            }
        }
    }
}
