package cache;

/** Usage: Fickle WAY TURNS. Each way is a hot loop of its own, as each outcome of a race may be. */
public class Fickle {
    static int turns;
    static long value;

    static final Runnable[] WAYS = {
        () -> { while (turns-- > 0) value += 1; },
        () -> { while (turns-- > 0) value += 2; },
        () -> { while (turns-- > 0) value += 3; },
        () -> { while (turns-- > 0) value += 4; },
        () -> { while (turns-- > 0) value += 5; },
        () -> { while (turns-- > 0) value += 6; },
        () -> { while (turns-- > 0) value += 7; },
    };

    public static void main(String[] arguments) {
        turns = Integer.parseInt(arguments[1]);
        WAYS[Integer.parseInt(arguments[0])].run();
        System.out.println(value);
    }
}
