package differential;

import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;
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
            out.visitVarInsn(ALOAD, 0);
            out.visitTypeInsn(CHECKCAST, "Node");
            store(declare(Program.NODE));
        }
        for (Type parameter : Type.getArgumentTypes(descriptor)) {
            declare(parameter.getDescriptor());
        }
        nextSlot += chance(12) ? 250 : 0;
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

    /** One activation runs long enough to be compiled in mid-flight, with whatever locals and locks it has. */
    void emitMarathon() {
        for (int left = 2; left > 0; left--) {
            declaration();
        }
        for (int left = 1 + random.nextInt(2); left > 0; left--) {
            switch (random.nextInt(5)) {
                case 0 -> scoped(() -> locked(() -> closed(() -> new Loop(this, true).emit())));
                case 1, 2 -> guarded(CAUGHT[0], () -> scoped(() -> new Loop(this, true).emit()));
                default -> new Loop(this, true).emit();
            }
        }
        finish();
    }

    /** Calls every method, so that none is dead code. */
    void emitDriver() {
        emitTotal(program.methods.size(), i -> fold(call(program.methods.get(i), 1)));
    }

    void emitKernels() {
        emitTotal(2, i -> fold(new Kernel(this).emit()));
    }

    /** Returns the sum of the longs that the parts push. A part that throws does not stop the rest. */
    private void emitTotal(int count, IntConsumer part) {
        Local total = hidden("J");
        out.visitInsn(LCONST_0);
        store(total);
        for (int i = 0; i < count; i++) {
            int index = i;
            guarded(CAUGHT[0], () -> {
                part.accept(index);
                load(total);
                out.visitInsn(LADD);
                store(total);
            });
        }
        load(total);
        out.visitInsn(LRETURN);
        out.visitMaxs(0, 0);
    }

    /** Turns a value into a long that loses little of it, but for the payload of a NaN. */
    private void fold(char type) {
        if (type == 'F' || type == 'D') {
            convert(type, 'D');
            out.visitMethodInsn(INVOKESTATIC, "java/lang/Double", "doubleToLongBits", "(D)J", false);
        } else if (NUMBERS.indexOf(type) < 0) {
            finishCall(Callees.digest(type), 1, 0);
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
                fold(Program.letter(local.descriptor()));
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

    /** One that random code neither reads nor writes. */
    Local hidden(String descriptor) {
        Local local = declare(descriptor);
        locals.remove(local);
        return local;
    }

    private Local declare(String descriptor) {
        return declare(descriptor, Role.PLAIN);
    }

    Local declare(String descriptor, Role role) {
        Local local = new Local(descriptor, nextSlot, role);
        nextSlot += Type.getType(descriptor).getSize();
        locals.add(local);
        return local;
    }

    /** Handlers are declared after their ranges, so ASM needs the label to show them the new type. */
    void store(Local local) {
        out.visitVarInsn(Type.getType(local.descriptor()).getOpcode(ISTORE), local.slot());
        out.visitLabel(new Label());
    }

    void scoped(Runnable emitter) {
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

    /** Code that is left only at its end, or by an exception. */
    private void closed(Runnable emitter) {
        List<Label> outerExits = exits;
        boolean couldReturn = mayReturn;
        exits = new ArrayList<>();
        mayReturn = false;
        emitter.run();
        exits = outerExits;
        mayReturn = couldReturn;
    }

    void repeating(int trips, List<Label> ownExits, Runnable emitter) {
        repeats *= trips;
        exits.addAll(ownExits);
        emitter.run();
        exits.removeAll(ownExits);
        repeats /= trips;
    }

    private void declaration() {
        if (chance(4)) {
            arrayDeclaration(pick("IIBCSJFDZ"));
            return;
        }
        char type = pick(NUMBERS + "LLLPPWO");
        if (type == 'L' && chance(2)) {
            newNode(1);
        } else {
            value(type, 2);
        }
        store(declare(descriptor(type)));
    }

    private void arrayDeclaration(char element) {
        Role role = chance(3) ? Role.TINY : Role.PLAIN;
        if (role == Role.PLAIN && (chance(2) || !affords(Program.ARRAY_LENGTH))) {
            array(element, false);
        } else if (role == Role.PLAIN && chance(3)) {
            array(element, false);
            out.visitMethodInsn(INVOKEVIRTUAL, "[" + descriptor(element), "clone", "()Ljava/lang/Object;", false);
            out.visitTypeInsn(CHECKCAST, "[" + descriptor(element));
        } else {
            newArray(element, role == Role.TINY ? TINY_LENGTH : Program.ARRAY_LENGTH);
        }
        store(declare("[" + descriptor(element), role));
    }

    private void newArray(char element, int length) {
        integer(length);
        if (length > TINY_LENGTH && chance(2)) {
            nudge();
            integer(pick(1, 1, 40));
            out.visitInsn(IMUL);
            out.visitInsn(ISUB);
        }
        out.visitIntInsn(NEWARRAY, T_BOOLEAN + "ZCFDBSIJ".indexOf(element));
    }

    private void localAssignment() {
        Local local = pick(locals.stream().filter(l -> l.role() == Role.PLAIN).toList());
        char type = local == null ? 'V' : Program.letter(local.descriptor());
        if (local == null) {
            declaration();
        } else if (type == '[') {
            array(local.descriptor().charAt(1), false);
            store(local);
        } else if (type == 'I' && chance(6)) {
            out.visitIincInsn(local.slot(), pick(1, -1, 3, 300));
        } else {
            if (type == 'P' || type == 'W') {
                load(local);
                finishCall(pick(Callees.updating(type)), 1, 1);
            } else if (NUMBERS.indexOf(type) < 0 || chance(3)) {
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
            case 1, 2 -> fieldAssignment(stored);
            default -> elementAssignment(stored);
        }
    }

    private void fieldAssignment(char stored) {
        value('L', 1);
        if (stored != 'L' && (straight || chance(2))) {
            out.visitInsn(DUP);
            out.visitFieldInsn(GETFIELD, "Node", "field" + stored, descriptor(stored));
            combine(stackType(stored), 1);
        } else {
            value(stackType(stored), 2);
        }
        out.visitFieldInsn(PUTFIELD, "Node", "field" + stored, descriptor(stored));
    }

    private void elementAssignment(char element) {
        place(element, 1);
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
            array(element, false);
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

    private void reduction() {
        char type = pick(NUMBERS);
        Local local = local(descriptor(type), Role.PLAIN);
        if (local == null) {
            fieldAssignment(type);
            return;
        }
        load(local);
        combine(type, 2);
        store(local);
    }

    /** What inner loops are made of: stores, sums, searches and counts, perhaps under a condition. */
    private void kernelStatement() {
        Label skip = new Label();
        if (chance(4)) {
            straight = !chance(3);
            jumpUnless(chance(5) ? pick(exits) : skip, 1);
            straight = true;
        }
        switch (random.nextInt(7)) {
            case 0, 1 -> reduction();
            case 2 -> fieldAssignment(pick("IIJDB"));
            default -> elementAssignment(pick("IIIBBSCJFD"));
        }
        out.visitLabel(skip);
    }

    void loopBody() {
        if (chance(2)) {
            block();
            return;
        }
        straight = true;
        for (int left = pick(1, 1, 2, 3); left > 0; left--) {
            kernelStatement();
        }
        straight = false;
    }

    /** A loop whose only back edge is a handler's. */
    private void retrying() {
        Local tries = hidden("I");
        Label again = new Label();
        Label end = new Label();
        integer(3);
        store(tries);
        out.visitLabel(again);
        out.visitIincInsn(tries.slot(), -1);
        load(tries);
        out.visitJumpInsn(IFLT, end);
        repeating(2, List.of(), () -> guarded(CAUGHT[0], () -> {
            block();
            out.visitJumpInsn(GOTO, end);
        }));
        out.visitJumpInsn(GOTO, again);
        out.visitLabel(end);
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
            case 2 -> {
                out.visitFieldInsn(GETSTATIC, "Lazy", "value", "I");
                out.visitFieldInsn(PUTSTATIC, "Main", "fieldS", "S");
            }
            case 3 -> {
                out.visitInsn(ACONST_NULL);
                out.visitTypeInsn(CHECKCAST, "Node");
                Local local = local(Program.NODE, Role.PLAIN);
                store(local != null ? local : hidden(Program.NODE));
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

    private void locked(Runnable body) {
        Local lock = hidden(Program.NODE);
        Label start = new Label();
        Label handler = new Label();
        Label end = new Label();
        value('L', 1);
        out.visitInsn(DUP);
        store(lock);
        out.visitInsn(MONITORENTER);
        out.visitLabel(start);
        body.run();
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
        closed(this::block);
        stackIsEmpty = wasEmpty;
        store(declare(descriptor(type)));
    }

    private void subroutine() {
        Label body = new Label();
        Label end = new Label();
        Local address = hidden(Program.NODE);
        out.visitJumpInsn(JSR, body);
        scoped(this::localAssignment);
        out.visitJumpInsn(JSR, body);
        out.visitJumpInsn(GOTO, end);
        out.visitLabel(body);
        store(address);
        repeats *= 2;
        stackIsEmpty = false;
        closed(this::block);
        stackIsEmpty = true;
        repeats /= 2;
        out.visitVarInsn(RET, address.slot());
        out.visitLabel(end);
    }

    private void compound() {
        switch (random.nextInt(stackIsEmpty ? 17 : 11)) {
            case 0, 1, 2 -> conditional();
            case 3 -> selection();
            case 4 -> stacked();
            case 11, 12, 13 -> guarded(CAUGHT[random.nextInt(CAUGHT.length)], this::block);
            case 14 -> scoped(() -> locked(() -> closed(this::block)));
            case 15 -> scoped(program.old ? this::subroutine : () -> locked(() -> closed(this::block)));
            case 16 -> scoped(this::retrying);
            default -> new Loop(this, false).emit();
        }
    }

    void statement() {
        newLine();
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
