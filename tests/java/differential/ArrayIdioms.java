package differential;

import java.lang.reflect.Array;
import java.util.Arrays;

/** As {@link Library}: copies, fills and strings, of every length that has its own code, and one too long. */
public final class ArrayIdioms {
    private static int upTo(int most, int value) {
        return (value + World.noise >>> 1) % (most + 1);
    }

    private static String text(char[] chars, int from, int length) {
        char[] letters = Arrays.copyOfRange(chars, from & 3, (from & 3) + upTo(40, length));
        for (int i = 0; i < letters.length; i++) {
            letters[i] = (char) (letters[i] < 50 ? 'A' + letters[i] : World.nudge0 > 0 ? letters[i] : letters[i] & 255);
        }
        return new String(letters);
    }

    /** Equal to the text, or different in one place, in its length or in case. */
    private static String twin(String text, int how) {
        char[] letters = text.toCharArray();
        if (letters.length > 0 && (how & 1) == 0) {
            letters[upTo(letters.length - 1, how)] ^= (char) ((how & 2) == 0 ? 32 : World.nudge1 << 7 | 1);
        }
        return new String(letters, 0, Math.max(0, letters.length - (how >> 2 & how >> 3 & 1)));
    }

    public static int compared(char[] chars, int length, int how) {
        String text = text(chars, how, length);
        String other = twin(text, how + World.noise);
        return text.compareTo(other) * 2 + (text.equals(other) ? 1 : 0);
    }

    public static int comparedWithoutCase(char[] chars, int length, int how) {
        String text = text(chars, how, length);
        String other = twin(text, how + World.noise);
        return text.compareToIgnoreCase(other) * 2 + (text.equalsIgnoreCase(other) ? 1 : 0);
    }

    public static int matched(char[] chars, int length, int how) {
        String text = text(chars, 0, length);
        int from = upTo(text.length(), how);
        String part = twin(text.substring(from), how + World.noise);
        return (text.startsWith(part, from + World.nudge2) ? 1 : 0) + (text.endsWith(part) ? 2 : 0)
                + (text.regionMatches(from, part, World.nudge1, part.length() + World.jolt) ? 4 : 0);
    }

    public static int searched(char[] chars, int length, int letter) {
        String text = text(chars, 0, length);
        return text.indexOf('A' + letter % 50, World.small0) * 64 + text.indexOf(text(chars, letter, 0).trim());
    }

    public static int recased(char[] chars, int length) {
        String text = text(chars, 0, length);
        return text.toLowerCase().hashCode() - text.toUpperCase().hashCode();
    }

    public static int cut(char[] chars, int length, int letter) {
        String text = text(chars, 0, length).replace((char) ('A' + letter % 50), ',');
        return Arrays.hashCode(text.split(",", World.nudge0));
    }

    public static int appended(char[] chars, int length) {
        return new StringBuilder("x").append(chars, 1 + World.nudge0, upTo(66, length)).toString().hashCode();
    }

    public static double parsed(long digits, int exponent) {
        return Double.parseDouble(digits + "." + upTo(999, exponent) + "e" + exponent % 330);
    }

    public static int range(byte[] bytes, int from, int length) {
        int start = upTo(67, from) + World.nudge0;
        return Arrays.hashCode(Arrays.copyOfRange(bytes, start, start + upTo(70, length) + World.nudge1));
    }

    public static int range(long[] longs, int length) {
        return Arrays.hashCode(Arrays.copyOfRange(longs, 60 + World.nudge0, 60 + upTo(9, length)).clone());
    }

    public static int filled(short[] shorts, int length, int value) {
        short[] fresh = new short[upTo(140, length) + World.nudge0];
        Arrays.fill(fresh, 0, fresh.length / 2 + World.nudge1, (short) value);
        Arrays.fill(shorts, upTo(67, value), 67, (short) length);
        return Arrays.hashCode(fresh);
    }

    public static int table(int rows, int columns) {
        long[][] table = new long[upTo(5, rows) + World.nudge0][upTo(11, columns) + World.nudge1];
        for (int row = 0; row < table.length && table[row].length > 0; row++) {
            table[row][table[row].length - 1] = row + 1;
        }
        return Arrays.deepHashCode(table);
    }

    public static int moved(Base left, Base right, int length) {
        Object[] source = {left, right, World.nudge0 == 0 ? left : "stranger", null, right};
        Base[] target = new Base[5];
        System.arraycopy(source, 0, target, World.nudge1, upTo(5, length));
        return (target[1] == right ? 1 : 0) + (target[4] == null ? 2 : 0);
    }

    public static int reflected(int[] ints, Base node, int which) {
        Object[] things = {ints, node, new Base[which & 3], "text"};
        Object thing = things[upTo(3, which)];
        Class<?> type = World.nudge0 == 0 ? thing.getClass() : World.nudge0 < 0 ? int.class : Runnable.class;
        return (type.isArray() || World.nudge1 != 0 ? Array.getLength(thing) : 0) + type.getModifiers() * 8
                + (type.isPrimitive() ? 1 : 0) + (type.isInterface() ? 2 : 0)
                + (type.getSuperclass() == Object.class ? 4 : 0);
    }
}
