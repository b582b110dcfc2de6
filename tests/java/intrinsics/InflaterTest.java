package intrinsics;

import static harness.Check.check;
import static harness.Check.equal;
import static harness.Check.thrown;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import java.util.zip.DataFormatException;
import java.util.zip.Deflater;
import java.util.zip.Inflater;

/** Inflating gives the same whether or not the stream and the room for it are there at the first call. */
public class InflaterTest {
    static final byte[] DATA = new byte[5000];
    static final byte[] DICTIONARY = new byte[100];

    static byte[] deflate(boolean raw, boolean withDictionary) {
        Deflater deflater = new Deflater(6, raw);
        if (withDictionary) {
            deflater.setDictionary(DICTIONARY);
        }
        deflater.setInput(DATA);
        deflater.finish();
        byte[] out = new byte[DATA.length];
        return Arrays.copyOf(out, deflater.deflate(out));
    }

    static void inflate(Inflater inflater, byte[] packed, int firstInput, int firstRoom) throws DataFormatException {
        byte[] trailing = Arrays.copyOf(packed, packed.length + 7);
        byte[] out = new byte[DATA.length + 10];
        inflater.setInput(trailing, 0, firstInput);
        int done = inflater.inflate(out, 0, firstRoom);
        int consumed = inflater.getTotalIn();
        inflater.setInput(trailing, consumed, trailing.length - consumed);
        done += inflater.inflate(out, done, out.length - done);
        equal(DATA, Arrays.copyOf(out, done));
        check(inflater.finished() && inflater.getRemaining() == 7 && inflater.inflate(out) == 0, "finished");
        inflater.reset();
    }

    /** A first call with one byte leaves the stream to zlib. */
    static String outcome(byte[] packed, int firstInput) {
        Inflater inflater = new Inflater(true);
        byte[] out = new byte[8 * DATA.length];
        try {
            inflater.setInput(packed, 0, firstInput);
            int done = inflater.inflate(out);
            inflater.setInput(packed, inflater.getTotalIn(), packed.length - inflater.getTotalIn());
            done += inflater.inflate(out, done, out.length - done);
            return Arrays.hashCode(Arrays.copyOf(out, done)) + " " + inflater.finished();
        } catch (DataFormatException e) {
            return e.getMessage();
        } finally {
            inflater.end();
        }
    }

    static void damagedStreamsFailAlike(Random random) {
        for (int round = 0; round < 6000; round++) {
            Deflater deflater = new Deflater(6, true);
            deflater.setInput(DATA, random.nextInt(1000), 20 + random.nextInt(round % 2 == 0 ? 80 : 1000));
            deflater.finish();
            byte[] out = new byte[DATA.length];
            byte[] packed = Arrays.copyOf(out, deflater.deflate(out));
            deflater.end();
            packed[random.nextInt(Math.min(packed.length, 40))] ^= (byte) (1 << random.nextInt(8));
            equal(outcome(packed, 1), outcome(packed, packed.length));
        }
    }

    public static void main(String[] args) throws DataFormatException {
        Random random = new Random(1);
        for (int i = 0; i < DATA.length; i++) {
            DATA[i] = (byte) random.nextInt(9);
        }
        damagedStreamsFailAlike(random);
        System.arraycopy(DATA, 0, DICTIONARY, 0, DICTIONARY.length);
        for (boolean raw : new boolean[] {true, false}) {
            Inflater inflater = new Inflater(raw);
            byte[] packed = deflate(raw, false);
            for (int input : new int[] {1, packed.length - 1, packed.length, packed.length + 7}) {
                for (int room : new int[] {0, DATA.length - 1, DATA.length, DATA.length + 10}) {
                    inflate(inflater, packed, input, room);
                }
            }
        }
        Inflater inflater = new Inflater(true);
        inflater.setInput(deflate(true, false));
        ByteBuffer direct = ByteBuffer.allocateDirect(20);
        equal(30, inflater.inflate(new byte[10]) + inflater.inflate(direct));
        equal(ByteBuffer.wrap(DATA, 10, 20), direct.flip());
        check(!inflater.needsInput(), "input is left while output is");
        inflater.reset();
        inflater.setDictionary(DICTIONARY);
        byte[] packed = deflate(true, true);
        inflate(inflater, packed, packed.length, DATA.length);
        inflater.setInput(new byte[] {7, 0, 0});
        equal("invalid block type", thrown(DataFormatException.class, () -> inflater.inflate(DATA)).getMessage());
    }
}
