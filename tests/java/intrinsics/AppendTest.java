// modes: hot exits
// options: -Xmn1m --add-opens=java.base/java.lang=ALL-UNNAMED
package intrinsics;

import static harness.Check.check;
import static harness.Check.equal;
import static harness.Check.thrown;

import java.lang.reflect.Field;
import java.util.Random;

/** StringBuilder.append, which hot code does in line, against StringBuffer's, which it does not. */
public class AppendTest {
    static final String LETTERS = "abcdefghijklmnopqrstuvwxyz\u00ff".repeat(4);

    static StringBuilder appendChar(StringBuilder builder, char character) {
        return builder.append(character);
    }

    static StringBuilder appendString(StringBuilder builder, String text) {
        return builder.append(text);
    }

    static String local(String text) {
        StringBuilder builder = new StringBuilder(3).append("<<").append(text).append('>').append("");
        return builder.toString() + builder.capacity();
    }

    static void same(StringBuffer expected, StringBuilder actual) {
        check(expected.toString().equals(actual.toString()) && expected.capacity() == actual.capacity(), "the same");
    }

    public static void main(String[] args) throws Exception {
        Random random = new Random(4);
        for (int round = 0; round < 2000; round++) {
            StringBuilder actual = new StringBuilder(round % 20);
            StringBuffer expected = new StringBuffer(round % 20);
            for (int i = 0; i < 6; i++) {
                String text = LETTERS.substring(i, i + random.nextInt(round % 2 == 0 ? 6 : 90));
                same(expected.append(text), appendString(actual, text));
                same(expected.append(LETTERS.charAt(23 + i)), appendChar(actual, LETTERS.charAt(23 + i)));
                StringBuffer other = new StringBuffer(3).append("<<").append(text).append('>');
                equal(other.toString() + other.capacity(), local(text));
            }
        }
        /* These exit at first, and then get a body that branches. */
        for (int round = 0; round < 500; round++) {
            equal("ab\u0100c", appendChar(appendChar(appendChar(new StringBuilder("a"), 'b'), '\u0100'), 'c').toString());
            StringBuilder builder = appendString(appendString(new StringBuilder(0), "a"), null);
            equal("anull\u0100b", appendString(appendString(builder, "\u0100"), "b").toString());
        }

        /* What a race could leave behind. */
        Field count = StringBuilder.class.getSuperclass().getDeclaredField("count");
        count.setAccessible(true);
        StringBuilder broken = new StringBuilder(2);
        count.setInt(broken, -1);
        thrown(IndexOutOfBoundsException.class, () -> appendChar(broken, 'a'));
        count.setInt(broken, -1);
        thrown(IndexOutOfBoundsException.class, () -> appendString(broken, "abc"));
        count.setInt(broken, 40);
        equal(43, appendString(broken, "abc").capacity());
        count.setInt(broken, Integer.MAX_VALUE);
        thrown(OutOfMemoryError.class, () -> appendString(broken, "abc"));
    }
}
