// exports: java.base/jdk.internal.org.objectweb.asm
// modes: default int jit stress
package interp;

import static jdk.internal.org.objectweb.asm.Opcodes.*;

import harness.Check;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Type;

/**
 * Random stack code against a model that follows along as it is written. Locals are overwritten while their old values
 * wait on the stack, and collections come while operands are anywhere.
 */
public final class RandomCodeTest {
    private static final Object HALF = new Object();
    private static final Type[] TYPES = {
        Type.INT_TYPE, Type.LONG_TYPE, Type.FLOAT_TYPE, Type.DOUBLE_TYPE, Type.getType(int[].class)};
    private static final long[] NUMBERS = {
        0, 1, -1, 2, 31, 33, 64, 32767, -32768, 32768, 65535, Integer.MIN_VALUE, Integer.MAX_VALUE, 0xFFFFFFFFL,
        Long.MIN_VALUE, 0x123456789ABCDEFL};
    private static final double[] REALS = {0, -0.0, 1, 2, -1.5, 1e10, -1e30, Double.NaN, Double.POSITIVE_INFINITY};
    private static final String[] SHUFFLES = {
        "a:", "ab:", "a:aa", "ab:bab", "abc:cabc", "ab:abab", "abc:bcabc", "abcd:cdabcd", "ab:ba"};
    /** For each shuffle, the positions at which it would cut a long or a double in two. */
    private static final int[][] CUTS = {{0}, {0}, {0}, {0, 1}, {0, 2}, {0}, {0, 1}, {0, 2}, {0, 1}};
    private static final Object[] ARGUMENTS = {7L, new int[] {11}, -2.5, 3, 0.75f, new int[] {-4}, 1L << 40};

    private static boolean collecting;
    private static long digest;

    private final Random random;
    private final MethodVisitor code;
    private final List<Object> stack = new ArrayList<>();
    private final Object[] locals = new Object[14];
    private long expected;

    private RandomCodeTest(Random random, MethodVisitor code) {
        this.random = random;
        this.code = code;
    }

    public static void main(String[] args) throws Throwable {
        int seeds = Boolean.getBoolean("stress") ? 12 : 150;
        for (int seed = 0; seed < seeds; seed++) {
            Random random = new Random(seed);
            long[] expected = {0};
            Method method = Assembler.method(
                    "(J[IDIF[IJ)V", code -> expected[0] = new RandomCodeTest(random, code).write());
            for (int run = 0; run < (seed % 10 == 0 ? 300 : 70); run++) {
                collecting = run == 1 && seed % 15 == 0;
                digest = 0;
                Assembler.call(method, ARGUMENTS);
                Check.check(digest == expected[0], "seed " + seed + ", run " + run);
            }
        }
    }

    private static long mix(long digest, Object value) {
        return digest * 1_000_003 + (value instanceof int[] box ? box[0] : value.hashCode());
    }

    public static void observe(int value) { digest = mix(digest, value); }
    public static void observe(long value) { digest = mix(digest, value); }
    public static void observe(float value) { digest = mix(digest, value); }
    public static void observe(double value) { digest = mix(digest, value); }
    public static void observe(int[] value) { digest = mix(digest, value); }

    public static int[] box(int value) {
        if (collecting) {
            System.gc();
        }
        return new int[] {value};
    }

    public static long combine(int[] a, long b, int c, double d, int[] e, long f, int[] g) {
        return box(c)[0] + a[0] * 3L + b * 5 + Double.hashCode(d) * 7L + e[0] * 11L + f * 13 + g[0] * 17L;
    }

    private long write() {
        int slot = 0;
        for (Object argument : ARGUMENTS) {
            setLocal(slot, argument);
            slot += typeOf(argument).getSize();
        }
        for (int step = 0; step < 120; step++) {
            switch (stack.isEmpty() ? 0 : random.nextInt(stack.size() > 45 ? 9 : 12)) {
                case 1, 2 -> shuffle();
                case 3 -> store();
                case 4 -> increment();
                case 5, 6 -> compute();
                case 7 -> branch();
                case 8 -> call();
                default -> produce(TYPES[random.nextInt(TYPES.length)]);
            }
        }
        while (!stack.isEmpty()) {
            observeTop();
        }
        code.visitInsn(RETURN);
        return expected;
    }

