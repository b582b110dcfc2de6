import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.Selector;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;

final class Io {
    private static void useFile(int size) throws Throwable {
        byte[] bytes = new byte[size];
        Path path = Files.write(Path.of("data"), bytes);
        try (FileOutputStream out = new FileOutputStream("/dev/null"); FileChannel channel = FileChannel.open(path)) {
            Probe.time("write-" + size, () -> {
                out.write(bytes);
                return size;
            });
            Probe.time("channel-read-" + size, () -> channel.read(ByteBuffer.wrap(bytes), 0));
            Probe.time("map-" + size, () -> channel.map(FileChannel.MapMode.READ_ONLY, 0, size).get(size - 1));
            Probe.time("transfer-" + size, () -> channel.transferTo(0, size, out.getChannel()));
        }
        try (ZipOutputStream zip = new ZipOutputStream(new FileOutputStream("data.zip"))) {
            zip.putNextEntry(new ZipEntry("data"));
            zip.write(bytes);
        }
        Probe.time("unzip-" + size, () -> {
            try (ZipFile zip = new ZipFile("data.zip")) {
                return zip.getInputStream(zip.getEntry("data")).readAllBytes().length;
            }
        });
        Probe.time("open-and-read-" + size, () -> {
            try (FileInputStream in = new FileInputStream("data")) {
                return in.read(bytes);
            }
        });
        Probe.time("read-string-" + size, () -> Files.readString(path).length());
    }

    /** The other end answers each message with one byte. */
    private static void useSocket(ServerSocket server, int size) throws Throwable {
        try (Socket client = new Socket(server.getInetAddress(), server.getLocalPort())) {
            Socket accepted = server.accept();
            new Thread(() -> {
                try (accepted) {
                    for (byte[] message = new byte[size]; accepted.getInputStream().readNBytes(message, 0, size) > 0; )
                        accepted.getOutputStream().write(1);
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }).start();
            client.setTcpNoDelay(true);
            byte[] bytes = new byte[size];
            Probe.time("round-trip-" + size, () -> {
                client.getOutputStream().write(bytes);
                return client.getInputStream().read();
            });
        }
    }

    public static void main(String[] args) throws Throwable {
        try (ServerSocket server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
                Selector selector = Selector.open()) {
            for (int size : new int[] {64, 1 << 20}) {
                useFile(size);
                useSocket(server, size);
            }
            Probe.time("connect", () -> {
                try (Socket client = new Socket(server.getInetAddress(), server.getLocalPort());
                        Socket accepted = server.accept()) {
                    return client.getLocalPort() == accepted.getPort();
                }
            });
            Probe.time("select", () -> selector.wakeup().select());
        }
        for (int i = 0; i < 500; i++) Files.write(Path.of("file" + i), new byte[0]);
        Probe.time("file-status", () -> new File("data").length() + Files.size(Path.of("data")));
        Probe.time("walk-500", () -> {
            try (Stream<Path> paths = Files.walk(Path.of("."))) {
                return paths.count();
            }
        });
        try (PrintStream log = new PrintStream("/dev/null")) {
            Probe.time("print-line", () -> {
                log.println("a line of a log");
                return log.checkError();
            });
        }
        Probe.time("allocate-direct", () -> ByteBuffer.allocateDirect(256).capacity());
    }
}
