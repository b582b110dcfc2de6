package differential;

import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.util.ArrayList;
import java.util.List;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.Type;

/** Emits one method of random statements. A block's locals end with it, so slots are reused for other types. */
final class Statements extends Expressions {
    private static final String[] CAUGHT = {"java/lang/RuntimeException", "java/lang/RuntimeException", null,
        "java/lang/ArithmeticException", "java/lang/IndexOutOfBoundsException", "java/lang/NullPointerException"};

    private final char result;
    private int nextSlot;
    private int nesting;
    /** Where break and continue may go from here. */
    private List<Label> exits = new ArrayList<>();
    private boolean mayReturn = true;
    /** A handler or a subroutine would lose or misplace what lies on the operand stack. */
    private boolean stackIsEmpty = true;

    Statements(Program program, ClassWriter writer, int access, String name, String descriptor, int budget) {
        super(program, writer.visitMethod(ACC_PUBLIC | access, name, descriptor, null, null), budget);
        result = descriptor.charAt(descriptor.length() - 1);
        if ((access & ACC_STATIC) == 0) {
            declare(Program.NODE, false);
        }
        for (Type parameter : Type.getArgumentTypes(descriptor)) {
            declare(parameter.getDescriptor(), false);
        }
    }

    void emitMethod(int statements) {
        for (int left = statements / 2; left > 0; left--) {
            declaration();
        }
        for (int left = statements; left > 0; left--) {
            statement();
        }
        finish();
    }

    /** Calls every method, so that none is dead code. */
    void emitDriver() {
        Local total = declare("J", false);
        out.visitInsn(LCONST_0);
        store(total);
        for (Program.Method method : program.methods) {
            guarded(CAUGHT[0], () -> {
                fold(call("Main", method.name(), method.descriptor(), 1));
                load(total);
                out.visitInsn(LADD);
                store(total);
            });
        }
        finish();
    }

    /** Turns a value into a long that loses little of it, but for the payload of a NaN. */
    private void fold(char type) {
        if (type == 'F' || type == 'D') {
            convert(type, 'D');
            out.visitMethodInsn(INVOKESTATIC, "java/lang/Double", "doubleToLongBits", "(D)J", false);
        } else if (type == 'L') {
            out.visitFieldInsn(GETFIELD, "Node", "fieldI", "I");
            convert('I', 'J');
        } else {
            convert(type, 'J');
        }
    }

    /** The result depends on most locals. It is not narrowed: ireturn does that. */
    private void returnLocals() {
        out.visitInsn(LCONST_0);
        for (Local local : locals) {
            if (local.descriptor().charAt(0) != '[' && !chance(local.descriptor().length() > 1 ? 2 : 6)) {
                out.visitLdcInsn(31L);
                out.visitInsn(LMUL);
                load(local);
                fold(local.descriptor().charAt(0));
                out.visitInsn(LADD);
            }
        }
        out.visitInsn(DUP2);
        integer(32);
        out.visitInsn(LUSHR);
        out.visitInsn(LXOR);
        if (result != 'J') {
            convert('J', 'I');
            convert('I', stackType(result));
        }
        typed(result, IRETURN);
    }

    private void finish() {
        returnLocals();
        out.visitMaxs(0, 0);
    }

    private Local hidden(String descriptor, boolean counter) {
        Local local = new Local(descriptor, nextSlot, counter);
        nextSlot += Type.getType(descriptor).getSize();
        return local;
    }

    private Local declare(String descriptor, boolean counter) {
        locals.add(hidden(descriptor, counter));
        return locals.get(locals.size() - 1);
    }

    /** Handlers are declared after their ranges, so ASM needs the label to show them the new type. */
    private void store(Local local) {
        out.visitVarInsn(Type.getType(local.descriptor()).getOpcode(ISTORE), local.slot());
        out.visitLabel(new Label());
    }

    private void scoped(Runnable emitter) {
        int count = locals.size();
        int slot = nextSlot;
        nesting++;
        emitter.run();
        nesting--;
        locals.subList(count, locals.size()).clear();
        nextSlot = slot;
    }

    private void block() {
        scoped(() -> {
            for (int left = 1 + random.nextInt(3); left > 0; left--) {
                statement();
            }
        });
    }

    /** A block that is left only at its end, or by an exception. */
    private void closedBlock() {
        List<Label> outerExits = exits;
        boolean couldReturn = mayReturn;
        exits = new ArrayList<>();
        mayReturn = false;
        block();
        exits = outerExits;
        mayReturn = couldReturn;
    }

    private void declaration() {
        if (chance(4)) {
            arrayDeclaration(pick("IIBCSJFDZ"));
            return;
        }
        char type = pick(NUMBERS + "LL");
        if (type == 'L' && chance(2)) {
            newNode(1);
        } else {
            value(type, 2);
        }
        store(declare(descriptor(type), false));
    }

