package differential;

import static jdk.internal.org.objectweb.asm.Opcodes.*;

import differential.Expressions.Local;
import differential.Expressions.Role;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;

/**
 * Emits a loop that tests each element and acts on some: a search, a running best or a filter. A compiler may test
 * several elements at once if it seldom acts, and do without the branch if it acts half the time.
 */
final class Search {
    private final Statements body;
    private final MethodVisitor out;
    private final char element;
    private final char type;
    private final Local[] arrays = new Local[2];
    private Local mark;
    private Local latest;
    private Local count;
    private Local total;

    Search(Statements body) {
        this.body = body;
        out = body.out;
        element = body.pick("IIIIBCSJFDD");
        type = Expressions.stackType(element) == 'I' && body.chance(4) ? body.pick("JFD")
                : Expressions.stackType(element);
    }

    private boolean isWhole() {
        return type == 'I' || type == 'J';
    }

    private void index() {
        body.pick(body.indexes).emitter().run();
    }

    private void read(Runnable index) {
        body.load(arrays[body.pick(0, 0, 1)]);
        index.run();
        body.arrayAccess(element, IALOAD);
        body.convert(Expressions.stackType(element), type);
    }

    private void operand(int depth) {
        switch (body.kind("operand", 5)) {
            case 0 -> body.value(type, 0);
            case 1 -> {
                index();
                body.convert('I', type);
            }
            default -> term(depth);
        }
    }

    private void term(int depth) {
        if (depth == 0) {
            read(this::index);
            return;
        }
        term(depth - 1);
        int kind = body.kind("term", 8);
        if (kind == 0) {
            body.callStatic("java/lang/Math", type == 'D' && body.chance(2) ? "sqrt" : "abs", "(" + type + ")" + type);
        } else if (kind == 1 && isWhole()) {
            if (body.chance(2)) {
                body.integer(body.pick(1, 3, 31, 33, -1));
            } else {
                index();
            }
            body.typed(type, body.pick(ISHL, ISHR, IUSHR));
        } else if (kind == 2) {
            operand(depth - 1);
            body.callStatic("java/lang/Math", body.chance(2) ? "min" : "max", "(" + type + type + ")" + type);
        } else {
            operand(depth - 1);
            int special = isWhole() ? body.pick(IAND, IOR, IXOR) : IDIV;
            body.typed(type, body.pick(IADD, IADD, ISUB, IMUL, special, special));
        }
    }

    /** About so many of the 50 values that an element has in phase 0 are less. */
    private void level(int rank) {
        body.integer(element == 'F' || element == 'D' ? (rank + 4) / 8 : rank);
        body.convert('I', type);
    }

    private void jumpUnless(int relation, Label target) {
        int opposite = (relation - IFEQ ^ 1) + IFEQ;
        if (isWhole() && body.chance(8)) {
            body.compareUnsignedAndJump(type, opposite, target);
        } else {
            body.compareAndJump(type, opposite, target);
        }
    }

    private void keptTerm(int depth) {
        term(depth);
        body.store(latest);
        body.load(latest);
    }

    private void jumpUnlessEven(Label target) {
        if (body.chance(2)) {
            keptTerm(0);
        } else {
            read(() -> {
                term(0);
                body.convert(type, 'I');
                body.integer(body.pick(63, 63, 127));
                out.visitInsn(IAND);
            });
        }
        level(25);
        jumpUnless(IFLT + body.random.nextInt(4), target);
    }

