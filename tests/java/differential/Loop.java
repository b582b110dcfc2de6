package differential;

import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;

/**
 * Emits one loop. In phase 0 its indexes just reach an end of the arrays and its counter may just reach the end of its
 * type, so that a nudge to its start, limit, step or offset takes it one element, or one wrap, too far.
 */
final class Loop {
    /** A wide one goes over the wide arrays, and a walk over most of the others, by single steps. */
    enum Shape { ANY, WIDE, WALK }

    private enum Test { TOP, ROTATED, BOTTOM, BEFORE_STEP }

    /** A local and its values in phase 0. */
    private record Progression(Expressions.Local local, long first, int step) {}

    private final Statements body;
    private final Random random;
    private final MethodVisitor out;
    private final int length;
    private final boolean wide;
    private final boolean walks;
    private final char type;
    private final char stored;
    private final int step;
    private final int trips;
    private final Test test;
    private final boolean inclusive;
    private final boolean exact;
    private final boolean atEdge;
    private final long first;

    Loop(Statements body, Shape shape) {
        this.body = body;
        wide = shape == Shape.WIDE;
        walks = shape == Shape.WALK;
        random = body.random;
        out = body.out;
        length = wide ? Program.WIDE_LENGTH : Program.ARRAY_LENGTH;
        stored = body.pick(wide ? "IIIIIIJ" : "IIIIIIIIIIIIIIIIIJJBSC");
        type = Expressions.stackType(stored);
        step = (walks ? 1 : body.pick(1, 1, 1, 1, 1, 1, 2, 2, 3, 4, 7)) * (body.chance(4) ? -1 : 1);
        int most = (length - 1) / Math.abs(step) + 1;
        int fewest = wide || walks ? most : 4;
        int wanted = Math.max(2, body.pick(most, most, most - 1, most - 3, most / 2, most / 3, fewest));
        while (wanted > 3 && !body.affords(wanted * 12)) {
            wanted /= 2;
        }
        trips = wanted;
        test = body.pick(List.of(Test.TOP, Test.TOP, Test.TOP, Test.TOP, Test.ROTATED, Test.BOTTOM, Test.BEFORE_STEP));
        exact = body.chance(10);
        inclusive = !exact && body.chance(3);
        atEdge = stored != type || body.chance(8);
        long span = (long) step * (trips - 1);
        first = atEdge ? edge() - step - span - Integer.signum(step) * random.nextInt(2)
                : body.pick(0, 0, 0, 0, 1, -5) + Math.max(0, -span);
    }

    private long edge() {
        long greatest = switch (stored) {
            case 'B' -> Byte.MAX_VALUE;
            case 'S' -> Short.MAX_VALUE;
            case 'C' -> Character.MAX_VALUE;
            default -> type == 'J' && body.chance(2) ? Long.MAX_VALUE : Integer.MAX_VALUE;
        };
        return step > 0 ? greatest : stored == 'C' ? 0 : ~greatest;
    }

    private void maybeNudge(int oneIn) {
        if (body.chance(oneIn)) {
            body.nudge();
            body.convert('I', type);
            body.typed(type, IADD);
        }
    }

    /** Stores what the emitter pushes now, and gives an emitter that loads it. */
    private Runnable invariant(char invariantType, Runnable emitter) {
        Expressions.Local local = body.holding(Expressions.descriptor(invariantType), emitter);
        return () -> body.load(local);
    }

    /** Pushes the start or the limit, whichever is greater: as an array's length less a constant, if it can be. */
    private void upperBound(long value) {
        if (atEdge || body.chance(2)) {
            body.number(type, value);
        } else {
            body.array(body.pick(wide ? Program.WIDE_TYPES : "IIBDCL"), wide);
            out.visitInsn(ARRAYLENGTH);
            if (length != value) {
                body.integer((int) (length - value));
                out.visitInsn(ISUB);
            }
            body.convert('I', type);
        }
        maybeNudge(3);
    }

    private void bound(long value, boolean upper) {
        if (!upper) {
            body.number(type, value);
            maybeNudge(4);
            return;
        }
        upperBound(value);
        if (!atEdge && !exact && !wide && type == 'I' && body.chance(5)) {
            body.index(1, false).emitter().run();
            body.integer(127);
            out.visitInsn(IAND);
            body.callStatic("java/lang/Math", "min", "(II)I");
        }
    }

