package differential;

import static jdk.internal.org.objectweb.asm.Opcodes.*;

import differential.Expressions.Local;
import java.util.ArrayList;
import java.util.List;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;

/**
 * Emits the tidy loops of numerical code, for which compilers keep their boldest passes: recurrences, stencils, sums in
 * a nest, choices between two stores, and scatters. All is of one type, and the arrays are often the same one.
 */
final class Kernel {
    private final Statements body;
    private final MethodVisitor out;
    private final char element;
    private final char type;
    private final boolean nested;
    private final List<Local> arrays = new ArrayList<>();
    /** Outermost first. */
    private final List<Local> counters = new ArrayList<>();
    private Local grid;
    private Local sum;
    /** Of the innermost loop. */
    private int stride;

    Kernel(Statements body) {
        this.body = body;
        out = body.out;
        nested = body.chance(2);
        element = body.pick(nested ? "DDDDFIJ" : "IIIIDDJBC");
        type = Expressions.stackType(element);
    }

    private void plus(int constant) {
        if (constant != 0) {
            body.integer(constant);
            out.visitInsn(IADD);
        }
    }

    private Local innermost() {
        return counters.get(counters.size() - 1);
    }

    /** Gives an emitter of an array and an index, so that the place can be named again. */
    private Runnable place(boolean mayUseGrid) {
        Local array = body.pick(arrays);
        Local counter = body.chance(4) ? body.pick(counters) : innermost();
        Local other = counters.size() > 1 && body.chance(2) ? counters.get(counter == innermost() ? 0 : 1) : null;
        int offset = body.pick(0, 0, 0, 0, -1, -1, 1);
        if (other != null && mayUseGrid && grid != null && !body.chance(3)) {
            return () -> {
                body.load(grid);
                body.load(other);
                out.visitInsn(AALOAD);
                body.load(counter);
            };
        }
        boolean fixed = body.kind("place", 10) == 0;
        return () -> {
            body.load(array);
            if (fixed) {
                body.integer(offset + 1);
                return;
            }
            body.load(counter);
            if (other != null) {
                body.load(other);
                out.visitInsn(IADD);
            }
            plus(offset);
        };
    }

    private void read(Runnable place) {
        place.run();
        body.arrayAccess(element, IALOAD);
    }

    private void write(Runnable place, Runnable value) {
        place.run();
        value.run();
        body.arrayAccess(element, IASTORE);
    }

    private void term(int depth) {
        if (depth > 0 && !body.chance(3)) {
            term(depth - 1);
            combine(depth - 1);
        } else if (body.chance(6)) {
            body.value(type, 0);
        } else {
            read(place(true));
        }
    }

    private void extreme() {
        body.callStatic("java/lang/Math", body.chance(2) ? "min" : "max", "(" + type + type + ")" + type);
    }

    private void combine(int depth) {
        term(depth);
        if (body.chance(6)) {
            extreme();
        } else {
            body.typed(type, body.pick(IADD, IADD, ISUB, IMUL));
        }
        if (body.chance(type == 'I' || type == 'J' ? 6 : 20)) {
            bound(body.pick(2, 50, 97, -50, Integer.MAX_VALUE));
            body.convert('I', type);
            body.typed(type, IREM);
        }
    }

    private void accumulate() {
        accumulate(sum, 1);
    }

    private void accumulate(Local total, int depth) {
        body.load(total);
        term(depth);
        if (body.chance(4)) {
            extreme();
        } else {
            body.typed(type, body.pick(IADD, IADD, ISUB));
        }
        body.store(total);
    }

    private void hash() {
        body.load(sum);
        body.integer(body.pick(31, 31, 33, -1, 2, 0x01000193));
        body.convert('I', type);
        body.typed(type, IMUL);
        term(body.pick(0, 0, 1));
        body.typed(type, body.pick(IADD, IADD, IADD, ISUB));
        body.store(sum);
    }

    private void update(Runnable place) {
        write(place, () -> {
            read(place);
            combine(1);
        });
    }

    private Runnable elementAt(Local array, Local counter, int offset) {
        return () -> {
            body.load(array);
            body.load(counter);
            plus(offset);
        };
    }

    /** Each element comes from the one that the iteration before stored. */
    private void recurrence() {
        Local array = body.pick(arrays);
        write(elementAt(array, innermost(), 0), () -> {
            read(elementAt(array, innermost(), -stride));
            combine(body.pick(0, 1));
        });
    }