    /** The last test is safe only because of the first, which half the time finds a null or a wild index. */
    private void jumpUnlessProtected(Label target) {
        boolean byNull = body.chance(2);
        Local place = body.holding(byNull ? "[" + element : "I", () -> body.either(this::jumpUnlessEven,
                byNull ? () -> body.load(arrays[1]) : this::index,
                byNull ? () -> out.visitInsn(ACONST_NULL) : () -> body.integer(Integer.MAX_VALUE - 8)));
        body.load(place);
        if (byNull) {
            out.visitJumpInsn(IFNULL, target);
        } else {
            body.load(arrays[1]);
            out.visitInsn(ARRAYLENGTH);
            out.visitJumpInsn(IF_ICMPGE, target);
        }
        jumpUnlessEven(target);
        body.load(byNull ? place : arrays[1]);
        if (byNull && body.chance(2)) {
            out.visitInsn(ARRAYLENGTH);
            index();
            out.visitInsn(ISUB);
            body.integer(Program.ARRAY_LENGTH / 2);
            out.visitJumpInsn(IF_ICMPLT, target);
            return;
        }
        if (byNull) {
            index();
        } else {
            body.load(place);
        }
        body.arrayAccess(element, IALOAD);
        body.convert(Expressions.stackType(element), type);
        level(25);
        jumpUnless(IFLT, target);
    }

    /** Gives whether it stays rare only if the mark follows the values that pass. */
    private boolean jumpUnlessSeldom(Label target) {
        int kind = body.kind("seldom", 5);
        keptTerm(kind == 0 ? 0 : body.pick(0, 1, 1, 2));
        if (kind == 0) {
            boolean low = body.chance(2);
            level(low ? 4 : 46);
            jumpUnless(low ? body.pick(IFLT, IFLE) : body.pick(IFGT, IFGE), target);
        } else {
            body.load(mark);
            jumpUnless(kind < 3 ? IFEQ : body.pick(IFLT, IFLT, IFGT, IFGT, IFLE, IFGE), target);
        }
        return kind >= 3;
    }

    private void write(Runnable index) {
        body.load(arrays[body.pick(0, 1, 1)]);
        index.run();
        body.load(body.chance(3) ? mark : latest);
        body.convert(type, Expressions.stackType(element));
        body.arrayAccess(element, IASTORE);
    }

    private void action() {
        switch (body.kind("action", 5)) {
            case 0 -> write(this::index);
            case 1 -> {
                write(() -> body.load(count));
                out.visitIincInsn(count.slot(), 1);
            }
            case 2 -> out.visitIincInsn(count.slot(), 1);
            case 3 -> {
                index();
                body.store(count);
            }
            default -> body.accumulate(total, () -> {
                index();
                out.visitInsn(I2L);
            });
        }
    }

    private void clause(boolean seldom, Label exit) {
        Label skip = new Label();
        boolean follows = seldom && jumpUnlessSeldom(skip);
        if (!seldom && body.chance(2)) {
            jumpUnlessProtected(skip);
        } else {
            for (int left = body.pick(0, 0, 1) + (seldom ? 0 : body.pick(1, 1, 2)); left > 0; left--) {
                jumpUnlessEven(skip);
            }
        }
        if (follows) {
            body.load(latest);
            body.store(mark);
        }
        for (int left = body.pick(1, 1, 1, 4); left > 0; left--) {
            action();
        }
        if (seldom && !follows && body.chance(2)) {
            out.visitJumpInsn(GOTO, exit);
        }
        out.visitLabel(skip);
    }

    void emit() {
        String descriptor = Expressions.descriptor(type);
        arrays[0] = body.holding("[" + element, () -> body.staticField(GETSTATIC, "array", element));
        arrays[1] = body.holding("[" + element, () -> body.array(element, false));
        total = body.newTotal();
        body.integer(0);
        body.store(count = body.declare("I", Role.TOTAL));
        read(() -> body.integer(body.random.nextInt(60)));
        body.store(mark = body.declare(descriptor, Role.TOTAL));
        latest = body.holding(descriptor, () -> body.load(mark));
        boolean seldom = !body.chance(3);
        new Loop(body, Loop.Shape.WALK).emit(exit -> {
            for (int left = body.pick(1, 1, 1, 2); left > 0; left--) {
                clause(seldom, exit);
            }
        });
        for (Local array : arrays) {
            body.observe(array);
        }
    }
}
