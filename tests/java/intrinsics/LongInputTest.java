// modes: int jit
// options: -Xmx256m -Xmn64m
package intrinsics;

import static harness.Check.check;
import static harness.Check.equal;

import harness.Threads;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Base64;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** A thread can be stopped inside an intrinsic that has a long input, and its arrays moved, without harm. */
public class LongInputTest {
    static final int SHORT = 3 * 16 * 20, LONG = 1000 * SHORT, MAX_LOOKS = 5000;
    static final byte[] DATA = new byte[LONG];
    static final SecretKeySpec KEY = new SecretKeySpec(new byte[16], "AES");

    interface Kernel {
        Object run(byte[] data, int pieceBytes) throws Exception;
    }

    static boolean isIn(Thread thread, String method) {
        StackTraceElement[] trace = thread.getStackTrace();
        return trace.length > 0 && trace[0].getMethodName().equals(method);
    }

    static void stopsIn(String method, Kernel kernel) throws Throwable {
        Object expected = kernel.run(DATA, SHORT);
        AtomicBoolean done = new AtomicBoolean();
        Threads.Worker worker = Threads.start(() -> {
            while (!done.get()) {
                equal(expected, kernel.run(DATA.clone(), LONG));
            }
        });
        int stops = 0;
        for (int look = 0; look < MAX_LOOKS && stops < 3 && worker.isAlive(); look++) {
            Thread.sleep(1);
            if (isIn(worker, method)) {
                stops++;
                System.gc();
            }
        }
        done.set(true);
        worker.finish();
        check(stops > 0, "never stopped in " + method);
    }

    static Kernel checksum(Supplier<Checksum> factory, boolean direct) {
        ByteBuffer buffer = ByteBuffer.allocateDirect(LONG).put(DATA);
        return (data, pieceBytes) -> {
            Checksum sum = factory.get();
            for (int at = 0; at < LONG; at += pieceBytes) {
                ByteBuffer piece = direct ? buffer.duplicate() : ByteBuffer.wrap(data);
                sum.update(piece.limit(at + pieceBytes).position(Math.max(at, 1)));
            }
            return sum.getValue();
        };
    }

    static Kernel digest(String algorithm) {
        return (data, pieceBytes) -> {
            MessageDigest digest = MessageDigest.getInstance(algorithm);
            for (int at = 0; at < LONG; at += pieceBytes) {
                digest.update(data, at, pieceBytes);
            }
            return digest.digest();
        };
    }

    static Kernel cipher(String mode, int direction) {
        return (data, pieceBytes) -> {
            Cipher cipher = Cipher.getInstance("AES/" + mode + "/NoPadding");
            cipher.init(direction, KEY, switch (mode) {
                case "ECB" -> null;
                case "GCM" -> new GCMParameterSpec(128, new byte[12]);
                default -> new IvParameterSpec(new byte[16]);
            });
            ByteArrayOutputStream output = new ByteArrayOutputStream();
            for (int at = 0; at < LONG; at += pieceBytes) {
                output.write(cipher.update(data, at, pieceBytes));
            }
            output.write(cipher.doFinal());
            return output.toByteArray();
        };
    }

    static Object base64(byte[] data, int pieceBytes) throws Exception {
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        for (int at = 0; at < LONG; at += pieceBytes) {
            output.write(Base64.getEncoder().encode(Arrays.copyOfRange(data, at, at + pieceBytes)));
        }
        equal(data, Base64.getDecoder().decode(output.toByteArray()));
        return output.toByteArray();
    }

    static Object hash(byte[] data, int pieceBytes) {
        if (pieceBytes == LONG) {
            return Arrays.hashCode(data);
        }
        int sum = 1;
        for (byte element : data) {
            sum = 31 * sum + element;
        }
        return sum;
    }

    public static void main(String[] args) throws Throwable {
        new Random(1).nextBytes(DATA);
        stopsIn("updateBytes0", checksum(CRC32::new, false));
        stopsIn("updateByteBuffer0", checksum(CRC32::new, true));
        stopsIn("updateBytes", checksum(CRC32C::new, false));
        stopsIn("updateDirectByteBuffer", checksum(CRC32C::new, true));
        stopsIn("updateBytes", checksum(Adler32::new, false));
        stopsIn("updateByteBuffer", checksum(Adler32::new, true));
        for (String algorithm : new String[] {"MD5", "SHA-1", "SHA-256", "SHA-512", "SHA3-256"}) {
            stopsIn("implCompressMultiBlock0", digest(algorithm));
        }
        stopsIn("implECBEncrypt", cipher("ECB", Cipher.ENCRYPT_MODE));
        stopsIn("implECBDecrypt", cipher("ECB", Cipher.DECRYPT_MODE));
        stopsIn("implEncrypt", cipher("CBC", Cipher.ENCRYPT_MODE));
        stopsIn("implDecrypt", cipher("CBC", Cipher.DECRYPT_MODE));
        stopsIn("implCrypt", cipher("CTR", Cipher.ENCRYPT_MODE));
        stopsIn("processBlocks", cipher("GCM", Cipher.ENCRYPT_MODE));
        stopsIn("hashCode", LongInputTest::hash);
        stopsIn("encodeBlock", LongInputTest::base64);
    }
}
