package differential;

import static jdk.internal.org.objectweb.asm.Opcodes.*;

import differential.Expressions.Local;
import differential.Expressions.Role;
import java.util.ArrayList;
import java.util.List;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;

/**
 * Emits steps that read, write, link, lock and call a few objects, which may be new, the same as each other, or of a
 * class that has just been loaded. So what a compiler remembers of memory, or of an object, is often just out of date.
 */
final class Sharing {
    private final Statements body;
    private final MethodVisitor out;
    private final char stored;
    private final char type;
    private final List<Local> nodes = new ArrayList<>();
    private final List<Local> arrays = new ArrayList<>();
    private Local index;
    private Local total;

    Sharing(Statements body) {
        this.body = body;
        out = body.out;
        type = body.pick(Expressions.NUMBERS);
        stored = body.storedType(type);
    }

    private void node() {
        body.load(body.pick(nodes));
    }

    /** Pushes the operands of a place. Gives whether it is an element. */
    private boolean place() {
        if (arrays.isEmpty() || body.chance(3)) {
            node();
            return false;
        }
        body.load(body.pick(arrays));
        if (body.chance(2)) {
            body.load(index);
        } else {
            body.integer(body.pick(0, 1));
        }
        return true;
    }

    private void read() {
        if (place()) {
            body.arrayAccess(stored, IALOAD);
        } else {
            body.nodeField(GETFIELD, stored);
        }
    }

    private void write() {
        boolean isElement = place();
        if (body.chance(2)) {
            read();
        } else {
            body.load(total);
            body.convert('J', type);
        }
        body.value(type, 0);
        body.typed(type, IADD);
        if (isElement) {
            body.arrayAccess(stored, IASTORE);
        } else {
            body.nodeField(PUTFIELD, stored);
        }
    }

    private void otherNode() {
        switch (nodes.isEmpty() ? body.pick(0, 1, 2) : body.kind("other node", 7)) {
            case 0 -> body.newNode(0);
            case 1 -> body.filledNode();
            case 2 -> body.value('L', 0);
            case 3 -> body.nextOrSelf(this::node);
            case 4 -> meddle();
            default -> body.either(body::jumpByChance, this::node, this::otherNode);
        }
    }

    private void meddle() {
        node();
        body.finishCall(Callees.MEDDLE, 1, 0);
    }

    private void otherArray() {
        if (!arrays.isEmpty() && body.chance(2)) {
            body.either(body::jumpByChance, () -> body.load(body.pick(arrays)), this::otherArray);
        } else if (body.chance(2)) {
            body.newArray(stored, Expressions.TINY_LENGTH);
        } else {
            body.array(stored, false);
        }
    }

    private void link() {
        node();
        if (body.chance(3)) {
            body.staticField(PUTSTATIC, "field", 'L');
        } else {
            node();
            body.nodeField(PUTFIELD, 'L');
        }
    }

    private void call() {
        if (body.chance(2)) {
            meddle();
        } else {
            node();
        }
        body.virtualCall(0);
        body.convert('I', 'J');
    }

    private void sameness() {
        node();
        node();
        body.either(label -> out.visitJumpInsn(IF_ACMPNE, label), () -> body.number('J', 1), () -> body.number('J', 2));
    }

    /** Follows the links from a node. They may form a ring. */
    private void walk() {
        Local at = body.holding(Program.NODE, this::node);
        Local left = body.holding("I", () -> body.integer(body.pick(2, 3, 5, 9)));
        Label again = new Label();
        Label end = new Label();
        out.visitLabel(again);
        nodes.add(at);
        body.repeating(3, List.of(), () -> step(0));
        nodes.remove(at);
        body.load(at);
        body.nodeField(GETFIELD, 'L');
        body.store(at);
        body.load(at);
        out.visitJumpInsn(IFNULL, end);
        out.visitIincInsn(left.slot(), -1);
        body.load(left);
        out.visitJumpInsn(IFGT, again);
        out.visitLabel(end);
    }

    private void compound(int depth) {
        Runnable steps = () -> steps(body.pick(1, 2, 3), depth - 1);
        switch (body.kind("shared compound", 7)) {
            case 0 -> body.either(body::jumpByChance, steps, steps);
            case 1 -> body.either(body::jumpByChance, steps, () -> {});
            case 2 -> body.either(body::jumpUnlessRare, steps, () -> {});
            case 3 -> body.locked(this::node, steps);
            case 4 -> body.scoped(this::walk);
            default -> body.fewTimes(steps);
        }
    }

    private void step(int depth) {
        body.cost += 4 * body.repeats;
        body.size += 2;
        switch (body.kind("shared step", depth > 0 && body.hasRoom() ? 16 : 13)) {
            case 0, 1, 2 -> body.accumulate(total, () -> {
                read();
                body.fold(type);
            });
            case 3, 4 -> write();
            case 6, 7 -> {
                otherNode();
                body.store(body.pick(nodes));
            }
            case 5, 8 -> link();
            case 9, 10 -> body.accumulate(total, body.mayCallVirtuals() ? this::call : this::sameness);
            case 11 -> body.accumulate(total, this::sameness);
            case 12 -> body.scoped(body::simpleStatement);
            default -> compound(depth);
        }
    }

    private void steps(int count, int depth) {
        for (int left = count; left > 0; left--) {
            step(depth);
        }
    }

    void emit() {
        total = body.newTotal();
        for (int left = body.pick(2, 2, 3); left > 0; left--) {
            otherNode();
            nodes.add(body.declare(Program.NODE, Role.PLAIN));
            body.store(nodes.get(nodes.size() - 1));
        }
        for (int left = body.pick(0, 0, 2); left > 0; left--) {
            otherArray();
            arrays.add(body.hidden("[" + stored));
            body.store(arrays.get(arrays.size() - 1));
        }
        body.noise();
        body.integer(1);
        out.visitInsn(IAND);
        body.store(index = body.hidden("I"));
        do {
            steps(2, 2);
        } while (body.hasRoom());
    }
}
