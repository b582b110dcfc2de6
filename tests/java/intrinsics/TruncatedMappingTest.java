// modes: int jit
package intrinsics;

import static harness.Check.equal;
import static harness.Check.thrown;

import java.io.RandomAccessFile;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;

/** Reading a mapped file that was cut short throws, and the mapping works again once the file has grown back. */
public class TruncatedMappingTest {
    static final int SIZE = 1 << 18;

    public static void main(String[] args) throws Exception {
        try (RandomAccessFile file = new RandomAccessFile("data", "rw")) {
            MappedByteBuffer buffer = file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, SIZE);
            file.setLength(0);
            // The error may come a little after the access.
            thrown(InternalError.class, () -> {
                for (;;) {
                    buffer.getInt(SIZE - 4);
                }
            });
            thrown(InternalError.class, () -> {
                for (;;) {
                    buffer.get(0, new byte[SIZE]);
                }
            });
            file.seek(SIZE - 4);
            file.writeInt(7);
            equal(7, buffer.getInt(SIZE - 4));
        }
    }
}
