package differential;

import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.util.function.IntBinaryOperator;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;

/** Emits tests that a compiler can all but decide, so that a range or a relation that is wrong by one shows. */
final class Ranges {
    private final Expressions body;
    private final MethodVisitor out;

    Ranges(Expressions body) {
        this.body = body;
        this.out = body.out;
    }

    /** Each of these pushes an int, and gives the values that it can have. */
    private int[] few() {
        body.noise();
        int size = body.pick(1, 2, 3);
        switch (body.random.nextInt(5)) {
            case 0 -> {
                operate(IREM, size + 1);
                return IntStream.rangeClosed(-size, size).toArray();
            }
            case 1 -> {
                operate(ISHL, 26);
                operate(ISHR, 32 - size);
                return IntStream.range(-(1 << size - 1), 1 << size - 1).toArray();
            }
            case 2 -> {
                operate(ISHL, 26);
                operate(IUSHR, 32 - size);
                return IntStream.range(0, 1 << size).toArray();
            }
            default -> {
                operate(IAND, (1 << size) - 1);
                return IntStream.range(0, 1 << size).toArray();
            }
        }
    }

    private void operate(int opcode, int constant) {
        body.integer(constant);
        out.visitInsn(opcode);
    }

    private void math(String name, String descriptor) {
        body.callStatic("java/lang/Math", name, descriptor);
    }

    private int[] unary(int[] values) {
        int constant = body.pick(1, 2, 3, 7, -1, -3, 127, Integer.MAX_VALUE - 2, Integer.MIN_VALUE + 1);
        IntUnaryOperator operator = switch (body.random.nextInt(9)) {
            case 0 -> emitted(() -> out.visitInsn(INEG), value -> -value);
            case 1 -> emitted(() -> math("abs", "(I)I"), Math::abs);
            case 2 -> emitted(() -> out.visitInsn(I2B), value -> (byte) value);
            case 3 -> emitted(() -> operate(IDIV, constant), value -> value / constant);
            case 4 -> emitted(() -> operate(IREM, constant), value -> value % constant);
            case 5 -> emitted(() -> operate(ISHL, constant), value -> value << constant);
            case 6 -> emitted(() -> operate(IUSHR, constant), value -> value >>> constant);
            default -> emitted(() -> operate(IADD, constant), value -> value + constant);
        };
        return IntStream.of(values).map(operator).distinct().toArray();
    }

    private static IntUnaryOperator emitted(Runnable emitter, IntUnaryOperator meaning) {
        emitter.run();
        return meaning;
    }

    private int[] binary(int[] left, int[] right) {
        int choice = body.random.nextInt(9);
        IntBinaryOperator[] meanings = {(a, b) -> a + b, (a, b) -> a - b, (a, b) -> a * b, (a, b) -> a & b,
            (a, b) -> a | b, (a, b) -> a ^ b, (a, b) -> a >> b, Math::min, Math::max};
        if (choice < 7) {
            out.visitInsn(new int[] {IADD, ISUB, IMUL, IAND, IOR, IXOR, ISHR}[choice]);
        } else {
            math(choice == 7 ? "min" : "max", "(II)I");
        }
        return IntStream.of(left).flatMap(a -> IntStream.of(right).map(b -> meanings[choice].applyAsInt(a, b)))
                .distinct().toArray();
    }

    private int[] bounded(int depth) {
        body.cost += 3 * body.repeats;
        return depth == 0 ? few() : body.chance(2) ? unary(bounded(depth - 1)) : binary(bounded(depth - 1), few());
    }

    /** Compares a value with the least or the greatest that it can be. */
    void jumpAtBoundary(Label target) {
        int[] values = bounded(body.pick(0, 1, 1, 2, 2));
        boolean least = body.chance(2);
        int boundary = least ? IntStream.of(values).min().orElseThrow() : IntStream.of(values).max().orElseThrow();
        int relation = least ? body.pick(IFLE, IFGT, IFEQ, IFNE) : body.pick(IFGE, IFLT, IFEQ, IFNE);
        if (body.chance(5)) {
            out.visitInsn(I2L);
            out.visitLdcInsn((long) boundary);
            out.visitInsn(LCMP);
            out.visitJumpInsn(relation, target);
        } else {
            body.integer(boundary);
            out.visitJumpInsn(relation - IFEQ + IF_ICMPEQ, target);
        }
    }

    /** Reads an element after the program's own tests of its index, which may be too weak by one. Gives its type. */
    char testedElement() {
        char element = body.pick("IIBC");
        Label outside = new Label();
        Label end = new Label();
        body.array(element, false);
        body.integer(body.pick(0, 0, Program.ARRAY_LENGTH - 4, Program.ARRAY_LENGTH - 4));
        body.masked(3, 0);
        out.visitInsn(IADD);
        body.nudge();
        out.visitInsn(IADD);

        out.visitInsn(DUP);
        int least = body.pick(0, 0, 0, -1, 1);
        if (least == 0) {
            out.visitJumpInsn(IFLT, outside);
        } else {
            body.integer(least);
            out.visitJumpInsn(body.pick(IF_ICMPLT, IF_ICMPLE), outside);
        }
        out.visitInsn(DUP2);
        out.visitInsn(SWAP);
        out.visitInsn(ARRAYLENGTH);
        if (body.chance(3)) {
            operate(ISUB, body.pick(1, 1, -1));
        }
        out.visitJumpInsn(body.pick(IF_ICMPGE, IF_ICMPGE, IF_ICMPGT), outside);
        if (body.chance(5)) {
            operate(IADD, body.pick(1, -1));
            operate(IAND, body.pick(-1, -1, 127));
        }
        body.arrayAccess(element, IALOAD);
        out.visitJumpInsn(GOTO, end);
        out.visitLabel(outside);
        out.visitInsn(SWAP);
        out.visitInsn(POP);
        out.visitLabel(end);
        return 'I';
    }
}
