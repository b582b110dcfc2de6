package interp;

import java.lang.instrument.Instrumentation;

/** An agent that only lends its powers. */
public final class Rewriter {
    static Instrumentation instrumentation;

    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
    }
}
