package differential;

import static jdk.internal.org.objectweb.asm.Opcodes.*;

import differential.Expressions.Local;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;

/**
 * Emits nested tests of two values that stay within two of a base, and records the path taken. An outer test nearly
 * decides an inner one, or a check, and the values are often just at the boundary between them.
 */
final class Decisions {
    private final Statements body;
    private final MethodVisitor out;
    private final char type;
    private final long base;
    private final Local[] values = new Local[2];
    private Local array;

    Decisions(Statements body) {
        this.body = body;
        out = body.out;
        type = body.pick("IIIIJ");
        long greatest = type == 'I' ? Integer.MAX_VALUE : Long.MAX_VALUE;
        long[] bases = {0, 0, 0, Program.ARRAY_LENGTH, Program.ARRAY_LENGTH, greatest, ~greatest};
        base = bases[body.random.nextInt(bases.length)];
    }

    private int near() {
        return body.pick(0, 0, 1, -1, -1, 2);
    }

    private void plus(long constant) {
        if (constant != 0) {
            body.number(type, constant);
            body.typed(type, IADD);
        }
    }

    private void variable() {
        body.load(values[body.pick(0, 0, 1)]);
        plus(body.chance(4) ? near() : 0);
    }

    private void length() {
        body.load(array);
        out.visitInsn(ARRAYLENGTH);
        body.convert('I', type);
        plus(near());
    }

    private void limit() {
        switch (body.kind("limit", 8)) {
            case 0, 1 -> variable();
            case 2 -> {
                variable();
                limit();
                body.callStatic("java/lang/Math", body.chance(2) ? "min" : "max", "(" + type + type + ")" + type);
            }
            default -> {
                if (base == Program.ARRAY_LENGTH && !body.chance(3)) {
                    length();
                } else {
                    body.number(type, base + near());
                }
            }
        }
    }

    private void jumpUnless(Label target) {
        body.cost += 4 * body.repeats;
        body.size += 2;
        variable();
        limit();
        int relation = body.pick(IFEQ, IFNE, IFLT, IFLT, IFGE, IFGE, IFGT, IFGT, IFLE, IFLE);
        if (body.chance(7)) {
            body.compareUnsignedAndJump(type, relation, target);
        } else {
            body.compareAndJump(type, relation, target);
        }
    }

    /** Pushes a value that is quicker to compute, or needs no check, if more is known of a variable. */
    private void consequence() {
        int kind = body.kind("consequence", 8);
        if (kind < 2 && base == (byte) base) {
            body.load(array);
            variable();
            body.convert(type, 'I');
            body.arrayAccess('I', IALOAD);
            body.convert('I', type);
        } else if (kind == 2) {
            variable();
            body.number(type, body.pick(2, 3, 4));
            body.typed(type, body.pick(IDIV, IREM));
        } else if (kind == 3) {
            variable();
            variable();
            body.typed(type, body.pick(IDIV, IREM));
        } else if (kind == 4) {
            limit();
        } else {
            body.number(type, body.random.nextInt(1000));
        }
    }

    private void tree(Local path, int depth) {
        Label otherwise = new Label();
        Label end = new Label();
        jumpUnless(otherwise);
        if (depth > 0) {
            tree(path, depth - 1);
        }
        body.accumulate(path, () -> {
            if (depth == 0) {
                consequence();
                body.convert(type, 'J');
            } else {
                body.number('J', depth);
            }
        });
        out.visitJumpInsn(GOTO, end);
        out.visitLabel(otherwise);
        if (depth > 0 && body.chance(2)) {
            tree(path, depth - 1);
        }
        out.visitLabel(end);
    }

    void emit() {
        Local path = body.newTotal();
        for (int i = 0; i < values.length; i++) {
            body.input("small" + i);
            body.convert('I', type);
            plus(base);
            body.store(values[i] = body.hidden(Expressions.descriptor(type)));
        }
        body.array('I', false);
        body.store(array = body.hidden("[I"));
        do {
            tree(path, body.pick(1, 2, 2, 3));
        } while (body.hasRoom());
    }
}