    private void arrayDeclaration(char element) {
        if (chance(2)) {
            array(element);
        } else if (chance(3)) {
            array(element);
            out.visitMethodInsn(INVOKEVIRTUAL, "[" + element, "clone", "()Ljava/lang/Object;", false);
            out.visitTypeInsn(CHECKCAST, "[" + element);
        } else {
            integer(Program.ARRAY_LENGTH);
            if (chance(3)) {
                phase();
                integer(pick(5, 20, 40));
                out.visitInsn(IMUL);
                out.visitInsn(ISUB);
            }
            out.visitIntInsn(NEWARRAY, T_BOOLEAN + "ZCFDBSIJ".indexOf(element));
        }
        store(declare("[" + element, false));
    }

    private void localAssignment() {
        char type = pick(NUMBERS + "L");
        Local local = local(descriptor(type), true);
        if (local == null) {
            declaration();
        } else if (type == 'I' && chance(6)) {
            out.visitIincInsn(local.slot(), pick(1, -1, 3, 300));
        } else {
            if (type == 'L' || chance(3)) {
                value(type, 3);
            } else {
                load(local);
                combine(type, 2);
            }
            store(local);
        }
    }

    /** Values are not narrowed first: the store does that. */
    private void heapAssignment() {
        char type = pick(NUMBERS + "L");
        char stored = storedType(type);
        switch (random.nextInt(repeats > 1 ? 6 : 4)) {
            case 0 -> {
                value(type, 2);
                out.visitFieldInsn(PUTSTATIC, "Main", "field" + stored, descriptor(stored));
            }
            case 1, 2 -> {
                value('L', 1);
                value(type, 2);
                out.visitFieldInsn(PUTFIELD, "Node", "field" + stored, descriptor(stored));
            }
            default -> elementAssignment(stored);
        }
    }

    private void elementAssignment(char element) {
        array(element);
        index(1);
        if (element != 'L' && chance(2)) {
            out.visitInsn(DUP2);
            arrayAccess(element, IALOAD);
            combine(stackType(element), 1);
        } else {
            value(stackType(element), 2);
        }
        arrayAccess(element, IASTORE);
    }

    private void arrayCopy() {
        char element = pick("IBCJDL");
        for (int side = 0; side < 2; side++) {
            array(element);
            masked(31, 0);
        }
        masked(chance(8) ? 63 : 31, 0);
        out.visitMethodInsn(INVOKESTATIC, "java/lang/System", "arraycopy",
                "(Ljava/lang/Object;ILjava/lang/Object;II)V", false);
    }

    private void conditional() {
        Label otherwise = new Label();
        Label end = new Label();
        jumpUnless(otherwise, 1);
        block();
        out.visitJumpInsn(GOTO, end);
        out.visitLabel(otherwise);
        if (chance(2)) {
            block();
        }
        out.visitLabel(end);
    }

    private void selection() {
        Label[] cases = {new Label(), new Label(), new Label()};
        Label end = new Label();
        masked(pick(3, 7), 1);
        if (chance(2)) {
            out.visitTableSwitchInsn(1, 3, end, cases);
        } else {
            out.visitLookupSwitchInsn(end, new int[] {0, 2, 7}, cases);
        }
        for (Label label : cases) {
            out.visitLabel(label);
            scoped(this::statement);
            if (!chance(3)) {
                out.visitJumpInsn(GOTO, end);
            }
        }
        out.visitLabel(end);
    }

    private void loopLimit(int trips) {
        if (trips >= Program.ARRAY_LENGTH - 7 && chance(3)) {
            array(pick("IBD"));
            out.visitInsn(ARRAYLENGTH);
            integer(4);
            out.visitInsn(ISUB);
        } else if (chance(4)) {
            masked(Integer.highestOneBit(trips) - 1, 1);
        } else {
            integer(trips);
        }
        if (chance(3)) {
            phase();
            integer(pick(1, 4));
            out.visitInsn(IMUL);
            out.visitInsn(IADD);
        }
    }

    /** Counts up or down, sometimes just short of overflow, and is sometimes entered in the middle. */
    private void loop() {
        int trips = pick(2, 5, 16, 33, 60, 60, 60);
        while (trips > 2 && !affords(trips * 12)) {
            trips /= 2;
        }
        boolean down = chance(4);
        int base = chance(12) ? pick(Integer.MAX_VALUE - 100, Integer.MIN_VALUE + 10) : 0;
        Local end = hidden("I", false);
        Local counter = hidden("I", base == 0);
        loopLimit(trips);
        integer(base);
        out.visitInsn(IADD);
        store(down ? counter : end);
        integer(base + pick(0, 0, 0, 1));
        store(down ? end : counter);
        if (base == 0) {
            locals.add(counter);
        }

        Label head = new Label();
        Label middle = new Label();
        Label next = new Label();
        Label exit = new Label();
        boolean irreducible = chance(12);
        if (irreducible) {
            jumpUnless(middle, 0);
        }
        int test = down ? pick(IF_ICMPLT, IF_ICMPLE) : pick(IF_ICMPGE, IF_ICMPGE, IF_ICMPGT);
        out.visitLabel(head);
        load(counter);
        load(end);
        out.visitJumpInsn(test, exit);
        repeats *= trips;
        exits.addAll(List.of(next, exit));
        if (irreducible) {
            scoped(this::statement);
        }
        out.visitLabel(middle);
        loopBody();
        exits.removeAll(List.of(next, exit));
        repeats /= trips;
        out.visitLabel(next);
        out.visitIincInsn(counter.slot(), pick(1, 1, 1, 1, 2, 3) * (down ? -1 : 1));
        out.visitJumpInsn(GOTO, head);
        out.visitLabel(exit);
    }

