package differential;

import java.util.function.Consumer;

/** What a program sees of its driver. Each program has its own copy of this class, and of the library. */
public final class World implements Consumer<Driver> {
    public static int phase;
    public static int noise;
    /* Nudges and the jolt are 0 in phase 0, and mostly 0 later; a nudge is at most 2. */
    public static int nudge0;
    public static int nudge1;
    public static int nudge2;
    public static int jolt;
    /* From -2 to 2, and after phase 0 now and then extreme. */
    public static int small0;
    public static int small1;

    private static Driver driver;

    /** Takes the inputs of the next call. */
    @Override
    public void accept(Driver source) {
        driver = source;
        phase = source.phase();
        noise = source.noise();
        nudge0 = source.nudge();
        nudge1 = source.nudge();
        nudge2 = source.nudge();
        jolt = source.jolt();
        small0 = source.small();
        small1 = source.small();
    }

    public static void caught(Throwable thrown) {
        driver.caught(thrown);
    }

    public static Base meddle(Base node) throws ReflectiveOperationException {
        return driver.meddle(node);
    }

    public static void observe(Object array) throws ReflectiveOperationException {
        driver.observe(array);
    }
}