    /** scale * value + offset, where the offset may wrap, and either may be known only at run time. */
    private Expressions.Index linearIndex(Progression progression, boolean plain) {
        long span = (long) Math.abs(progression.step) * (trips - 1);
        int wanted = plain || walks && !body.chance(5) ? 1 : body.pick(1, 1, 1, 1, 1, -1, -1, 2, 3, -2, 4);
        int scale = Math.abs(wanted) * span < length ? wanted : Integer.signum(wanted);
        int slack = Math.max(0, (int) (length - 1 - Math.abs(scale) * span));
        long lowest = scale * progression.step > 0 ? progression.first
                : progression.first + progression.step * (trips - 1L);
        int offset = (int) (body.pick(0, 0, 0, slack, slack, Math.min(1, slack), slack / 2) - scale * lowest);
        Runnable factor = !plain && body.chance(8) ? invariant('I', () -> disturbed(scale)) : null;
        Runnable addend = !plain && body.chance(3) ? invariant('I', () -> disturbed(offset)) : null;
        boolean shifts = scale > 1 && Integer.bitCount(scale) == 1 && body.chance(2);
        return new Expressions.Index(wide, () -> {
            body.load(progression.local);
            body.convert(Program.letter(progression.local.descriptor()), 'I');
            if (factor != null) {
                factor.run();
                out.visitInsn(IMUL);
            } else if (scale != 1) {
                body.integer(shifts ? Integer.numberOfTrailingZeros(scale) : scale);
                out.visitInsn(shifts ? ISHL : IMUL);
            }
            if (addend != null) {
                addend.run();
                out.visitInsn(IADD);
            } else if (offset != 0) {
                body.integer(offset);
                out.visitInsn(IADD);
            }
        });
    }

    private void disturbed(int value) {
        body.integer(value);
        if (body.chance(3)) {
            body.input("jolt");
        } else {
            body.nudge();
        }
        out.visitInsn(IADD);
    }

    /** Unless it may stall, a nudge only makes it longer. */
    private void stride(boolean mayStall) {
        body.integer(step);
        body.nudge();
        if (!mayStall) {
            body.callStatic("java/lang/Math", "abs", "(I)I");
        }
        out.visitInsn(step > 0 ? IADD : ISUB);
        body.convert('I', type);
    }

    private void advance(Expressions.Local counter, Runnable stride) {
        if (stored == 'I' && stride == null) {
            out.visitIincInsn(counter.slot(), step);
            return;
        }
        body.load(counter);
        if (stride == null) {
            body.number(type, step);
        } else {
            stride.run();
        }
        body.typed(type, IADD);
        if (stored != type) {
            out.visitInsn(I2B + "BCS".indexOf(stored));
        }
        body.store(counter);
    }

    /** With the counter's value on the stack, jumps if whether the loop goes on is as given. */
    private void jumpIf(boolean goesOn, Runnable limit, Label target) {
        int[] relations = step > 0 ? new int[] {IFLT, IFLE, IFGT, IFGE} : new int[] {IFGT, IFGE, IFLT, IFLE};
        boolean swapped = type == 'I' && body.chance(5);
        int relation = (exact ? IFNE : relations[(swapped ? 2 : 0) + (inclusive ? 1 : 0)]) - IFEQ;
        limit.run();
        if (swapped) {
            out.visitInsn(SWAP);
        }
        body.compareAndJump(type, IFEQ + (goesOn ? relation : relation ^ 1), target);
    }

    /** The limit is in a local, or is read again in each iteration. */
    private Runnable limit(long shift) {
        long last = first + (long) step * (trips - 1) + shift;
        int beyond = exact ? Math.abs(step) : random.nextInt(Math.abs(step)) + (inclusive ? 0 : 1);
        long value = last + Integer.signum(step) * beyond;
        if (body.chance(3)) {
            return step > 0 ? () -> upperBound(value) : () -> body.number(type, value);
        }
        return invariant(type, () -> bound(value, step > 0));
    }

