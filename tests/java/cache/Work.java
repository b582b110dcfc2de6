package cache;

/** A little of everything that a body binds: classes, a lambda, a string, an object and a number from a property. */
public class Work {
    interface Step {
        long apply(long value);
    }

    record Add(long amount) implements Step {
        public long apply(long value) {
            return value + amount;
        }
    }

    static final long FACTOR = Long.getLong("factor", 6364136223846793005L);
    static final Step[] STEPS = {new Add(3), value -> value * FACTOR};

    static long mix(long value, int turn) {
        return STEPS[turn & 1].apply(value) ^ "salt".charAt(turn & 3);
    }

    static long rare(long value, int turn, int limit) {
        return turn < limit ? value + 1 : value - 7;
    }

    static long run(int turns, int limit) {
        long value = 1;
        for (int turn = 0; turn < turns; turn++)
            value = rare(mix(value, turn), turn, limit);
        return value;
    }

    static class Rare {
        static int divide(int value) {
            return 1000 / value;
        }
    }

    static int seldom(int value) {
        return value == 599 ? Rare.divide(value) : value * 31 + 1;
    }

    public static void main(String[] arguments) {
        for (int turn = 0; turn < (Boolean.getBoolean("rare") ? 600 : 599); turn++)
            seldom(turn);
        System.out.println(run(Integer.getInteger("turns", 60_000), Integer.getInteger("limit", Integer.MAX_VALUE)));
    }
}