    private static Type typeOf(Object value) {
        return TYPES[value instanceof Integer ? 0 : value instanceof Long ? 1 : value instanceof Float ? 2
                : value instanceof Double ? 3 : 4];
    }

    private void push(Object value) {
        stack.add(value);
        if (typeOf(value).getSize() == 2) {
            stack.add(HALF);
        }
    }

    private Object pop() {
        Object value = stack.remove(stack.size() - 1);
        return value == HALF ? pop() : value;
    }

    private void setLocal(int slot, Object value) {
        if (locals[slot] == HALF) {
            locals[slot - 1] = null;
        }
        locals[slot] = value;
        if (typeOf(value).getSize() == 2) {
            locals[slot + 1] = HALF;
        } else if (locals[slot + 1] == HALF) {
            locals[slot + 1] = null;
        }
        if (slot + 2 < locals.length && locals[slot + 1] == HALF && locals[slot + 2] == HALF) {
            locals[slot + 2] = null;
        }
    }

    private void invoke(String name, String descriptor) {
        code.visitMethodInsn(INVOKESTATIC, "interp/RandomCodeTest", name, descriptor, false);
    }

    private void produce(Type type) {
        for (int attempt = 0; attempt < 6; attempt++) {
            int slot = random.nextInt(locals.length);
            if (locals[slot] != null && locals[slot] != HALF && typeOf(locals[slot]) == type) {
                code.visitVarInsn(type.getOpcode(ILOAD), slot);
                push(locals[slot]);
                return;
            }
        }
        if (type.getSort() == Type.ARRAY) {
            produce(Type.INT_TYPE);
            invoke("box", "(I)[I");
            push(new int[] {(Integer) pop()});
            return;
        }
        long number = NUMBERS[random.nextInt(NUMBERS.length)];
        double real = REALS[random.nextInt(REALS.length)];
        Object constant = new Object[] {(int) number, number, (float) real, real}[List.of(TYPES).indexOf(type)];
        code.visitLdcInsn(constant);
        push(constant);
    }

    private void shuffle() {
        int kind = random.nextInt(SHUFFLES.length);
        String[] sides = SHUFFLES[kind].split(":", -1);
        int bottom = stack.size() - sides[0].length();
        for (int cut : CUTS[kind]) {
            if (bottom < 0 || stack.get(bottom + cut) == HALF) {
                return;
            }
        }
        List<Object> top = stack.subList(bottom, stack.size());
        List<Object> old = new ArrayList<>(top);
        top.clear();
        sides[1].chars().forEach(name -> stack.add(old.get(name - 'a')));
        code.visitInsn(POP + kind);
    }

    private void store() {
        int slot = random.nextInt(locals.length - 1);
        Object value = pop();
        code.visitVarInsn(typeOf(value).getOpcode(ISTORE), slot);
        setLocal(slot, value);
    }

    private void increment() {
        int slot = random.nextInt(locals.length);
        if (locals[slot] instanceof Integer value) {
            int step = (short) NUMBERS[random.nextInt(NUMBERS.length)];
            code.visitIincInsn(slot, step);
            locals[slot] = value + step;
        }
    }

    private Object peek() {
        Object value = pop();
        push(value);
        return value;
    }

