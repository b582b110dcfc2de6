package differential;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/**
 * Usage: Driver FOLDER FIRST_SEED COUNT. Runs the programs that Generator wrote, and prints a line for each: its seed,
 * and a hash of all that each phase did. Phase 0 is tame, so that it is what gets compiled; phase 1 has extreme inputs
 * and takes rare paths; phase 2 adds a new subclass and nulls.
 *
 * <p>-Dtrace=true prints the hash after each call, and each exception.
 */
public final class Driver extends ClassLoader {
    static final List<String> FIELDS =
            List.of("fieldZ", "fieldB", "fieldC", "fieldS", "fieldI", "fieldJ", "fieldF", "fieldD", "fieldL");
    private static final int[] CALLS = {500, 300, 300};
    private static final int CALLS_PER_STATE = 50;
    private static final int STOCK_LENGTH = 200;
    private static final long[] EXTREMES = {0, -1, Integer.MIN_VALUE, Integer.MAX_VALUE, Long.MIN_VALUE, 1L << 32};
    private static final double[] REAL_EXTREMES = {-0.0, Double.NaN, Double.NEGATIVE_INFINITY, 1e300, 1e-320};
    private static final String[] NODES = {"Node", "NodeLeft", "NodeRight", "NodeDeep", "NodeLate", null};
    private static final boolean TRACE = Boolean.getBoolean("trace");

    /* Programs read these. Nudges and the jolt are 0 in phase 0, and mostly 0 later; a nudge is at most 2. */
    public static int phase;
    public static int noise;
    public static int nudge0;
    public static int nudge1;
    public static int nudge2;
    public static int jolt;

    private static Driver running;

    private final File folder;
    private final Random random;
    private final Class<?> main;
    /** By array class: this phase's values, from which arrays of primitives are cut. */
    private final Map<Class<?>, Object> stocks = new HashMap<>();
    private final List<Field> nodeFields = new ArrayList<>();
    private long hash;
    private int exceptionCount;
    private int meddlings;
    private boolean lateIsLoaded;

    private Driver(String root, long seed) throws ReflectiveOperationException {
        folder = new File(root, Long.toString(seed));
        random = new Random(seed);
        main = loadClass("Main");
        for (String name : FIELDS) {
            nodeFields.add(loadClass("Node").getField(name));
        }
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        try (InputStream file = new FileInputStream(new File(folder, name.concat(".class")))) {
            byte[] bytes = file.readAllBytes();
            return defineClass(name, bytes, 0, bytes.length);
        } catch (IOException e) {
            throw new ClassNotFoundException(name, e);
        }
    }

    /** Programs call this from their handlers. An Error is the VM's fault or the generator's. */
    public static void caught(Throwable thrown) {
        if (thrown instanceof Error error) {
            throw error;
        }
        running.mix(thrown.getClass().getName().hashCode());
        if (++running.exceptionCount % 5 == 0 && running.exceptionCount < 5000) {
            running.mixDetails(thrown);
        }
        if (TRACE) {
            thrown.printStackTrace(System.out);
        }
    }

    /** A failed cast's message has the loader's identity hash in it. */
    private void mixDetails(Throwable thrown) {
        mix(thrown instanceof ClassCastException ? 0 : String.valueOf(thrown.getMessage()).hashCode());
        for (StackTraceElement frame : thrown.getStackTrace()) {
            if (frame.getClassName().indexOf('.') < 0) {
                mix(frame.getMethodName().hashCode() + frame.getLineNumber());
            }
        }
    }

    /** A call that is never inlined, and that now and then breaks what the compiled frames below it rest on. */
    public static Library.Base meddle(Library.Base node) throws ReflectiveOperationException {
        if (phase == 0 || Integer.bitCount(++running.meddlings) != 1 || running.meddlings < 16) {
            return node;
        }
        if (running.meddlings == 32) {
            System.gc();
        } else if (running.meddlings == 64) {
            Library.retarget(phase);
        }
        running.lateIsLoaded |= phase == 2;
        return phase == 2 ? running.node("NodeLate") : node;
    }

    /** Hashes an array of primitives, and gives it new values. */
    public static void observe(Object array) throws ReflectiveOperationException {
        running.mixValue(array, 1);
        running.refill(array);
    }

    private Object refill(Object array) throws ReflectiveOperationException {
        Object stock = stocks.get(array.getClass());
        if (stock == null) {
            Class<?> element = array.getClass().getComponentType();
            stocks.put(array.getClass(), stock = Array.newInstance(element, STOCK_LENGTH));
            for (int i = 0; i < STOCK_LENGTH; i++) {
                Array.set(stock, i, valueOf(element));
            }
        }
        for (int at = 0, length = Array.getLength(array); at < length; at += STOCK_LENGTH / 2) {
            int count = Math.min(length - at, STOCK_LENGTH / 2);
            System.arraycopy(stock, random.nextInt(STOCK_LENGTH / 2), array, at, count);
        }
        return array;
    }

    private void mix(long value) {
        hash = (hash ^ value) * 0x9E3779B97F4A7C15L + (hash >>> 29);
    }

    private boolean rarely(int oneIn) {
        return phase > 0 && random.nextInt(oneIn) == 0;
    }

    private long whole() {
        if (phase == 0) {
            return random.nextInt(50);
        }
        return random.nextBoolean() ? random.nextLong() : EXTREMES[random.nextInt(EXTREMES.length)];
    }

    private double real() {
        return rarely(4) ? REAL_EXTREMES[random.nextInt(REAL_EXTREMES.length)] : whole() / 8.0;
    }

