import java.io.PrintWriter;
import java.io.StringWriter;

final class Stacks {
    private static final RuntimeException READY = new RuntimeException("made once");

    private static Object caught(int depth, Probe.Operation operation) throws Throwable {
        try {
            return Probe.atDepth(depth, operation);
        } catch (RuntimeException | StackOverflowError e) {
            return e.getClass();
        }
    }

    private static synchronized Object wrapped(int depth) {
        try {
            return depth == 0 ? Integer.parseInt("x") : wrapped(depth - 1);
        } catch (RuntimeException e) {
            throw new IllegalStateException("wrapped", e);
        }
    }

    public static void main(String[] args) throws Throwable {
        StackWalker walker = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);
        for (int depth : new int[] {5, 500}) {
            Probe.time("throw-new-" + depth, () -> caught(depth, () -> { throw new IllegalStateException(); }));
            Probe.time("throw-old-" + depth, () -> caught(depth, () -> { throw READY; }));
            Probe.timeAtDepth("fill-in", depth, () -> new Throwable().getMessage());
            Probe.timeAtDepth("stack-trace", depth, () -> new Throwable().getStackTrace().length);
            Probe.timeAtDepth("walk-all", depth, () -> walker.walk(frames -> frames.count()));
            Probe.timeAtDepth("walk-names", depth,
                    () -> walker.walk(frames -> frames.mapToInt(f -> f.getMethodName().length() + f.getLineNumber()).sum()));
            Probe.timeAtDepth("caller-class", depth, () -> walker.getCallerClass());
        }
        Probe.timeAtDepth("print-trace", 50, () -> {
            StringWriter text = new StringWriter();
            new Throwable().printStackTrace(new PrintWriter(text));
            return text.getBuffer().length();
        });
        Probe.time("parse-failure", () -> caught(0, () -> Integer.parseInt("x")));
        Probe.time("null-pointer", () -> caught(0, () -> READY.getCause().hashCode()));
        Probe.time("null-message", () -> {
            try {
                return READY.getCause().hashCode();
            } catch (NullPointerException e) {
                return e.getMessage() == null || e.getMessage().length() > 0;
            }
        });
        Probe.time("wrap-and-rethrow-20", () -> caught(0, () -> wrapped(20)));
        Probe.time("stack-overflow", () -> caught(Integer.MAX_VALUE, null));
    }
}
