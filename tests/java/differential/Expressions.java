package differential;

import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Type;

/**
 * Emits random expressions. A type is one of IJFD, or L for a Node. Most operations cannot throw; the others are
 * likelier to in later phases, which is when compiled code meets what its profile never saw.
 */
abstract class Expressions {
    static final String NUMBERS = "IIIIJJFD";
    private static final String[] NODES = {"Node", "Node", "NodeLeft", "NodeRight"};
    private static final long[] EDGES = {0, 1, -1, 2, 3, 7, 8, 10, 16, 31, 32, 33, 63, 64, 255, -128, 65535, 1 << 20,
        -1000, Integer.MAX_VALUE, Integer.MIN_VALUE, 1L << 32, 0x9E3779B97F4A7C15L, Long.MAX_VALUE, Long.MIN_VALUE};
    private static final double[] REAL_EDGES = {0.0, -0.0, 1.0, -1.0, 0.5, 2.0, 0.1, -3.75, 1e10, 3e19, 1e-40,
        Double.NaN, Double.POSITIVE_INFINITY};
    private static final String[] LIBRARY = {"Math.min(II)I", "Math.max(II)I", "Math.abs(I)I", "Math.min(JJ)J",
        "Math.max(JJ)J", "Math.abs(J)J", "Math.min(FF)F", "Math.max(FF)F", "Math.abs(F)F", "Math.min(DD)D",
        "Math.max(DD)D", "Math.abs(D)D", "Math.sqrt(D)D", "Math.floor(D)D", "Math.ceil(D)D", "Math.rint(D)D",
        "Math.round(F)I", "Math.round(D)J", "Math.multiplyHigh(JJ)J", "Integer.bitCount(I)I",
        "Integer.numberOfLeadingZeros(I)I", "Integer.numberOfTrailingZeros(I)I", "Integer.reverseBytes(I)I",
        "Integer.rotateLeft(II)I", "Integer.compareUnsigned(II)I", "Long.bitCount(J)I", "Long.reverseBytes(J)J",
        "Long.numberOfLeadingZeros(J)I", "Long.numberOfTrailingZeros(J)I", "Long.rotateRight(JI)J",
        "Float.floatToIntBits(F)I", "Double.doubleToLongBits(D)J", "Math.signum(F)F"};

    /** A counter is an int that only its loop writes, and that mostly stays within the arrays. */
    record Local(String descriptor, int slot, boolean counter) {}

    final Program program;
    final Random random;
    final MethodVisitor out;
    final List<Local> locals = new ArrayList<>();
    private final int budget;
    private final boolean leaf;
    /** How often the code being emitted may run in one call. */
    int repeats = 1;
    int cost;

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

    final Local local(String descriptor, boolean forWriting) {
        return pick(locals.stream().filter(l -> l.descriptor.equals(descriptor) && !(forWriting && l.counter)).toList());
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

    final void phase() {
        out.visitFieldInsn(GETSTATIC, "Main", "phase", "I");
    }

    /** An int that differs in each call, so that no condition stays the same for long. */
    private void noise() {
        out.visitFieldInsn(GETSTATIC, "Main", "noise", "I");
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

    final void array(char element) {
        Local local = chance(3) ? null : local("[" + descriptor(element), false);
        if (local != null) {
            load(local);
        } else {
            out.visitFieldInsn(GETSTATIC, "Main", "array" + element, "[" + descriptor(element));
        }
    }

    final void index(int depth) {
        Local counter = chance(5) ? null : pick(locals.stream().filter(Local::counter).toList());
        if (counter == null) {
            masked(pick(1, 15, 63), depth);
        } else {
            load(counter);
        }
        if (chance(4)) {
            integer(pick(1, 1, 2, 3));
            out.visitInsn(IADD);
        } else if (chance(12)) {
            phase();
            out.visitInsn(pick(IADD, ISUB, ISHL));
        }
    }

    final void arrayAccess(char element, int intOpcode) {
        typed(element == 'Z' ? 'B' : element, intOpcode);
    }

    final void newNode(int depth) {
        String name = NODES[random.nextInt(NODES.length)];
        out.visitTypeInsn(NEW, name);
        out.visitInsn(DUP);
        value('I', depth);
        out.visitMethodInsn(INVOKESPECIAL, name, "<init>", "(I)V", false);
    }

    private void node(int depth) {
        Local local = local(Program.NODE, false);
        switch (random.nextInt(depth > 0 ? 14 : 9)) {
            case 0 -> out.visitFieldInsn(GETSTATIC, "Main", "fieldL", Program.NODE);
            case 9, 10 -> newNode(depth - 1);
            case 11 -> element('L', depth - 1);
            case 12 -> choice('L', depth - 1);
            case 13 -> nextOrSelf(depth - 1);
            default -> {
                if (local == null) {
                    element('L', 0);
                } else {
                    load(local);
                }
            }
        }
    }

    private void nextOrSelf(int depth) {
        Label absent = new Label();
        node(depth);
        out.visitInsn(DUP);
        out.visitFieldInsn(GETFIELD, "Node", "fieldL", Program.NODE);
        out.visitJumpInsn(IFNULL, absent);
        out.visitFieldInsn(GETFIELD, "Node", "fieldL", Program.NODE);
        out.visitLabel(absent);
    }

    private void element(char type, int depth) {
        char element = storedType(type);
        array(element);
        index(depth);
        arrayAccess(element, IALOAD);
    }

    private void choice(char type, int depth) {
        Label otherwise = new Label();
        Label end = new Label();
        jumpUnless(otherwise, depth);
        value(type, depth);
        out.visitJumpInsn(GOTO, end);
        out.visitLabel(otherwise);
        value(type, depth);
        out.visitLabel(end);
    }

    /** Falls through only from some phase on, and then only sometimes. */
    final void jumpUnlessRare(Label target) {
        phase();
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
        switch (random.nextInt(9)) {
            case 0, 1 -> jumpUnlessRare(target);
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
                if (type != 'I') {
                    compare(type);
                }
                out.visitJumpInsn((type == 'I' ? IF_ICMPEQ : IFEQ) + random.nextInt(6), target);
            }
        }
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
        if (whole && (opcode == IDIV || opcode == IREM)) {
            divisor(type, depth);
        } else {
            value(opcode >= ISHL && opcode <= IUSHR ? 'I' : type, depth);
        }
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
            integer(2);
            phase();
            out.visitInsn(ISUB);
        } else {
            integer(1);
        }
        convert('I', type);
        typed(type, IOR);
    }

