package differential;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/**
 * Loads and runs one program, and hashes all that each phase did. Phase 0 is tame, so that it is what gets compiled;
 * phase 1 has extreme inputs and takes rare paths; phase 2 adds a new subclass and nulls.
 *
 * <p>-Dtrace=true prints the hash after each call, and each exception. -Dphases=1 ends after the first.
 */
public final class Driver extends ClassLoader {
    private static final int PHASES = Integer.getInteger("phases", 3);
    private static final int CALLS_PER_STATE = 25;
    private static final int CALLS_PER_MARATHON = 75;
    private static final int STOCK_LENGTH = 128;
    private static final int NODES_PER_ARRAY = 7;
    private static final int[] NUDGES = {-2, -1, -1, 1, 1, 1, 2};
    private static final long[] EXTREMES = {0, -1, Integer.MIN_VALUE, Integer.MAX_VALUE, Long.MIN_VALUE, 1L << 32};
    private static final double[] REAL_EXTREMES = {-0.0, Double.NaN, Double.NEGATIVE_INFINITY, 1e300, 1e-320};
    private static final String[] NODES = {"Node", "NodeLeft", "NodeRight", "NodeDeep", "NodeLate", null};
    private static final boolean TRACE = Boolean.getBoolean("trace");
    private static final Map<String, byte[]> COPIED_CLASSES = new ConcurrentHashMap<>();

    private final File folder;
    private final SplittableRandom random;
    private final Consumer<Driver> world;
    private final Field[] statics;
    private final Field[] nodeFields;
    private final Map<String, Constructor<?>> constructors = new HashMap<>();
    /** By array class: this phase's values, from which arrays of primitives are cut. */
    private final Map<Class<?>, Object> stocks = new HashMap<>();
    /** By array class: the last one that was made, of the usual length. */
    private final Map<Class<?>, Object> latest = new HashMap<>();
    private int phase;
    private int nudgeOneIn;
    private int tameClasses;
    private long hash;
    private int exceptionCount;
    private int meddlings;
    private boolean lateIsLoaded;

    @SuppressWarnings("unchecked")
    Driver(File folder, long seed) throws ReflectiveOperationException {
        this.folder = folder;
        random = new SplittableRandom(seed);
        world = (Consumer<Driver>) loadClass("differential.World").getConstructor().newInstance();
        statics = fieldsOf("Main" + seed);
        nodeFields = fieldsOf("Node");
    }

    /** Sorted, since reflection's order is not specified. */
    private Field[] fieldsOf(String name) throws ClassNotFoundException {
        Field[] fields = loadClass(name).getFields();
        Arrays.sort(fields, Comparator.comparing(Field::getName));
        return fields;
    }

    private static byte[] read(InputStream source) {
        try (source) {
            return source.readAllBytes();
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }

    /** With its own library, a program gets the same profiles whichever others ran before it. */
    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        boolean copied = name.equals("differential.World") || name.contains(".Library") || name.contains("Idioms");
        Class<?> loaded = copied || name.indexOf('.') < 0 ? findLoadedClass(name) : getParent().loadClass(name);
        if (loaded != null) {
            return loaded;
        }
        try {
            String file = name.replace('.', '/').concat(".class");
            byte[] bytes = copied ? COPIED_CLASSES.computeIfAbsent(file, key -> read(getSystemResourceAsStream(key)))
                    : read(new FileInputStream(new File(folder, file)));
            return defineClass(name, bytes, 0, bytes.length);
        } catch (IOException e) {
            throw new ClassNotFoundException(name, e);
        }
    }

    public int phase() {
        return phase;
    }

    public int noise() {
        return random.nextInt();
    }

    public int nudge() {
        return rarely(nudgeOneIn) ? NUDGES[random.nextInt(NUDGES.length)] : 0;
    }

    public int jolt() {
        return rarely(2 * nudgeOneIn) ? (int) whole() : 0;
    }

    public int small() {
        return random.nextInt(5) - 2 + jolt();
    }

