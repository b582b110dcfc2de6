package worker;

/** One method inlines some forty, and makes an array. */
public class Nest {
    static int[] kept;

    static int leaf(int value) {
        return value * value + 1;
    }

    static int four(int value) {
        return leaf(leaf(leaf(leaf(value))));
    }

    static int all(int value) {
        kept = new int[value & 31];
        return four(four(four(four(four(four(four(four(value))))))));
    }

    public static void main(String[] arguments) {
        for (int i = 0; i < 10_000; i++)
            all(i);
    }
}
