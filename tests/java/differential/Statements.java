package differential;

import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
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

    /** A short method that is about one thing. */
    void emitStudy(int values) {
        room = values;
        switch (random.nextInt(19)) {
            case 18 -> new Casts(this).emit();
            case 0 -> new Decisions(this).emit();
            case 10, 11, 12 -> new Search(this).emit();
            case 13, 14 -> idioms();
            case 15 -> copies();
            case 16, 17 -> new Chains(this).emit();
            case 1, 2, 3 -> new Sharing(this).emit();
            case 4, 5, 6 -> {
                declaration();
                new Loop(this, Loop.Shape.ANY).emit();
            }
            default -> {
                declaration();
                while (hasRoom()) {
                    statement();
                }
            }
        }
        finish();
    }

    private void idioms() {
        Local total = newTotal();
        for (int left = pick(1, 1, 2); left > 0; left--) {
            Runnable idiom = () -> accumulate(total, () -> fold(call(pick(Callees.giving("ZIJFD")), 1)));
            switch (random.nextInt(4)) {
                case 0 -> fewTimes(idiom);
                case 1 -> guarded(CAUGHT[0], idiom);
                default -> idiom.run();
            }
        }
    }

    /** Between new and old arrays, with ordinary accesses before and after. */
    private void copies() {
        char element = pick("IBCSJFDZ");
        arrayDeclaration(element);
        Local array = locals.get(locals.size() - 1);
        Local total = newTotal();
        for (int left = pick(1, 2, 3); left > 0; left--) {
            if (chance(2)) {
                elementAssignment(element);
            }
            arrayCopy(element);
            accumulate(total, () -> {
                place(element, 0);
                arrayAccess(element, IALOAD);
                fold(stackType(element));
            });
        }
        observe(array);
    }

    /** One activation runs long enough to be compiled in mid-flight, with whatever locals and locks it has. */
    void emitMarathon() {
        for (int left = 2; left > 0; left--) {
            declaration();
        }
        for (int left = 1 + random.nextInt(2); left > 0; left--) {
            switch (random.nextInt(5)) {
                case 0 -> locked(() -> new Loop(this, Loop.Shape.WIDE).emit());
                case 1, 2 -> guarded(CAUGHT[0], () -> scoped(() -> new Loop(this, Loop.Shape.WIDE).emit()));
                default -> new Loop(this, Loop.Shape.WIDE).emit();
            }
        }
        finish();
    }

    /** Calls each, so that none is dead code. */
    void emitCalls(List<Program.Method> methods, int depth) {
        emitTotal(methods.size(), i -> fold(call(methods.get(i), depth)));
    }

    /** Calls it twice in phase 0, so that it is stitched before its caller is, which might copy it in. */
    void emitEntry(Program.Method method) {
        emitTotal(1, i -> {
            Label once = new Label();
            fold(call(method, 0));
            input("phase");
            out.visitJumpInsn(IFNE, once);
            fold(call(method, 0));
            out.visitInsn(LADD);
            out.visitLabel(once);
        });
    }

    void emitKernels(int count) {
        emitTotal(count, i -> fold(new Kernel(this).emit()));
    }

    /** Returns a hash of the longs that the parts push. A part that throws does not stop the rest. */
    private void emitTotal(int count, IntConsumer part) {
        Local total = newTotal();
        for (int i = 0; i < count; i++) {
            int index = i;
            Runnable addition = () -> accumulate(total, () -> part.accept(index));
            if (count > 1 || chance(3)) {
                guarded(CAUGHT[0], addition);
            } else {
                addition.run();
            }
        }
        load(total);
        out.visitInsn(LRETURN);
        out.visitMaxs(0, 0);
    }

    Local newTotal() {
        Local total = declare("J", Role.TOTAL);
        out.visitInsn(LCONST_0);
        store(total);
        return total;
    }

    /** Mixes in the long that the term pushes. */
    void accumulate(Local total, Runnable term) {
        term.run();
        load(total);
        out.visitLdcInsn(3L);
        out.visitInsn(LMUL);
        out.visitInsn(LADD);
        store(total);
    }

    /** Turns a value into a long that loses little of it, but for the payload of a NaN. */
    void fold(char type) {
        if (type == 'F' || type == 'D') {
            convert(type, 'D');
            callStatic("java/lang/Double", "doubleToLongBits", "(D)J");
        } else if (NUMBERS.indexOf(type) < 0) {
            finishCall(Callees.digest(type), 1, 0);
        } else {
            convert(type, 'J');
        }
    }

    /** The result depends on most locals. It is not narrowed: ireturn does that. */
    private void returnLocals() {
        out.visitLdcInsn((long) random.nextInt(100));
        for (Local local : locals) {
            boolean isIgnored = local.role() != Role.TOTAL && chance(local.descriptor().length() > 1 ? 2 : 6);
            if (local.descriptor().charAt(0) != '[' && !isIgnored) {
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

    /** A hidden local with what the emitter pushes. */
    Local holding(String descriptor, Runnable emitter) {
        emitter.run();
        Local local = hidden(descriptor);
        store(local);
        return local;
    }

    void observe(Local array) {
        load(array);
        callStatic(Program.WORLD, "observe", "(Ljava/lang/Object;)V");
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
            for (int left = hasRoom() ? 1 + random.nextInt(3) : 1; left > 0; left--) {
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

    void newArray(char element, int length) {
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
                staticField(PUTSTATIC, "field", stored);
            }
            case 1, 2 -> fieldAssignment(stored);
            default -> elementAssignment(stored);
        }
    }

    private void fieldAssignment(char stored) {
        value('L', 1);
        if (stored != 'L' && (straight || chance(2))) {
            out.visitInsn(DUP);
            nodeField(GETFIELD, stored);
            combine(stackType(stored), 1);
        } else {
            value(stackType(stored), 2);
        }
        nodeField(PUTFIELD, stored);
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

    /** Either a constant or any number up to it, and perhaps nudged. */
    private void amount(int most) {
        if (chance(2)) {
            integer(most);
        } else {
            noise();
            integer(Integer.MAX_VALUE);
            out.visitInsn(IAND);
            integer(most + 1);
            out.visitInsn(IREM);
        }
        if (chance(3)) {
            nudge();
            out.visitInsn(IADD);
        }
    }

    private void arrayCopy(char element) {
        int length = chance(2) ? pick(0, 1, 2, 4, 8, 16, 32, 64) : random.nextInt(Program.ARRAY_LENGTH + 1);
        for (int side = 0; side < 2; side++) {
            array(element, false);
            amount(Math.min(pick(0, 1, 3, Program.ARRAY_LENGTH), Program.ARRAY_LENGTH - length));
        }
        amount(length);
        callStatic("java/lang/System", "arraycopy", "(Ljava/lang/Object;ILjava/lang/Object;II)V");
    }

    private void conditional() {
        either(label -> jumpUnless(label, 1), this::block, chance(2) ? this::block : () -> {});
    }

    /** Its keys are equally likely, or each is half as likely as the one before. */
    private void selection() {
        Label[] cases = Stream.generate(Label::new).limit(pick(3, 3, 5, 8)).toArray(Label[]::new);
        Label end = new Label();
        int gap = pick(1, 1, 1, 2, 1000);
        int first = pick(0, 1, -2, Integer.MIN_VALUE, Integer.MAX_VALUE - gap * (cases.length - 1));
        if (chance(2)) {
            masked(pick(3, 7), 1);
        } else {
            noise();
            callStatic("java/lang/Integer", "numberOfTrailingZeros", "(I)I");
        }
        integer(pick(gap, gap, -gap));
        out.visitInsn(IMUL);
        integer(first + gap * random.nextInt(cases.length));
        out.visitInsn(IADD);
        nudge();
        out.visitInsn(IADD);
        if (gap == 1 && !chance(4)) {
            out.visitTableSwitchInsn(first, first + cases.length - 1, end, cases);
        } else {
            out.visitLookupSwitchInsn(end, IntStream.range(0, cases.length).map(i -> first + gap * i).toArray(), cases);
        }
        for (Label label : cases) {
            out.visitLabel(label);
            scoped(cases.length > 3 ? this::reduction : this::statement);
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

    /** A loop that runs from one to four times, and has no index. */
    void fewTimes(Runnable body) {
        Local left = hidden("I");
        Label again = new Label();
        noise();
        integer(3);
        out.visitInsn(IAND);
        store(left);
        out.visitLabel(again);
        repeating(3, List.of(), body);
        out.visitIincInsn(left.slot(), -1);
        load(left);
        out.visitJumpInsn(IFGE, again);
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
                program.addLazy();
                out.visitFieldInsn(GETSTATIC, "Lazy", "value", "I");
                staticField(PUTSTATIC, "field", 'S');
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
        callStatic(Program.WORLD, "caught", "(Ljava/lang/Throwable;)V");
        if (chance(2)) {
            scoped(this::localAssignment);
        }
        out.visitLabel(end);
    }

    private void locked(Runnable body) {
        locked(() -> value('L', 1), body);
    }

    void locked(Runnable node, Runnable body) {
        scoped(() -> holdingLock(node, () -> closed(body)));
    }

    private void holdingLock(Runnable node, Runnable body) {
        Local lock = hidden(Program.NODE);
        Label start = new Label();
        Label handler = new Label();
        Label end = new Label();
        node.run();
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
        switch (kind("compound", stackIsEmpty ? 17 : 11)) {
            case 0, 1, 2 -> conditional();
            case 3 -> selection();
            case 4 -> stacked();
            case 11, 12, 13 -> guarded(CAUGHT[random.nextInt(CAUGHT.length)], this::block);
            case 14 -> locked(this::block);
            case 15 -> scoped(program.hasSubroutines ? this::subroutine : () -> locked(this::block));
            case 16 -> scoped(this::retrying);
            default -> new Loop(this, Loop.Shape.ANY).emit();
        }
    }

    void statement() {
        if (nesting < 5 && hasRoom() && affords(40) && random.nextInt(10) < 5 - nesting / 2) {
            newLine();
            compound();
        } else {
            simpleStatement();
        }
    }

    void simpleStatement() {
        newLine();
        switch (kind("statement", 16)) {
            case 0, 1 -> declaration();
            case 2, 3 -> escape();
            case 4 -> arrayCopy(pick("IBCJDL"));
            case 5, 6, 7, 8, 9, 10 -> heapAssignment();
            default -> localAssignment();
        }
    }
}
