package differential;

import static jdk.internal.org.objectweb.asm.Opcodes.*;

import differential.Expressions.Local;
import differential.Expressions.Role;
import java.util.List;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;

/**
 * Emits a loop round one that stores nothing, and whose every step needs the one before. A compiler may run several of
 * those side by side, ahead of the outer loop, which may change what they read.
 */
final class Chains {
    private static final int STEPS = 10;

    private final Statements body;
    private final MethodVisitor out;
    private final char type;
    private final String descriptor;
    private Local table;
    private Local results;
    private Local carried;
    private Local total;

    Chains(Statements body) {
        this.body = body;
        out = body.out;
        type = body.pick("IIIJJDDF");
        descriptor = Expressions.descriptor(type);
    }

    private void index() {
        body.pick(body.indexes).emitter().run();
    }

    private void small(int value) {
        body.integer(value);
        body.convert('I', type);
    }

    private void start() {
        switch (body.kind("start", 4)) {
            case 0 -> {
                index();
                body.convert('I', type);
            }
            case 1 -> {
                body.load(carried);
                small(body.pick(5, -1));
                body.typed(type, IMUL);
                small(3);
                body.typed(type, IADD);
                body.store(carried);
                body.load(carried);
            }
            default -> {
                body.load(body.chance(2) ? table : results);
                index();
                body.arrayAccess(type, IALOAD);
            }
        }
    }

    private void lookUp(Local value) {
        body.load(table);
        body.load(value);
        body.convert(type, 'I');
        body.integer(body.pick(63, 63, 63, 127));
        out.visitInsn(IAND);
        body.arrayAccess(type, IALOAD);
    }

    /** The divisor is 0 only after a nudge. */
    private Local modulus() {
        return body.holding(descriptor, () -> {
            body.integer(1);
            body.nudge();
            out.visitInsn(ISUB);
            body.integer(body.pick(7, 61, 1000));
            out.visitInsn(IMUL);
            body.convert('I', type);
        });
    }

    private void step(Local value, Local other, Local modulus) {
        switch (body.kind("chain", 4)) {
            case 0 -> lookUp(value);
            case 1 -> {
                body.load(other);
                body.load(value);
                body.store(other);
                body.load(value);
                small(body.pick(0, 1));
                body.typed(type, IADD);
                body.typed(type, type == 'I' || type == 'J' ? IREM : IDIV);
            }
            default -> {
                body.load(value);
                body.load(value);
                body.typed(type, IMUL);
            }
        }
        if (!body.chance(3)) {
            body.load(other);
            body.typed(type, IADD);
        }
        if (!body.chance(3)) {
            body.load(modulus);
            body.typed(type, type == 'I' || type == 'J' ? IREM : IDIV);
        }
        body.store(value);
    }

    private void leaveIfFound(Local value, Label exit) {
        body.load(value);
        small(body.pick(0, 0, 3, 900));
        body.compareAndJump(type, body.pick(IFEQ, IFEQ, IFLT, IFGT), exit);
    }

    private void chain(Local modulus, Label outerExit) {
        Local value = body.holding(descriptor, this::start);
        Local other = body.holding(descriptor, this::start);
        Local steps = body.holding("I", () -> body.integer(0));
        Label head = new Label();
        Label exit = new Label();
        out.visitLabel(head);
        body.load(steps);
        body.integer(STEPS);
        if (body.chance(3)) {
            body.input("small0");
            body.integer(3);
            out.visitInsn(IAND);
            out.visitInsn(IADD);
        }
        out.visitJumpInsn(IF_ICMPGE, exit);
        if (body.chance(2)) {
            leaveIfFound(value, body.chance(8) ? outerExit : exit);
        }
        for (int left = body.pick(1, 1, 2); left > 0; left--) {
            step(value, other, modulus);
        }
        out.visitIincInsn(steps.slot(), 1);
        out.visitJumpInsn(GOTO, head);
        out.visitLabel(exit);
        body.accumulate(total, () -> {
            body.load(value);
            body.fold(type);
            body.load(steps);
            out.visitInsn(I2L);
            out.visitInsn(LXOR);
        });
        if (body.chance(2)) {
            body.load(results);
            index();
            body.load(value);
            body.arrayAccess(type, IASTORE);
        }
    }

    void emit() {
        table = body.holding("[" + type, () -> body.staticField(GETSTATIC, "array", type));
        results = body.holding("[" + type, () -> body.array(type, false));
        total = body.newTotal();
        body.value(type, 0);
        body.store(carried = body.declare(descriptor, Role.TOTAL));
        Local modulus = modulus();
        body.repeating(STEPS, List.of(), () -> new Loop(body, Loop.Shape.WALK).emit(exit -> chain(modulus, exit)));
        body.observe(results);
    }
}
