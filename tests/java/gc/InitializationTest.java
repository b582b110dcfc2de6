// modes: jit exits
// options: -Xmn1m -XX:+VerifyHeap
package gc;

import static harness.Check.check;

import java.util.Arrays;

/** Compiled code gathers the first stores into a new object by words, and leaves out zeroing and card marks. */
public class InitializationTest {
    enum Colour { RED, GREEN, BLUE }

    static class Mixed {
        byte small, unsetByte;
        boolean flag;
        char letter;
        short half;
        float ratio;
        volatile int number;
        long unsetLong;
        Object self, other;

        Mixed(int value, Object other) {
            small = (byte) value;
            flag = value % 2 == 0;
            letter = (char) value;
            half = (short) value;
            ratio = value;
            number = -1;
            self = this;
            this.other = other;
        }
    }

    static class Pair {
        int first, second;
        float lone;

        Pair(int value, Pair earlier) {
            first = value;
            lone = value;
            int seen = (value < 0 ? this : earlier).second;
            second = value;
            first = seen;
        }
    }

    static Mixed mixed;
    static Pair pair = new Pair(-1, null);
    static short[] shorts;
    static Object[] objects;
    static Colour[] colours;

    static void make(int value) {
        mixed = new Mixed(value, pair);
        pair = new Pair(value, pair);
        shorts = new short[] {(short) value, 0, -1, (short) ~value, (short) value};
        objects = new Object[] {null, mixed, pair};
        colours = Colour.values();
    }

    static void leaveLitter() {
        long[] litter = new long[40];
        Arrays.fill(litter, -1);
        objects = new Object[] {litter};
    }

    public static void main(String[] args) {
        for (int round = 0; round < 10_000; round++) {
            int value = round * 0x9E3779B9;
            Pair earlier = pair;
            leaveLitter();
            make(value);
            check(mixed.small == (byte) value && mixed.flag == (value % 2 == 0) && mixed.letter == (char) value
                    && mixed.half == (short) value && mixed.ratio == value && mixed.number == -1, "numbers");
            check(mixed.self == mixed && mixed.other == earlier && mixed.unsetByte == 0 && mixed.unsetLong == 0, "the rest");
            check(pair.first == (value < 0 ? 0 : earlier.second) && pair.second == value && pair.lone == value, "order");
            check(shorts[0] == (short) value && shorts[1] == 0 && shorts[2] == -1 && shorts[3] == (short) ~value
                    && shorts[4] == (short) value, "elements");
            check(objects[0] == null && objects[1] == mixed && objects[2] == pair, "references");
            check(colours.length == 3 && colours[0] == Colour.RED && colours[2] == Colour.BLUE, "a clone");
            colours[0] = null;
        }
    }
}
