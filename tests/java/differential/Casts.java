package differential;

import static jdk.internal.org.objectweb.asm.Opcodes.*;

import differential.Expressions.Local;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Type;

/**
 * Emits a loop that tests the class of an object which never changes, casts it, and reads through its fields. The test
 * and the cast may reach the object by different ways. A read that leaves the loop without its test meets, in later
 * phases, an object of another layout.
 */
final class Casts {
    private static final String IDIOMS = "differential/CastIdioms";
    private static final String HOLDER = IDIOMS + "$Holder";
    private static final String BOX = IDIOMS + "$Box";
    private static final String OBJECT = "java/lang/Object";

    private final Statements body;
    private final MethodVisitor out;
    private final Local holder;
    private final Local array;
    private final Local object;
    private final Local total;
    private final Local counter;
    /** Most uses reach the object in this way. */
    private final int usualWay;

    Casts(Statements body) {
        this.body = body;
        out = body.out;
        usualWay = body.random.nextInt(3);
        holder = body.holding("L" + HOLDER + ";", () -> body.callStatic(IDIOMS, "holder", "()L" + HOLDER + ";"));
        array = body.holding("[L" + OBJECT + ";", () -> field("array", "[L" + OBJECT + ";"));
        object = body.holding("L" + OBJECT + ";", () -> reach(body.pick(0, 1)));
        total = body.newTotal();
        counter = body.holding("I", () -> body.integer(0));
    }

    private void field(String name, String descriptor) {
        body.load(holder);
        out.visitFieldInsn(GETFIELD, HOLDER, name, descriptor);
    }

    private void reach(int way) {
        if (way == 0) {
            field("held", "L" + OBJECT + ";");
        } else if (way == 1) {
            body.load(array);
            body.integer(0);
            out.visitInsn(AALOAD);
        } else {
            body.load(object);
        }
    }

    private void reach() {
        reach(body.chance(4) ? body.random.nextInt(3) : usualWay);
    }

    private void jumpUnless(Label target) {
        String tested = body.chance(4) ? IDIOMS + "$Crate" : BOX;
        switch (body.kind("class test", 6)) {
            case 0 -> {
                reach();
                out.visitTypeInsn(INSTANCEOF, tested);
                out.visitJumpInsn(IFEQ, target);
            }
            case 1, 2 -> {
                body.load(array);
                out.visitTypeInsn(INSTANCEOF, "[L" + BOX + ";");
                out.visitJumpInsn(IFEQ, target);
                body.load(array);
                out.visitTypeInsn(CHECKCAST, "[L" + BOX + ";");
                body.integer(0);
                out.visitInsn(AALOAD);
                classOfTop();
                out.visitInsn(POP);
            }
            default -> {
                reach();
                classOfTop();
                out.visitLdcInsn(Type.getObjectType(tested));
                out.visitJumpInsn(IF_ACMPNE, target);
            }
        }
    }

    private void classOfTop() {
        body.newLine();
        out.visitMethodInsn(INVOKEVIRTUAL, OBJECT, "getClass", "()Ljava/lang/Class;", false);
    }

    private void read() {
        reach();
        body.newLine();
        out.visitTypeInsn(CHECKCAST, BOX);
        if (body.chance(3)) {
            out.visitFieldInsn(GETFIELD, BOX, "next", "L" + BOX + ";");
        }
        out.visitFieldInsn(GETFIELD, BOX, "numbers", "[I");
        if (body.chance(2)) {
            out.visitInsn(ARRAYLENGTH);
        } else {
            body.load(counter);
            body.integer(3);
            out.visitInsn(IAND);
            body.arrayAccess('I', IALOAD);
        }
        body.convert('I', 'J');
    }

    void emit() {
        Label head = new Label();
        int trips = body.pick(5, 20, 20);
        body.cost += 30 * trips;
        out.visitLabel(head);
        for (int left = body.pick(1, 1, 2); left > 0; left--) {
            Label skip = new Label();
            jumpUnless(skip);
            body.accumulate(total, this::read);
            out.visitLabel(skip);
        }
        out.visitIincInsn(counter.slot(), 1);
        body.load(counter);
        body.integer(trips);
        out.visitJumpInsn(IF_ICMPLT, head);
    }
}
