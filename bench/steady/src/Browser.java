import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.*;
import java.net.InetAddress;
import java.net.Socket;

/** One HTTP/1.1 connection over loopback, with one cookie. java.net.http would cost more than the server does. */
final class Browser implements Closeable {
    private static final int PATIENCE_MILLIS = 120_000;

    private final Socket socket;
    private final InputStream in;
    private String cookieLine = "";

    Browser(int port) throws IOException {
        socket = new Socket(InetAddress.getByName("127.0.0.1"), port);
        socket.setSoTimeout(PATIENCE_MILLIS);
        in = new BufferedInputStream(socket.getInputStream());
    }

    private String readLine() throws IOException {
        var line = new StringBuilder();
        for (int next; (next = in.read()) != '\n'; line.append((char) next)) {
            if (next < 0) throw new EOFException("the server hung up after: " + line);
        }
        return line.toString().strip();
    }

    /** Gives the body of the answer, which must have this status. */
    String request(String methodAndPath, String form, int status) throws IOException {
        socket.getOutputStream().write((methodAndPath + " HTTP/1.1\r\nHost: shop\r\nAccept: */*\r\n" + cookieLine
                + "Content-Type: application/x-www-form-urlencoded\r\nContent-Length: " + form.length() + "\r\n\r\n"
                + form).getBytes(UTF_8));
        String answer = readLine();
        if (!answer.equals("HTTP/1.1 " + status)) throw new IOException(methodAndPath + " gave " + answer);
        int length = -1;
        for (String line; !(line = readLine()).isEmpty(); ) {
            String value = line.substring(line.indexOf(' ') + 1);
            if (line.startsWith("Content-Length:")) length = Integer.parseInt(value);
            if (line.startsWith("Set-Cookie:")) cookieLine = "Cookie: " + value.split(";")[0] + "\r\n";
        }
        if (length < 0) throw new IOException(methodAndPath + " gave no Content-Length");
        return new String(in.readNBytes(length), UTF_8);
    }

    public void close() throws IOException {
        socket.close();
    }
}