    /** Both arms do the same kind of thing, or there is only one. */
    private void choice() {
        Runnable place = place(false);
        Runnable arm = body.chance(2) ? () -> write(place, () -> term(body.pick(0, 1))) : this::accumulate;
        read(body.chance(2) ? place : place(true));
        term(0);
        int relation = IFLT + body.random.nextInt(4);
        body.either(label -> body.compareAndJump(type, relation, label), arm, body.chance(3) ? () -> {} : arm);
    }

    /** Pushes the element of an array of ints, as an index that is most often in bounds. */
    private void lookUp(Local table, Runnable index, boolean masks) {
        body.load(table);
        index.run();
        body.arrayAccess('I', IALOAD);
        if (masks) {
            body.integer(63);
            out.visitInsn(IAND);
        }
    }

    /**
     * Each arm looks up for itself where it is to store, so its checks stay in it. Arms so long become one only if they
     * run equally often, so small keys most often leave the choice to the counter.
     */
    private void scatter(Local keys) {
        Local key = body.holding("I", () -> lookUp(keys, () -> body.load(innermost()), body.chance(2)));
        Local array = body.pick(arrays);
        boolean masks = body.chance(5);
        Runnable place = () -> {
            body.load(array);
            lookUp(keys, () -> body.load(key), masks);
        };
        Runnable arm = () -> write(body.chance(10) ? place(false) : place,
                body.chance(6) ? () -> term(0) : () -> body.constant(type));
        body.either(label -> {
            body.load(key);
            body.integer(body.pick(0, 6, 6, 6));
            out.visitInsn(ISHR);
            body.load(innermost());
            out.visitInsn(IADD);
            body.integer(1);
            out.visitInsn(IAND);
            out.visitJumpInsn(IFEQ, label);
        }, arm, arm);
    }

    /** The arrays are often known not to be null, which leaves the arms only their checks of indexes. */
    private void scatters() {
        Local keys = body.holding("[I", () -> body.array('I', false));
        for (Local array : body.chance(4) ? List.<Local>of() : arrays) {
            body.load(array);
            out.visitInsn(ARRAYLENGTH);
            out.visitInsn(POP);
        }
        loop(Program.ARRAY_LENGTH - 1, () -> scatter(keys));
    }

    private void statement() {
        switch (body.kind("kernel", 8)) {
            case 0 -> accumulate();
            case 1 -> update(place(true));
            case 6, 7 -> recurrence();
            case 2, 3 -> choice();
            default -> write(place(false), () -> term(2));
        }
    }

    private void bound(int value) {
        body.integer(value);
        if (body.chance(3)) {
            body.nudge();
            out.visitInsn(IADD);
        }
    }

    /** The counter goes from its step, or from just past an outer one, to below the limit; or back. */
    private void loop(int limit, Runnable emitter) {
        boolean down = body.chance(5);
        int step = body.pick(1, 1, 1, 1, 1, 2);
        Local low = body.holding("I", () -> {
            if (!counters.isEmpty() && body.chance(5)) {
                body.load(innermost());
                plus(body.pick(0, 1, 1));
            } else {
                bound(step);
            }
        });
        Local high = body.holding("I", () -> bound(limit + 1 - step - (down ? 1 : 0)));
        Local counter = body.holding("I", () -> body.load(down ? high : low));
        Label head = new Label();
        Label exit = new Label();
        out.visitLabel(head);
        body.load(counter);
        body.load(down ? low : high);
        out.visitJumpInsn(down ? IF_ICMPLT : IF_ICMPGE, exit);
        counters.add(counter);
        stride = down ? -step : step;
        emitter.run();
        counters.remove(counter);
        out.visitIincInsn(counter.slot(), down ? -step : step);
        out.visitJumpInsn(GOTO, head);
        out.visitLabel(exit);
    }

    private void statements() {
        for (int left = body.pick(1, 2, 2, 3); left > 0; left--) {
            statement();
        }
    }

    /** Two sums are stored at every step, in either order, and often in the same place. */
    private void runningSums() {
        Local array = body.holding(arrays.get(0).descriptor(), () -> body.newArray(element, Program.ARRAY_LENGTH));
        Local other = body.holding(sum.descriptor(), () -> body.constant(type));
        List<Local> sums = body.chance(2) ? List.of(sum, other) : List.of(other, sum);
        loop(body.pick(8, 9, 11, 14), () -> {
            List<Runnable> places = List.of(elementAt(array, innermost(), 0),
                    elementAt(body.chance(4) ? body.pick(arrays) : array, innermost(), body.pick(0, 0, 0, 1)));
            for (Local total : sums) {
                body.number('I', body.random.nextInt(3));
                body.convert('I', type);
                body.store(total);
            }
            loop(Program.GRID_ROWS, () -> {
                for (int i = 0; i < sums.size(); i++) {
                    Local total = sums.get(i);
                    accumulate(total, 0);
                    write(places.get(i), () -> body.load(total));
                }
            });
        });
        body.observe(array);
    }