    final void arguments(String descriptor, int depth) {
        for (Type parameter : Type.getArgumentTypes(descriptor)) {
            if (parameter.getSort() == Type.ARRAY) {
                array('I');
            } else {
                value(parameter.getDescriptor().charAt(0), depth);
            }
        }
    }

    /** Gives the type that it pushed. */
    final char call(String owner, String name, String descriptor, int depth) {
        arguments(descriptor, depth);
        out.visitMethodInsn(INVOKESTATIC, owner, name, descriptor, false);
        return stackType(descriptor.charAt(descriptor.length() - 1));
    }

    private char libraryCall(int depth) {
        String[] parts = LIBRARY[random.nextInt(LIBRARY.length)].split("\\.|(?=\\()");
        return call("java/lang/" + parts[0], parts[1], parts[2], depth);
    }

    private char programCall(int depth) {
        if (!leaf && chance(2) && affords(Program.APPLY_COST)) {
            cost += repeats * Program.APPLY_COST;
            boolean throughInterface = chance(3);
            node(depth);
            arguments("(IJ)I", depth);
            out.visitMethodInsn(throughInterface ? INVOKEINTERFACE : INVOKEVIRTUAL,
                    throughInterface ? "Applier" : "Node", "apply", "(IJ)I", throughInterface);
            return 'I';
        }
        Program.Method callee = pick(program.methods);
        if (callee == null || !affords(callee.cost())) {
            return libraryCall(depth);
        }
        cost += repeats * callee.cost();
        return call("Main", callee.name(), callee.descriptor(), depth);
    }

    private void throughBox(char type) {
        String box = "java/lang/" + new String[] {"Integer", "Long", "Float", "Double"}["IJFD".indexOf(type)];
        out.visitMethodInsn(INVOKESTATIC, box, "valueOf", "(" + type + ")L" + box + ";", false);
        out.visitMethodInsn(INVOKEVIRTUAL, box, Program.type(type).getClassName() + "Value", "()" + type, false);
    }

    /** Turns a and b into b - (a + b), with the shuffles that javac uses only for assignments. */
    private void shuffled(char type, int depth) {
        value(type, depth);
        value(type, depth);
        out.visitInsn(Program.type(type).getSize() == 1 ? DUP_X1 : DUP2_X2);
        typed(type, IADD);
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
        Local local = local(descriptor(type), false);
        char stored = storedType(type);
        if (chance(4)) {
            constant(type);
        } else if (chance(8)) {
            noise();
            convert('I', type);
        } else if (local == null || chance(7)) {
            out.visitFieldInsn(GETSTATIC, "Main", "field" + stored, descriptor(stored));
        } else {
            load(local);
        }
    }

    final void value(char type, int depth) {
        cost += repeats;
        if (type == 'L') {
            node(depth);
            return;
        }
        int below = depth - 1;
        switch (depth <= 0 ? 0 : random.nextInt(22)) {
            case 0, 1, 2 -> simple(type);
            case 3, 4, 5 -> element(type, below);
            case 6, 7 -> {
                char stored = storedType(type);
                node(below);
                out.visitFieldInsn(GETFIELD, "Node", "field" + stored, descriptor(stored));
            }
            case 8, 9 -> converted(type, below);
            case 10 -> choice(type, below);
            case 11 -> convert(libraryCall(below), type);
            case 12 -> convert(programCall(below), type);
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