    /** Adds something to the counter's value, which is on the stack, and as much to the limit that it then pushes. */
    private Runnable limitAhead(long shift) {
        int lead = body.pick(1, 3, -2);
        Runnable addend = invariant(type, () -> {
            body.number(type, lead);
            maybeNudge(2);
        });
        Runnable limit = limit(shift + lead);
        return () -> {
            addend.run();
            body.typed(type, IADD);
            limit.run();
        };
    }

    /** Ends a loop that a nudge could make endless: by counting, or by running off an array. */
    private Runnable brake(Progression counter, boolean mayStall, Label exit) {
        if (mayStall || body.chance(2)) {
            Expressions.Local fuel = body.hidden("I");
            body.integer(trips + 6);
            body.store(fuel);
            return () -> {
                out.visitIincInsn(fuel.slot(), -1);
                body.load(fuel);
                out.visitJumpInsn(IFLE, exit);
            };
        }
        Expressions.Index index = linearIndex(counter, true);
        return () -> {
            body.array('I', wide);
            index.emitter().run();
            body.arrayAccess('I', IALOAD);
            out.visitInsn(POP);
        };
    }

    /** The counter stays in scope, so that what follows may read its last value. */
    void emit() {
        emit(exit -> body.loopBody());
    }

    /** The inside is given the label that follows the loop. */
    void emit(Consumer<Label> inside) {
        long shift = test == Test.BEFORE_STEP ? -step : 0;
        bound(first + shift, step < 0);
        Progression counter = new Progression(body.declare(Expressions.descriptor(type), Expressions.Role.COUNTER),
                first, step);
        body.store(counter.local);
        body.scoped(() -> emitAround(counter, body.chance(8) ? limitAhead(shift) : limit(shift), inside));
    }

    private void emitAround(Progression counter, Runnable limit, Consumer<Label> inside) {
        Label head = new Label();
        Label top = new Label();
        Label middle = new Label();
        Label next = new Label();
        Label bottom = new Label();
        Label exit = new Label();
        boolean mayStall = body.chance(20);
        Runnable stride = mayStall || !walks && body.chance(7) ? invariant(type, () -> stride(mayStall)) : null;
        Runnable brake = mayStall || exact || atEdge ? brake(counter, mayStall, exit) : null;
        Progression follower = body.chance(4) ? follower() : null;
        int outerIndexes = body.indexes.size();
        for (int left = 1 + random.nextInt(3); left > 0; left--) {
            Progression source = follower != null && left > 1 ? follower : counter;
            body.indexes.add(linearIndex(source, left == 1 && body.chance(2)));
        }

        boolean irreducible = test == Test.TOP && body.chance(10);
        if (irreducible) {
            body.jumpUnless(middle, 0);
        } else if (test == Test.ROTATED) {
            out.visitJumpInsn(GOTO, bottom);
        }
        out.visitLabel(head);
        if (test == Test.TOP || test == Test.BEFORE_STEP) {
            body.load(counter.local);
            if (test == Test.BEFORE_STEP) {
                advance(counter.local, stride);
            }
            jumpIf(false, limit, exit);
        }
        out.visitLabel(top);
        body.repeating(trips, List.of(next, exit), () -> {
            if (brake != null) {
                brake.run();
            }
            if (irreducible) {
                body.scoped(body::statement);
            }
            out.visitLabel(middle);
            inside.accept(exit);
        });
        out.visitLabel(next);
        if (follower != null) {
            out.visitIincInsn(follower.local.slot(), follower.step);
        }
        if (test != Test.BEFORE_STEP) {
            advance(counter.local, stride);
        }
        out.visitLabel(bottom);
        if (test == Test.ROTATED || test == Test.BOTTOM) {
            body.load(counter.local);
            jumpIf(true, limit, top);
        } else {
            out.visitJumpInsn(GOTO, head);
        }
        out.visitLabel(exit);
        body.indexes.subList(outerIndexes, body.indexes.size()).clear();
    }

    /** A second induction variable. */
    private Progression follower() {
        int stride = body.pick(1, -1, trips * 2 <= length ? 2 : 1, trips * 3 <= length ? 3 : 1);
        int start = body.pick(0, 3, 100);
        disturbed(start);
        Expressions.Local local = body.declare("I", Expressions.Role.COUNTER);
        body.store(local);
        return new Progression(local, start, stride);
    }
}
