package differential;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;

/**
 * Usage: Driver FIRST_SEED COUNT. Runs random programs and prints a line for each: its seed, and a hash of all that
 * each phase did. Phase 0 is tame, so that it is what gets compiled; phase 1 has extreme inputs and takes rare paths;
 * phase 2 adds a new subclass and nulls.
 *
 * <p>-Dtrace=true prints each call's result, and -Dsave=FOLDER keeps the class files.
 */
public final class Driver extends ClassLoader {
    private static final int[] CALLS = {600, 300, 300};
    private static final long[] EXTREMES = {0, -1, Integer.MIN_VALUE, Integer.MAX_VALUE, Long.MIN_VALUE, 1L << 32};
    private static final double[] REAL_EXTREMES = {-0.0, Double.NaN, Double.NEGATIVE_INFINITY, 1e300, 1e-320};
    private static final boolean TRACE = Boolean.getBoolean("trace");
    private static long hash;

    private final Program program;
    private final Random random;
    private final Class<?> main;
    private int phase;

    private Driver(long seed) throws ClassNotFoundException {
        program = new Program(seed);
        random = new Random(seed);
        main = loadClass("Main");
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        byte[] bytes = program.classes.get(name);
        if (bytes == null) {
            throw new ClassNotFoundException(name);
        }
        return defineClass(name, bytes, 0, bytes.length);
    }

    /** Programs call this from their handlers. An Error is the VM's fault or the generator's. */
    public static void caught(Throwable thrown) {
        if (thrown instanceof Error error) {
            throw error;
        }
        mix(thrown.getClass().getName().hashCode());
    }

    private static void mix(long value) {
        hash = (hash ^ value) * 0x9E3779B97F4A7C15L + (hash >>> 29);
    }

    private long whole() {
        if (phase == 0) {
            return random.nextInt(50);
        }
        return random.nextBoolean() ? random.nextLong() : EXTREMES[random.nextInt(EXTREMES.length)];
    }

    private double real() {
        return phase > 0 && random.nextInt(4) == 0 ? REAL_EXTREMES[random.nextInt(REAL_EXTREMES.length)]
                : whole() / 8.0;
    }

    private Object node() throws ReflectiveOperationException {
        String[] names = {"Node", "NodeLeft", "NodeRight", "NodeLate", "NodeLate", null};
        String name = names[random.nextInt(new int[] {1, 3, 6}[phase])];
        return name == null ? null : loadClass(name).getConstructor(int.class).newInstance((int) whole());
    }

    private Object valueOf(Class<?> type) throws ReflectiveOperationException {
        return switch (type.descriptorString().charAt(0)) {
            case 'Z' -> random.nextBoolean();
            case 'B' -> (byte) whole();
            case 'C' -> (char) whole();
            case 'S' -> (short) whole();
            case 'I' -> (int) whole();
            case 'J' -> whole();
            case 'F' -> (float) real();
            case 'D' -> real();
            case 'L' -> node();
            default -> {
                Object array = Array.newInstance(type.getComponentType(), Program.ARRAY_LENGTH);
                for (int i = 0; i < Program.ARRAY_LENGTH; i++) {
                    Array.set(array, i, valueOf(type.getComponentType()));
                }
                yield array;
            }
        };
    }

    private static void mixValue(Object value, int depth) throws ReflectiveOperationException {
        if (value == null || value.getClass().getClassLoader() == null && !value.getClass().isArray()) {
            mix(value == null ? 0 : value.hashCode());
        } else if (value.getClass().isArray()) {
            for (int i = 0; i < Array.getLength(value); i++) {
                mixValue(Array.get(value, i), 1);
            }
        } else if (depth > 0) {
            mix(value.getClass().getName().hashCode());
            for (char type : (Program.PRIMITIVES + "L").toCharArray()) {
                mixValue(value.getClass().getField("field" + type).get(value), depth - 1);
            }
        }
    }

    /** Hashes the static state and replaces it, before it can settle into zeros and NaNs. */
    private void renewState() throws ReflectiveOperationException {
        for (char type : (Program.PRIMITIVES + "L").toCharArray()) {
            for (String kind : new String[] {"field", "array"}) {
                Field field = main.getField(kind + type);
                mixValue(field.get(null), 3);
                field.set(null, valueOf(field.getType()));
                if (TRACE) {
                    System.out.println(field.getName() + " " + Long.toHexString(hash));
                }
            }
        }
    }

    private void runPhase() throws ReflectiveOperationException {
        Method run = main.getMethod("run", int.class, long.class, float.class, double.class, loadClass("Node"));
        Field noise = main.getField("noise");
        main.getField("phase").set(null, phase);
        for (int call = 0; call < CALLS[phase]; call++) {
            if (call % 100 == 0) {
                renewState();
            }
            noise.setInt(null, random.nextInt());
            try {
                mix((Long) run.invoke(null, (int) whole(), whole(), (float) real(), real(), node()));
            } catch (InvocationTargetException e) {
                caught(e.getCause());
            }
            if (TRACE) {
                System.out.println("phase " + phase + " call " + call + " " + Long.toHexString(hash));
            }
        }
        renewState();
    }

    private void save(String folder) throws java.io.IOException {
        for (var entry : program.classes.entrySet()) {
            Files.write(Files.createDirectories(Path.of(folder)).resolve(entry.getKey() + ".class"), entry.getValue());
        }
    }

    public static void main(String[] args) throws Exception {
        long first = Long.parseLong(args[0]);
        for (long seed = first; seed < first + Long.parseLong(args[1]); seed++) {
            System.out.print("seed " + seed + ":");
            System.out.flush();
            Driver driver = new Driver(seed);
            if (System.getProperty("save") != null) {
                driver.save(System.getProperty("save"));
            }
            for (hash = 0; driver.phase < CALLS.length; driver.phase++) {
                driver.runPhase();
                System.out.print(" " + Long.toHexString(hash));
            }
            System.out.println();
        }
    }
}