    private int nudge() {
        return rarely(6) ? new int[] {-2, -1, -1, 1, 1, 1, 2}[random.nextInt(7)] : 0;
    }

    private Library.Base node(String name) throws ReflectiveOperationException {
        return name == null ? null
                : (Library.Base) loadClass(name).getConstructor(int.class).newInstance((int) whole());
    }

    private Object node() throws ReflectiveOperationException {
        return node(NODES[random.nextInt(phase == 0 ? 1 : lateIsLoaded ? NODES.length : 4)]);
    }

    private Object arrayOf(Class<?> element) throws ReflectiveOperationException {
        if (element.isPrimitive()) {
            return refill(Array.newInstance(element, Program.ARRAY_LENGTH + nudge()));
        }
        boolean narrower = element.getName().equals("Node") && rarely(6);
        int length = element.isArray() ? Program.GRID_ROWS : Program.ARRAY_LENGTH + nudge();
        Object array = Array.newInstance(narrower ? loadClass("NodeLeft") : element, length);
        for (int i = 0; i < length; i++) {
            Array.set(array, i, narrower ? node("NodeLeft") : valueOf(element));
        }
        return array;
    }

    private Object valueOf(Class<?> type) throws ReflectiveOperationException {
        if (!type.isPrimitive()) {
            return type.isArray() ? arrayOf(type.getComponentType()) : node();
        }
        return switch (type.descriptorString().charAt(0)) {
            case 'Z' -> random.nextBoolean();
            case 'B' -> (byte) whole();
            case 'C' -> (char) whole();
            case 'S' -> (short) whole();
            case 'I' -> (int) whole();
            case 'J' -> whole();
            case 'F' -> (float) real();
            default -> real();
        };
    }

    private void mixValue(Object value, int depth) throws ReflectiveOperationException {
        if (value instanceof Object[] array) {
            for (Object element : array) {
                mixValue(element, 1);
            }
        } else if (!(value instanceof Library.Base)) {
            mix(Arrays.deepHashCode(new Object[] {value}));
        } else if (depth > 0) {
            mix(value.getClass().getName().hashCode());
            for (Field field : nodeFields) {
                mixValue(field.get(value), depth - 1);
            }
        }
    }

    private void replace(String name, Object value) throws ReflectiveOperationException {
        mixValue(main.getField(name).get(null), 3);
        main.getField(name).set(null, value);
        trace(name);
    }

    /** Hashes the static state and replaces it, before it can settle into zeros and NaNs. */
    private void renewState() throws ReflectiveOperationException {
        for (String name : FIELDS) {
            replace(name, valueOf(main.getField(name).getType()));
            Field array = main.getField(name.replace("field", "array"));
            replace(array.getName(), valueOf(array.getType()));
            replace(name.replace("field", "other"), rarely(3) ? array.get(null) : valueOf(array.getType()));
        }
        for (char type : Program.GRID_TYPES.toCharArray()) {
            Object[] grid = (Object[]) valueOf(main.getField("grid" + type).getType());
            if (rarely(2)) {
                grid[random.nextInt(grid.length)] = rarely(8) ? null : main.getField("array" + type).get(null);
            }
            replace("grid" + type, grid);
        }
    }

    private void renewWideArrays() throws ReflectiveOperationException {
        for (char type : Program.WIDE_TYPES.toCharArray()) {
            Class<?> element = main.getField("wide" + type).getType().getComponentType();
            replace("wide" + type, refill(Array.newInstance(element, Program.WIDE_LENGTH)));
        }
    }

    private void trace(String step) {
        if (TRACE) {
            System.out.println("phase " + phase + " " + step + " " + Long.toHexString(hash));
        }
    }

    private void call(Method method) throws ReflectiveOperationException {
        noise = random.nextInt();
        nudge0 = nudge();
        nudge1 = nudge();
        nudge2 = nudge();
        jolt = rarely(12) ? (int) whole() : 0;
        try {
            mix((Long) method.invoke(null, (int) whole(), whole(), (float) real(), real(), node()));
        } catch (InvocationTargetException e) {
            caught(e.getCause());
        }
        trace(method.getName());
    }

    private void runPhase(Method run, Method marathon) throws ReflectiveOperationException {
        meddlings = 0;
        stocks.clear();
        renewState();
        renewWideArrays();
        for (int call = 1; call <= CALLS[phase]; call++) {
            call(run);
            if (call % CALLS_PER_STATE == 0 && (phase > 0 || call % (5 * CALLS_PER_STATE) == 0)) {
                call(marathon);
                renewState();
                lateIsLoaded |= phase == 2;
            }
        }
    }

    private void runProgram() throws ReflectiveOperationException {
        Class<?>[] parameters = {int.class, long.class, float.class, double.class, loadClass("Node")};
        Library.retarget(0);
        for (phase = 0; phase < CALLS.length; phase++) {
            runPhase(main.getMethod("run", parameters), main.getMethod("marathon", parameters));
            if (phase == CALLS.length - 1) {
                renewWideArrays();
            }
            System.out.print(" " + Long.toHexString(hash));
        }
    }

    public static void main(String[] args) throws Exception {
        long first = Long.parseLong(args[1]);
        for (long seed = first; seed < first + Long.parseLong(args[2]); seed++) {
            System.out.print("seed " + seed + ":");
            System.out.flush();
            running = new Driver(args[0], seed);
            running.runProgram();
            System.out.println();
        }
    }
}