    /** Programs call this from their handlers. An Error is the VM's fault or the generator's. */
    public void caught(Throwable thrown) {
        if (thrown instanceof Error error) {
            throw error;
        }
        mix(thrown.getClass().getName().hashCode());
        if (++exceptionCount % 5 == 0 && exceptionCount < 2000) {
            mixDetails(thrown);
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
    public Base meddle(Base node) throws ReflectiveOperationException {
        if (phase == 0 || Integer.bitCount(++meddlings) != 1 || meddlings < 4) {
            return node;
        }
        if (meddlings == 32) {
            System.gc();
        } else if (meddlings == 64) {
            loadClass("differential.Library$Site").getMethod("retarget", int.class).invoke(null, phase);
        }
        return phase == 2 ? spreadLateNode() : node;
    }

    /** Puts it wherever the program may look next. */
    private Base spreadLateNode() throws ReflectiveOperationException {
        Base late = node("NodeLate");
        lateIsLoaded = true;
        for (Field field : statics) {
            if (field.getName().equals("fieldL")) {
                replace(field, late);
            } else if (field.get(null) instanceof Base[] nodes && nodes.getClass().componentType().isInstance(late)) {
                mixValue(nodes, 1);
                Arrays.fill(nodes, late);
            }
        }
        return late;
    }

    /** Hashes an array of primitives, and gives it new values. */
    public void observe(Object array) throws ReflectiveOperationException {
        mixValue(array, 1);
        refill(array);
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

    private int pick(int... values) {
        return values[random.nextInt(values.length)];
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

    private Base node(String name) throws ReflectiveOperationException {
        if (name == null) {
            return null;
        }
        if (!constructors.containsKey(name)) {
            constructors.put(name, loadClass(name).getConstructor(int.class));
        }
        return (Base) constructors.get(name).newInstance((int) whole());
    }

    private Object node() throws ReflectiveOperationException {
        return node(NODES[random.nextInt(phase == 0 ? tameClasses : lateIsLoaded ? NODES.length : 4)]);
    }

    private Object nodeArray(Class<?> element) throws ReflectiveOperationException {
        boolean narrower = rarely(6);
        Object[] array = (Object[]) Array.newInstance(narrower ? loadClass("NodeLeft") : element,
                Program.ARRAY_LENGTH + nudge());
        for (int i = 0; i < array.length; i++) {
            array[i] = i >= NODES_PER_ARRAY ? array[i - NODES_PER_ARRAY] : narrower ? node("NodeLeft") : node();
        }
        return array;
    }

    /** Its rows may be each other, or the program's other arrays. */
    private Object grid(Class<?> row) throws ReflectiveOperationException {
        Object[] grid = (Object[]) Array.newInstance(row, Program.GRID_ROWS);
        Object outsider = latest.get(row);
        for (int i = 0; i < grid.length; i++) {
            int length = Program.ARRAY_LENGTH + (rarely(4) ? nudge() : 0);
            grid[i] = refill(Array.newInstance(row.getComponentType(), length));
        }
        if (rarely(2)) {
            Object twin = outsider == null || rarely(3) ? grid[random.nextInt(grid.length)] : outsider;
            grid[random.nextInt(pick(4, grid.length))] = rarely(8) ? null : twin;
        }
        return grid;
    }

    private Object array(Class<?> type) throws ReflectiveOperationException {
        Class<?> element = type.getComponentType();
        if (element.isArray()) {
            return grid(element);
        }
        if (!latest.containsKey(type) || !rarely(3)) {
            latest.put(type, !element.isPrimitive() ? nodeArray(element)
                    : refill(Array.newInstance(element, Program.ARRAY_LENGTH + nudge())));
        }
        return latest.get(type);
    }

    private Object valueOf(Class<?> type) throws ReflectiveOperationException {
        if (!type.isPrimitive()) {
            return type.isArray() ? array(type) : node();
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
            for (int i = 0; i < array.length; i++) {
                if (i >= NODES_PER_ARRAY && array[i] == array[i - NODES_PER_ARRAY]) {
                    mix(i);
                } else {
                    mixValue(array[i], 1);
                }
            }
        } else if (!(value instanceof Base)) {
            mix(Arrays.deepHashCode(new Object[] {value}));
        } else if (depth > 0) {
            mix(value.getClass().getName().hashCode());
            for (Field field : nodeFields) {
                mixValue(field.get(value), depth - 1);
            }
        }
    }

    private void replace(Field field, Object value) throws ReflectiveOperationException {
        mixValue(field.get(null), 3);
        field.set(null, value);
        trace(field.getName());
    }

    /** Hashes the static state and replaces it, before it can settle into zeros and NaNs. */
    private void renewState(boolean wideArraysToo) throws ReflectiveOperationException {
        latest.clear();
        for (Field field : statics) {
            if (!field.getName().startsWith("wide")) {
                replace(field, valueOf(field.getType()));
            } else if (wideArraysToo) {
                replace(field, refill(Array.newInstance(field.getType().getComponentType(), Program.WIDE_LENGTH)));
            }
        }
    }

    private void trace(String step) {
        if (TRACE) {
            System.out.println("phase " + phase + " " + step + " " + Long.toHexString(hash));
        }
    }

    private void call(Method method) throws ReflectiveOperationException {
        world.accept(this);
        Object node = node();
        try {
            mix((Long) method.invoke(null, (int) whole(), whole(), (float) real(), real(), node));
        } catch (InvocationTargetException e) {
            caught(e.getCause());
        }
        mixValue(node, 1);
        trace(method.getName());
    }

    private void runPhase(Method run, Method marathon, int calls) throws ReflectiveOperationException {
        meddlings = 0;
        stocks.clear();
        renewState(true);
        for (int call = 1; call <= calls; call++) {
            call(run);
            if (call % CALLS_PER_MARATHON == 0) {
                call(marathon);
            }
            if (call % (phase == 0 ? 5 * CALLS_PER_STATE : CALLS_PER_STATE) == 0) {
                renewState(false);
                lateIsLoaded |= phase == 2;
            }
        }
        renewState(true);
    }

    /** Gives the hash after each phase. In a long or a wild phase, even rare exits recur until they are compiled. */
    String run() throws ReflectiveOperationException {
        Class<?>[] parameters = {int.class, long.class, float.class, double.class, loadClass("Node")};
        Method run = loadClass("Entry").getMethod("run", parameters);
        Method marathon = loadClass("Entry").getMethod("marathon", parameters);
        nudgeOneIn = pick(2, 4, 6);
        tameClasses = pick(1, 1, 1, 2, 4);
        StringBuilder hashes = new StringBuilder();
        for (phase = 0; phase < PHASES; phase++) {
            runPhase(run, marathon, phase == 0 ? 225 : phase == 1 ? pick(150, 150, 300, 600) : pick(60, 60, 200));
            hashes.append(' ').append(Long.toHexString(hash));
        }
        return hashes.toString();
    }
}
