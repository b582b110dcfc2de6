// modes: int jit
package classfile;

import static harness.Check.equal;
import static harness.Check.thrown;

import harness.Check.Action;

/** Helpful NullPointerException messages. The expressions use no local, so they hold with or without javac -g. */
public class NullMessageTest {
    static NullMessageTest nothing;
    static NullMessageTest loop = new NullMessageTest();
    static int[][] rows = new int[200][];
    static int[] indexes = {1};
    static boolean either;
    NullMessageTest next = this;
    long[] values;
    double weight;

    static String text(StringBuilder builder, Object[] objects, java.util.List<?> list) {
        return null;
    }

    static void expect(String message, Action action) {
        for (int i = 0; i < 300; i++) {
            String actual = thrown(NullPointerException.class, action).getMessage();
            equal(message, actual == null ? null : actual.replace("classfile.NullMessageTest", "T"));
        }
    }

    public static void main(String[] args) {
        expect("Cannot assign field \"weight\" because \"T.nothing\" is null", () -> nothing.weight = 1);
        expect("Cannot read field \"weight\" because \"T.nothing\" is null", () -> nothing.weight++);
        expect("Cannot store to long array because \"T.loop.next.values\" is null", () -> loop.next.values[0] = 1);
        expect("Cannot load from long array because \"next.next.next.next.values\" is null",
                () -> loop.next.next.next.next.next.values[0]++);
        expect("Cannot load from int array because \"T.rows[100]\" is null", () -> rows[100][0]++);
        expect("Cannot load from int array because \"T.rows[T.indexes[0]]\" is null", () -> rows[indexes[0]][0]++);
        expect("Cannot load from int array because \"T.rows[...]\" is null", () -> rows[indexes[0] + 1][0]++);
        expect("Cannot load from int array because \"<array>[0]\" is null", () -> (new int[1][])[0][0]++);
        expect("Cannot load from int array", () -> (either ? rows[0] : rows[1])[0]++);
        expect("Cannot invoke \"String.length()\" because the return value of"
                + " \"T.text(StringBuilder, Object[], java.util.List)\" is null", () -> text(null, null, null).length());
        expect("Cannot throw exception because \"null\" is null", () -> {
            throw (Error) null;
        });
        expect("Cannot enter synchronized block because \"T.nothing\" is null", () -> {
            synchronized (nothing) {
                either = false;
            }
        });
        expect(null, () -> {
            throw new NullPointerException();
        });
    }
}
