package differential;

import java.util.function.IntUnaryOperator;

/** All programs share these: the cache tells copies of a class apart by their order, which threads would shuffle. */
public final class Lambdas {
    public static IntUnaryOperator adder(int amount) {
        return value -> value + amount;
    }

    public static IntUnaryOperator negater() {
        return value -> -value;
    }

    public static IntUnaryOperator accumulator(Base node) {
        return value -> node.fieldI += value;
    }
}
