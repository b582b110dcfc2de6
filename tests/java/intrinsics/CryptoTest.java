package intrinsics;

import static harness.Check.equal;
import static harness.Check.thrown;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Random;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** Checksums, digests and ciphers, whole and in ragged pieces. The expected values are HotSpot's. */
public class CryptoTest {
    static final Random random = new Random(1);
    static final byte[] DATA = new byte[3008];

    interface Piece {
        void take(int from, int count) throws Exception;
    }

    static void inPieces(Piece piece) throws Exception {
        for (int at = 0, count; at < DATA.length; at += count) {
            count = Math.min(random.nextInt(random.nextBoolean() ? 20 : 400), DATA.length - at);
            piece.take(at, count);
        }
    }

    static void checksum(long expected, Checksum sum) throws Exception {
        ByteBuffer direct = ByteBuffer.allocateDirect(DATA.length).put(DATA);
        inPieces((from, count) -> {
            if (count == 1) {
                sum.update(DATA[from]);
            } else if (count % 2 == 0) {
                sum.update(DATA, from, count);
            } else {
                sum.update(direct.slice(from, count));
            }
        });
        equal(expected, sum.getValue());
    }

    static void digest(String start, String algorithm) throws Exception {
        MessageDigest digest = MessageDigest.getInstance(algorithm);
        byte[] whole = digest.digest(DATA);
        inPieces((from, count) -> digest.update(DATA, from, count));
        equal(whole, digest.digest());
        equal(start, HexFormat.of().formatHex(whole, 0, 8));
    }

    /** The counter starts two blocks short of a carry through all its bytes. */
    static Cipher cipher(String name, int keyBytes, int direction) throws Exception {
        Cipher cipher = Cipher.getInstance(name + "/NoPadding");
        byte[] iv = new byte[cipher.getBlockSize()];
        Arrays.fill(iv, (byte) -1);
        iv[iv.length - 1] = -2;
        cipher.init(direction, new SecretKeySpec(DATA, 0, keyBytes, name.split("/")[0]),
                name.endsWith("ECB") ? null : name.endsWith("GCM") ? new GCMParameterSpec(128, iv) : new IvParameterSpec(iv));
        return cipher;
    }

    static void crypt(int hash, String name, int keyBytes) throws Exception {
        byte[] whole = cipher(name, keyBytes, Cipher.ENCRYPT_MODE).doFinal(DATA);
        equal(hash, Arrays.hashCode(whole));
        Cipher cipher = cipher(name, keyBytes, Cipher.ENCRYPT_MODE);
        ByteArrayOutputStream pieces = new ByteArrayOutputStream();
        byte[] out = new byte[512];
        inPieces((from, count) -> pieces.write(out, 0, cipher.update(DATA, from, count, out)));
        pieces.write(cipher.doFinal());
        equal(whole, pieces.toByteArray());
        int length = cipher(name, keyBytes, Cipher.DECRYPT_MODE).doFinal(whole, 0, whole.length, whole);
        equal(DATA, Arrays.copyOf(whole, length));
    }

    public static void main(String[] args) throws Exception {
        random.nextBytes(DATA);
        checksum(1913339260L, new CRC32());
        checksum(1196728767L, new CRC32C());
        checksum(1643307553L, new Adler32());
        digest("7acb6efd53dfd078", "MD2");
        digest("6cb006cba06e08c2", "MD5");
        digest("3496d3a2ce151d84", "SHA-1");
        digest("9c960c6cb9fa0b70", "SHA-224");
        digest("ff549f55e0559cd4", "SHA-256");
        digest("6ad0ff9d25fa8d90", "SHA-512");
        digest("908dd0c4fb2e32bd", "SHA3-256");
        crypt(-1562935507, "AES/ECB", 16);
        crypt(1581711252, "AES/CBC", 24);
        crypt(-533241568, "AES/CTR", 32);
        crypt(-1883862973, "AES/GCM", 16);
        crypt(-1475157436, "AES/PCBC", 32);
        crypt(-894611872, "DES/CBC", 8);
        crypt(-198571300, "DES/CTR", 8);
        thrown(AEADBadTagException.class, () -> cipher("AES/GCM", 16, Cipher.DECRYPT_MODE).doFinal(DATA));
    }
}
