package faults;

import java.io.FileInputStream;
import java.math.BigInteger;
import java.security.MessageDigest;
import java.util.concurrent.Phaser;
import java.util.zip.CRC32;

/** Takes every descriptor, and only then needs a file that the VM opens on first use. */
public class NoDescriptors {
    private static final FileInputStream[] held = new FileInputStream[1000];

    public static void main(String[] args) throws Exception {
        // These open files on HotSpot too.
        MessageDigest digest = args[0].equals("digest") ? MessageDigest.getInstance("SHA-256") : null;
        CRC32 checksum = args[0].equals("checksum") ? new CRC32() : null;

        int count = 0;
        try {
            for (; ; count++) {
                held[count] = new FileInputStream("/dev/null");
            }
        } catch (Exception e) { // verifying a handler of IOException would already open the JDK's classes
            System.out.println(e.getMessage());
        }

        if (digest != null) {
            System.out.println(digest.digest(new byte[9999])[0]);
        } else if (checksum != null) {
            checksum.update(new byte[9999]);
            System.out.println(checksum.getValue());
        } else if (args[0].equals("number")) {
            System.out.println(BigInteger.valueOf(3).pow(20000).toString().length());
        } else {
            System.out.println(new Phaser(7).getRegisteredParties());
        }
        for (int i = 0; i < count; i++) {
            held[i].available();
        }
    }
}
