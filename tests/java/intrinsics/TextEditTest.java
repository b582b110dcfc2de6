// modes: hot
package intrinsics;

import static harness.Check.check;
import static harness.Check.equal;
import static harness.Check.thrown;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;

/** The shortcuts that compiled code takes for String's methods, against plain loops. */
public class TextEditTest {
    static final String[] ALPHABETS = {"ab,", "a,,|", "@AZ[`az{Ii,", "a,\u00b5\u00c0\u00d7\u00de\u00e0\u00f7\u00fe\u00ff", "aB,\u0161"};
    static final Locale[] LOCALES = {Locale.ROOT, Locale.US, new Locale("lt"), new Locale("tr"), new Locale("az")};
    static final Random random = new Random(2);

    static String text(String alphabet, int mostLength) {
        char[] text = new char[random.nextInt(mostLength + 1)];
        for (int i = 0; i < text.length; i++) text[i] = alphabet.charAt(random.nextInt(alphabet.length()));
        return new String(text);
    }

    static boolean matches(String one, int from, String other, int otherFrom, int count) {
        if (from < 0 || otherFrom < 0 || (long) from + count > one.length() || (long) otherFrom + count > other.length())
            return false;
        for (int i = 0; i < count; i++) if (one.charAt(from + i) != other.charAt(otherFrom + i)) return false;
        return true;
    }

    static void regions(String text, String other) {
        int[] places = {0, 1, -1, text.length() - other.length(), text.length(), Integer.MAX_VALUE, Integer.MIN_VALUE};
        int from = places[random.nextInt(places.length)], otherFrom = random.nextInt(4) - 1;
        int count = random.nextInt(8) == 0 ? Integer.MAX_VALUE : random.nextInt(other.length() + 2);
        check(matches(text, from, other, 0, other.length()) == text.startsWith(other, from), "startsWith");
        check(matches(text, 0, "a,", 0, 2) == text.startsWith("a,", 0), "a constant prefix");
        check(matches(text, from, other, otherFrom, count) == text.regionMatches(from, other, otherFrom, count), "region");
    }

    static void cases(String text, String other) {
        Locale locale = LOCALES[random.nextInt(LOCALES.length)];
        boolean turkic = locale == LOCALES[3] || locale == LOCALES[4];
        char[] lower = text.toCharArray(), upper = text.toCharArray();
        for (int i = 0; i < lower.length; i++) {
            lower[i] = turkic && lower[i] == 'I' ? '\u0131' : Character.toLowerCase(lower[i]);
            upper[i] = turkic && upper[i] == 'i' ? '\u0130' : Character.toUpperCase(upper[i]);
        }
        sameIfUnchanged(text, new String(lower), text.toLowerCase(locale));
        sameIfUnchanged(text, new String(upper), text.toUpperCase(locale));
        int order = text.length() - other.length();
        for (int i = Math.min(text.length(), other.length()); i-- > 0; ) {
            int difference = withoutCase(text.charAt(i)) - withoutCase(other.charAt(i));
            order = difference != 0 ? difference : order;
        }
        equal(order, text.compareToIgnoreCase(other));
        equal(order == 0, text.equalsIgnoreCase(other));
    }

    /** As the first difference, and as one that follows a difference of case alone. */
    static void everyPairOfLatin1() {
        for (char one = 0; one < 256; one++) {
            for (char other = 0; other < 256; other++) {
                int difference = withoutCase(one) - withoutCase(other), order = difference != 0 ? difference : -1;
                equal(order, ("x" + one + "a").compareToIgnoreCase("x" + other + "B"));
                equal(order, ("X" + one + "a").compareToIgnoreCase("x" + other + "B"));
            }
        }
    }

    static char withoutCase(char c) {
        return Character.toLowerCase(Character.toUpperCase(c));
    }

    static void sameIfUnchanged(String original, String expected, String actual) {
        equal(expected, actual);
        check(expected.hashCode() == actual.hashCode() && expected.equals(original) == (actual == original), "identity");
    }

    static void replace(String text, String old, String replacement) {
        if (old.isEmpty()) return;
        StringBuilder expected = new StringBuilder();
        boolean found = false;
        for (int at = 0; at < text.length(); ) {
            boolean here = matches(text, at, old, 0, old.length());
            found |= here;
            char[] piece = (here ? replacement : text.substring(at, at + 1)).toCharArray();
            expected.append(piece, 0, piece.length);
            at += here ? old.length() : 1;
        }
        String actual = text.replace(old, random.nextInt(8) == 0 ? new StringBuilder(replacement) : replacement);
        equal(expected.toString(), actual);
        check(found ? !actual.isEmpty() || actual == "" : actual == text, "identity");
        if (old.length() == 1 && replacement.length() == 1)
            sameIfUnchanged(text, actual, text.replace(old.charAt(0), replacement.charAt(0)));
    }

    static void split(String text, String regex, int limit) {
        List<String> expected = new ArrayList<>();
        int from = 0;
        for (int at = 0; at < text.length() && expected.size() + 1 != limit; at++) {
            if (text.charAt(at) != regex.charAt(regex.length() - 1)) continue;
            expected.add(text.substring(from, at));
            from = at + 1;
        }
        expected.add(text.substring(from));
        while (limit == 0 && from > 0 && !expected.isEmpty() && expected.get(expected.size() - 1).isEmpty())
            expected.remove(expected.size() - 1);
        String[] actual = text.split(regex, limit);
        equal(expected.toArray(new String[0]), actual);
        for (String piece : actual) check(from == 0 ? piece == text : !piece.isEmpty() || piece == "", "identity");
    }

    public static void main(String[] args) {
        everyPairOfLatin1();
        for (int round = 0; round < 12_000; round++) {
            /* Compiled code meets the wide alphabet, which makes it give up some guesses, only late. */
            String alphabet = ALPHABETS[random.nextInt(ALPHABETS.length - (round < 8000 ? 1 : 0))];
            String text = text(alphabet, round % 3 == 0 ? 70 : 6);
            int cut = random.nextInt(text.length() + 1);
            regions(text, round % 2 == 0 ? text.substring(cut) : text.substring(0, cut) + text(alphabet, 1));
            cases(text, text.substring(0, cut).toLowerCase(Locale.ROOT) + text(alphabet, text.length() - cut));
            replace(text, text(alphabet, 3), text(alphabet, round % 5 == 0 ? 40 : 2));
            split(text, round % 4 == 0 ? "\\|" : ",", random.nextInt(5) - 1);
        }
        equal(new String[] {"a", "b"}, "ab".split("|", 0));
        equal(new String[] {"a", "b"}, "a1b".split("\\d", 0));
        thrown(NullPointerException.class, () -> regions("a", null));
        split("a,".repeat(400_000), ",", 0);
    }
}