    /** A body with nothing but an array store is one that compilers vectorise. */
    private void loopBody() {
        if (chance(4)) {
            elementAssignment(pick("IIBSCJFD"));
        } else {
            block();
        }
    }

    private void escape() {
        Label skip = new Label();
        if (!exits.isEmpty() && !chance(4)) {
            jumpUnless(pick(exits), 1);
            return;
        }
        jumpUnlessRare(skip);
        switch (random.nextInt(mayReturn ? 5 : 4)) {
            case 0 -> {
                out.visitTypeInsn(NEW, "java/lang/IllegalStateException");
                out.visitInsn(DUP);
                out.visitMethodInsn(INVOKESPECIAL, "java/lang/IllegalStateException", "<init>", "()V", false);
                out.visitInsn(ATHROW);
            }
            case 1 -> {
                value('L', 1);
                out.visitTypeInsn(CHECKCAST, chance(2) ? "NodeLeft" : "NodeRight");
                out.visitInsn(POP);
            }
            case 2, 3 -> {
                out.visitInsn(ACONST_NULL);
                out.visitTypeInsn(CHECKCAST, "Node");
                Local local = local(Program.NODE, true);
                store(local != null ? local : hidden(Program.NODE, false));
            }
            default -> returnLocals();
        }
        out.visitLabel(skip);
    }

    /** The handler records which exception it caught. */
    private void guarded(String caught, Runnable body) {
        Label start = new Label();
        Label handler = new Label();
        Label end = new Label();
        out.visitLabel(start);
        body.run();
        out.visitJumpInsn(GOTO, end);
        out.visitLabel(handler);
        out.visitTryCatchBlock(start, handler, handler, caught);
        out.visitMethodInsn(INVOKESTATIC, "differential/Driver", "caught", "(Ljava/lang/Throwable;)V", false);
        if (chance(2)) {
            scoped(this::localAssignment);
        }
        out.visitLabel(end);
    }

    private void locked() {
        Local lock = hidden(Program.NODE, false);
        Label start = new Label();
        Label handler = new Label();
        Label end = new Label();
        value('L', 1);
        out.visitInsn(DUP);
        store(lock);
        out.visitInsn(MONITORENTER);
        out.visitLabel(start);
        closedBlock();
        out.visitJumpInsn(GOTO, end);
        out.visitLabel(handler);
        out.visitTryCatchBlock(start, handler, handler, null);
        load(lock);
        out.visitInsn(MONITOREXIT);
        out.visitInsn(ATHROW);
        out.visitLabel(end);
        load(lock);
        out.visitInsn(MONITOREXIT);
    }

    /** Keeps a value on the operand stack across a block. */
    private void stacked() {
        char type = pick(NUMBERS + "L");
        boolean wasEmpty = stackIsEmpty;
        value(type, 2);
        stackIsEmpty = false;
        closedBlock();
        stackIsEmpty = wasEmpty;
        store(declare(descriptor(type), false));
    }

    private void subroutine() {
        Label body = new Label();
        Label end = new Label();
        Local address = hidden(Program.NODE, false);
        out.visitJumpInsn(JSR, body);
        scoped(this::localAssignment);
        out.visitJumpInsn(JSR, body);
        out.visitJumpInsn(GOTO, end);
        out.visitLabel(body);
        store(address);
        repeats *= 2;
        stackIsEmpty = false;
        closedBlock();
        stackIsEmpty = true;
        repeats /= 2;
        out.visitVarInsn(RET, address.slot());
        out.visitLabel(end);
    }

    private void compound() {
        switch (random.nextInt(stackIsEmpty ? 15 : 10)) {
            case 0, 1, 2 -> conditional();
            case 3 -> selection();
            case 4 -> stacked();
            case 10, 11, 12 -> guarded(CAUGHT[random.nextInt(CAUGHT.length)], this::block);
            case 13 -> scoped(this::locked);
            case 14 -> scoped(program.old ? this::subroutine : this::locked);
            default -> scoped(this::loop);
        }
    }

    private void statement() {
        if (nesting < 5 && affords(40) && random.nextInt(10) < 5 - nesting / 2) {
            compound();
            return;
        }
        switch (random.nextInt(16)) {
            case 0, 1 -> declaration();
            case 2, 3 -> escape();
            case 4 -> arrayCopy();
            case 5, 6, 7, 8, 9, 10 -> heapAssignment();
            default -> localAssignment();
        }
    }
}
