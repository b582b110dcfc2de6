package intrinsics;

import static harness.Check.equal;
import static harness.Check.thrown;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Base64;
import java.util.Random;

/** Base64 against its definition, at lengths that take wide steps, narrow ones and both. */
public class Base64Test {
    static final String COMMON_DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
    static final byte[] DATA = new byte[3008];

    static String bitByBit(byte[] bytes, String alphabet) {
        StringBuilder digits = new StringBuilder();
        for (int first = 0; first < 8 * bytes.length; first += 6) {
            int sextet = 0;
            for (int bit = first; bit < first + 6; bit++) {
                sextet = 2 * sextet + (bit / 8 < bytes.length ? bytes[bit / 8] >> 7 - bit % 8 & 1 : 0);
            }
            digits.append(alphabet.charAt(sextet));
        }
        return digits + "=".repeat(-digits.length() & 3);
    }

    static void everyLength(Base64.Encoder encoder, Base64.Decoder decoder, String alphabet) {
        for (int length = 0; length < DATA.length; length += length < 200 ? 1 : length / 8) {
            byte[] bytes = Arrays.copyOf(DATA, length);
            byte[] digits = encoder.encode(bytes);
            equal(bitByBit(bytes, alphabet), new String(digits, StandardCharsets.US_ASCII).replace("\r\n", ""));
            byte[] roomy = new byte[length + 64];
            equal(length, decoder.decode(digits, roomy));
            equal(Arrays.copyOf(bytes, roomy.length), roomy);
            equal(bytes, decoder.decode(digits));
        }
    }

    static void everyCharacter(Base64.Encoder encoder, Base64.Decoder decoder, String alphabet, int length) {
        byte[] digits = encoder.encode(Arrays.copyOf(DATA, length));
        for (int character = 0; character < 256; character++) {
            byte[] changed = digits.clone();
            changed[character % (digits.length - 4)] = (byte) character;
            if (alphabet.indexOf(character) >= 0) {
                equal(changed, encoder.encode(decoder.decode(changed)));
            } else {
                thrown(IllegalArgumentException.class, () -> decoder.decode(changed));
            }
        }
    }

    public static void main(String[] args) {
        new Random(1).nextBytes(DATA);
        everyLength(Base64.getEncoder(), Base64.getDecoder(), COMMON_DIGITS + "+/");
        everyLength(Base64.getMimeEncoder(), Base64.getMimeDecoder(), COMMON_DIGITS + "+/");
        everyLength(Base64.getUrlEncoder(), Base64.getUrlDecoder(), COMMON_DIGITS + "-_");
        for (int length : new int[] {30, 99}) {
            everyCharacter(Base64.getEncoder(), Base64.getDecoder(), COMMON_DIGITS + "+/", length);
            everyCharacter(Base64.getUrlEncoder(), Base64.getUrlDecoder(), COMMON_DIGITS + "-_", length);
        }
    }
}
