// modes: int jit hot
package intrinsics;

import static harness.Check.check;
import static harness.Check.equal;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.util.Random;

/** String's operations against plain loops, for each mix of Latin-1 and UTF-16 and lengths around a vector's. */
public class StringTest {
    static final String[] ALPHABETS = {"ab", "aab\u00e9", "aaab\u0161", "\u6161\u0061\u6100"};
    static final Random random = new Random(1);

    static char[] text(int length) {
        String alphabet = ALPHABETS[random.nextInt(ALPHABETS.length)];
        char[] text = new char[length];
        int plain = random.nextBoolean() ? 0 : random.nextInt(length + 1);
        for (int i = 0; i < length; i++) {
            text[i] = i < plain ? 'a' : alphabet.charAt(random.nextInt(alphabet.length()));
        }
        return text;
    }

    static int compare(char[] one, char[] other) {
        for (int i = 0; i < Math.min(one.length, other.length); i++) {
            if (one[i] != other[i]) {
                return one[i] - other[i];
            }
        }
        return one.length - other.length;
    }

    static int find(char[] text, char[] part, int from, int step) {
        for (int at = from; at >= 0 && at + part.length <= text.length; at += step) {
            int same = 0;
            while (same < part.length && text[at + same] == part[same]) {
                same++;
            }
            if (same == part.length) {
                return at;
            }
        }
        return -1;
    }

    static void encode(char[] chars, Charset charset, int largest) {
        ByteBuffer out = ByteBuffer.allocate(chars.length);
        charset.newEncoder().encode(CharBuffer.wrap(chars), out, true);
        byte[] replaced = new String(chars).getBytes(charset);
        int fitting = 0;
        for (; fitting < chars.length && chars[fitting] <= largest; fitting++) {
            check(out.get(fitting) == (byte) chars[fitting] && replaced[fitting] == out.get(fitting), "encoded");
        }
        equal(fitting, out.position());
    }

    public static void main(String[] args) {
        for (int round = 0; round < 4000; round++) {
            char[] chars = text(random.nextInt(80));
            char[] other = text(random.nextBoolean() ? chars.length : random.nextInt(80));
            String string = new String(chars);
            equal(chars, string.toCharArray());
            equal(compare(chars, other), string.compareTo(new String(other)));
            equal(compare(chars, other) == 0, string.equals(new String(other)));
            int hash = 0;
            for (char c : chars) {
                hash = 31 * hash + c;
            }
            equal(hash, string.hashCode());

            int from = random.nextInt(chars.length + 1);
            char[] part = text(1 + random.nextInt(random.nextBoolean() ? 5 : 24));
            equal(find(chars, part, from, 1), string.indexOf(new String(part), from));
            char[] first = {part[0]};
            equal(find(chars, first, from, 1), string.indexOf(part[0], from));
            equal(find(chars, first, Math.min(from, chars.length - 1), -1), string.lastIndexOf(part[0], from));

            equal(string, new StringBuilder("\u0161").append(string).substring(1));
            equal(string, new String(string.getBytes(UTF_8), UTF_8));
            encode(chars, ISO_8859_1, 0xFF);
            encode(chars, US_ASCII, 0x7F);
        }
    }
}