    private void compute() {
        Type type = typeOf(peek());
        if (type.getSort() == Type.ARRAY) {
            code.visitInsn(ICONST_0);
            code.visitInsn(IALOAD);
            push(((int[]) pop())[0]);
        } else if (random.nextInt(3) == 0) {
            convert(type);
        } else {
            boolean integral = type == Type.INT_TYPE || type == Type.LONG_TYPE;
            int[] operators = {IADD, ISUB, IMUL, IDIV, IREM, IAND, IOR, IXOR, ISHL, ISHR, IUSHR};
            int operator = operators[random.nextInt(integral ? operators.length : 5)];
            produce(operator >= ISHL && operator <= IUSHR ? Type.INT_TYPE : type);
            if (!integral || ((Number) peek()).longValue() != 0) {
                Number right = (Number) pop();
                push(apply(operator, (Number) pop(), right));
                code.visitInsn(type.getOpcode(operator));
            }
        }
        if (random.nextInt(3) == 0) {
            store();
        }
    }

    private void convert(Type type) {
        int from = List.of(TYPES).indexOf(type);
        int other = random.nextInt(3);
        Number value = (Number) pop();
        code.visitInsn(I2L + 3 * from + other);
        Object[] converted = {value.intValue(), value.longValue(), value.floatValue(), value.doubleValue()};
        push(converted[other < from ? other : other + 1]);
    }

    private static Object apply(int operator, Number left, Number right) {
        if (left instanceof Float || left instanceof Double) {
            double a = left.doubleValue();
            double b = right.doubleValue();
            double result = operator == IADD ? a + b : operator == ISUB ? a - b : operator == IMUL ? a * b
                    : operator == IDIV ? a / b : a % b;
            return left instanceof Float ? (Object) (float) result : (Object) result;
        }
        boolean isInt = left instanceof Integer;
        long a = left.longValue();
        long b = right.longValue();
        int distance = (int) b & (isInt ? 31 : 63);
        long result = switch (operator) {
            case IADD -> a + b;
            case ISUB -> a - b;
            case IMUL -> a * b;
            case IDIV -> a / b;
            case IREM -> a % b;
            case IAND -> a & b;
            case IOR -> a | b;
            case IXOR -> a ^ b;
            case ISHL -> a << distance;
            case ISHR -> a >> distance;
            default -> (isInt ? a & 0xFFFFFFFFL : a) >>> distance;
        };
        return isInt ? (Object) (int) result : (Object) result;
    }

    /** Falling through leaves a mark in the digest. */
    private void branch() {
        Type type = typeOf(peek());
        if (type.getSort() == Type.ARRAY) {
            return;
        }
        produce(type);
        Number right = (Number) pop();
        Number left = (Number) pop();
        int condition = random.nextInt(6);
        int order = Long.compare(left.longValue(), right.longValue());
        if (type == Type.LONG_TYPE) {
            code.visitInsn(LCMP);
        } else if (type != Type.INT_TYPE) {
            int greater = random.nextInt(2);
            double a = left.doubleValue();
            double b = right.doubleValue();
            order = a == b ? 0 : a < b ? -1 : a > b ? 1 : 2 * greater - 1;
            code.visitInsn((type == Type.FLOAT_TYPE ? FCMPL : DCMPL) + greater);
        }
        Label join = new Label();
        code.visitJumpInsn((type == Type.INT_TYPE ? IF_ICMPEQ : IFEQ) + condition, join);
        code.visitInsn(ICONST_3);
        invoke("observe", "(I)V");
        code.visitLabel(join);
        if (!new boolean[] {order == 0, order != 0, order < 0, order >= 0, order > 0, order <= 0}[condition]) {
            expected = mix(expected, 3);
        }
    }

    private void observeTop() {
        Object value = pop();
        invoke("observe", Type.getMethodDescriptor(Type.VOID_TYPE, typeOf(value)));
        expected = mix(expected, value);
    }

    private void call() {
        if (random.nextInt(3) != 0) {
            observeTop();
            return;
        }
        for (int type : new int[] {4, 1, 0, 3, 4, 1, 4}) {
            produce(TYPES[type]);
        }
        Object[] given = new Object[7];
        for (int i = given.length; i-- > 0; ) {
            given[i] = pop();
        }
        invoke("combine", "([IJID[IJ[I)J");
        push(combine((int[]) given[0], (Long) given[1], (Integer) given[2], (Double) given[3], (int[]) given[4],
                (Long) given[5], (int[]) given[6]));
    }
}