    /** A table of rows whose length is known, and after which memory holds what is no reference. */
    private Local fencedRows(int length) {
        String row = arrays.get(0).descriptor();
        Local rows = body.holding("[" + row, () -> {
            body.integer(length);
            out.visitTypeInsn(ANEWARRAY, row);
        });
        body.newArray('I', Program.ARRAY_LENGTH);
        out.visitInsn(DUP);
        body.staticField(PUTSTATIC, "other", 'I');
        body.integer(-1);
        body.callStatic("java/util/Arrays", "fill", "([II)V");
        body.load(rows);
        body.load(arrays.get(0));
        body.callStatic("java/util/Arrays", "fill", "([Ljava/lang/Object;Ljava/lang/Object;)V");
        return rows;
    }

    /** Not the outer loop's own test, but a break at its end keeps the index of a row in bounds. */
    private void rowsUntilBreak() {
        int step = body.pick(1, 8, 16, 16);
        int last = step * body.pick(8, 9, 10);
        Local rows = fencedRows(last + step + 1);
        Local total = body.holding(sum.descriptor(), () -> body.constant(type));
        Local counter = body.holding("I", () -> body.integer(0));
        Local index = body.chance(2) ? counter : body.holding("I", () -> body.integer(0));
        Local limit = body.holding("I", () -> {
            bound(1000);
            body.integer(0xFFF);
            out.visitInsn(IAND);
        });
        Label head = new Label();
        Label exit = new Label();
        out.visitLabel(head);
        body.load(counter);
        plus(body.pick(0, 2, 2, 3));
        body.load(limit);
        out.visitJumpInsn(IF_ICMPGE, exit);
        Local row = body.holding(arrays.get(0).descriptor(), () -> {
            body.load(rows);
            body.load(index);
            out.visitInsn(AALOAD);
        });
        body.constant(type);
        body.store(sum);
        loop(Program.GRID_ROWS, () -> {
            body.load(sum);
            body.integer(body.pick(1, 3, 3));
            body.convert('I', type);
            body.typed(type, IMUL);
            read(elementAt(row, innermost(), 0));
            body.typed(type, IADD);
            body.store(sum);
        });
        body.load(total);
        body.load(sum);
        body.typed(type, IADD);
        body.store(total);
        body.load(index);
        body.integer(last);
        out.visitJumpInsn(IF_ICMPGE, exit);
        out.visitIincInsn(index.slot(), step);
        out.visitIincInsn(counter.slot(), index == counter ? 0 : 1);
        out.visitJumpInsn(GOTO, head);
        out.visitLabel(exit);
        sum = total;
    }

    /** Sums into a local or straight into an element, as a matrix product does. */
    private void outerBody() {
        Runnable result = place(false);
        int kind = body.random.nextInt(5);
        if (body.chance(3)) {
            read(result);
        } else {
            body.constant(type);
        }
        body.store(sum);
        int limit = body.chance(4) ? body.pick(3, 4, 6, 7) : Program.GRID_ROWS;
        loop(limit, kind < 2 ? this::accumulate : kind < 4 ? () -> update(result) : this::statements);
        if (kind < 2 || kind == 4) {
            write(result, () -> body.load(sum));
        }
    }

    /** Leaves the sum on the stack, and gives its type. */
    char emit() {
        String descriptor = "[" + Expressions.descriptor(element);
        for (int left = body.pick(1, 2, 2, 3); left > 0; left--) {
            String family = left == 1 ? "array" : "other";
            arrays.add(body.holding(descriptor, left > 2 || body.chance(4) ? () -> body.array(element, false)
                    : () -> body.staticField(GETSTATIC, family, element)));
        }
        if (nested && Program.GRID_TYPES.indexOf(element) >= 0) {
            grid = body.holding("[" + descriptor, () -> body.grid(element));
        }
        sum = body.holding(Expressions.descriptor(type), () -> body.constant(type));
        if (nested && body.chance(5)) {
            runningSums();
        } else if (nested && body.chance(6)) {
            rowsUntilBreak();
        } else if (nested) {
            loop(body.pick(8, 9, 11, 14), this::outerBody);
        } else if (body.chance(4)) {
            scatters();
        } else {
            loop(Program.ARRAY_LENGTH - 1, body.chance(5) ? this::hash : this::statements);
        }
        arrays.forEach(body::observe);
        body.load(sum);
        return type;
    }
}
