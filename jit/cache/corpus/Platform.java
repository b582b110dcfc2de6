import java.io.*;
import java.lang.invoke.*;
import java.lang.reflect.*;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.*;
import java.nio.channels.*;
import java.nio.file.*;
import java.security.*;
import java.util.*;
import java.util.jar.*;
import java.util.stream.*;
import java.util.zip.*;
import javax.net.ssl.*;
import javax.tools.ToolProvider;

class Platform extends Corpus {
    static void files() throws Exception {
        for (int round = 0; round < 300; round++) {
            Path path = Files.createDirectories(scratch.resolve("files/" + round % 20)).resolve("../file" + round).normalize();
            try (PrintStream out = new PrintStream(new BufferedOutputStream(new FileOutputStream(path.toFile())), false, "UTF-8")) {
                for (int line = 0; line < 20; line++)
                    out.println("key" + line + " = " + sentence(4));
            }
            try (Writer out = Files.newBufferedWriter(path, StandardOpenOption.APPEND); BufferedReader in = Files.newBufferedReader(path)) {
                for (String line; (line = in.readLine()) != null;)
                    out.append('#').write(line + "\n");
            }
            try (InputStream in = new BufferedInputStream(new FileInputStream(path.toFile().getCanonicalPath()))) {
                new Properties().load(in);
            }
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            try (DataOutputStream out = new DataOutputStream(new GZIPOutputStream(bytes))) {
                for (int i = 0; i < 12; i++) {
                    out.writeUTF(pick());
                    out.writeInt(i);
                }
            }
            DataInputStream in = new DataInputStream(new BufferedInputStream(new GZIPInputStream(new ByteArrayInputStream(bytes.toByteArray()))));
            for (int i = 0; i < 12; i++)
                use(in.readUTF(), in.readUnsignedShort(), in.readByte(), in.read());
            try (FileChannel channel = FileChannel.open(path)) {
                ByteBuffer buffer = round % 2 == 0 ? ByteBuffer.allocate(512) : ByteBuffer.allocateDirect(512);
                channel.read(buffer);
                for (buffer.flip(); buffer.remaining() > 16;)
                    use(buffer.get(), buffer.getInt(), buffer.getLong(), buffer.putShort((short) 1).put((byte) 2).position());
            }
            use(Files.size(path), Files.isDirectory(path.getParent()), scratch.relativize(path).toString(), path.toUri(), path.toFile().exists());
        }
    }

    static List<Path> filesUnder(Path folder, String suffix) throws IOException {
        try (Stream<Path> paths = Files.walk(folder)) {
            return paths.filter(path -> path.toString().endsWith(suffix)).sorted().toList();
        }
    }

    static void compile() throws Exception {
        List<String> arguments = new ArrayList<>(List.of("-g", "-d", scratch.resolve("classes").toString()));
        filesUnder(sources, ".java").forEach(path -> arguments.add(path.toString()));
        for (int round = 0; round < 3; round++)
            if (ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments.toArray(String[]::new)) != 0)
                throw new IllegalStateException("the corpus does not compile");
    }

    static void jars() throws Exception {
        Path classes = scratch.resolve("classes");
        List<Path> files = filesUnder(classes, ".class");
        URL[] urls = new URL[8];
        for (int i = 0; i < urls.length; i++) {
            Path jar = scratch.resolve(i + ".jar");
            Manifest manifest = new Manifest();
            manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
            manifest.getMainAttributes().putValue("Export-Package", sentence(60));
            try (JarOutputStream out = new JarOutputStream(new BufferedOutputStream(Files.newOutputStream(jar)), manifest)) {
                for (int entry = 0; entry < 300; entry++)
                    out.putNextEntry(new JarEntry("data/" + i + "/" + entry + pick() + (entry % 9 == 0 ? "/" : ".txt")));
                for (int file = i; file < files.size(); file += urls.length) {
                    out.putNextEntry(new JarEntry(classes.relativize(files.get(file)).toString()));
                    Files.copy(files.get(file), out);
                }
            }
            urls[i] = jar.toUri().toURL();
        }
        for (int round = 0; round < 300; round++) {
            try (URLClassLoader loader = new URLClassLoader(urls, ClassLoader.getPlatformClassLoader())) {
                for (Path file : files)
                    use(loader.loadClass(file.getFileName().toString().replace(".class", "")).getName());
                use(loader.getResource("missing/" + round), loader.getResourceAsStream("Corpus.class").readAllBytes().length);
            }
        }
    }

    static void reflection() throws Throwable {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        Method length = String.class.getMethod("length");
        for (Class<?> type : List.of(String.class, Math.class, Arrays.class, Collections.class, Thread.class, Files.class, ByteBuffer.class,
                Character.class, StringBuilder.class, java.time.LocalDateTime.class, java.sql.ResultSet.class, Stream.class, Map.class)) {
            for (Method method : type.getMethods()) {
                use(method.toGenericString(), method.getAnnotations().length, method.getParameterTypes().length, type.getSimpleName());
                use(type.getMethod(method.getName(), method.getParameterTypes()).getModifiers(), length.invoke(method.getName()));
                MethodHandle handle = lookup.unreflect(method).asFixedArity();
                handle = handle.asType(handle.type().generic());
                use(handle.type().parameterCount() > 0 ? handle.bindTo(type).type() : handle.type());
            }
            for (Field field : type.getFields())
                use(field.get(null) != null, field.getGenericType());
            if (type.isInterface())
                use(Proxy.newProxyInstance(Platform.class.getClassLoader(), new Class<?>[] {type}, (proxy, method, values) -> "").toString());
        }
        for (int round = 0; round < 400; round++) {
            use(LambdaMetafactory.metafactory(lookup, "run", MethodType.methodType(Runnable.class), MethodType.methodType(void.class),
                    lookup.findStatic(Thread.class, "onSpinWait", MethodType.methodType(void.class)), MethodType.methodType(void.class)).type());
            use(new IllegalStateException(pick()).getStackTrace()[0].toString());
        }
    }

    static void pump(SSLEngine engine, ByteBuffer in, ByteBuffer out, ByteBuffer message) throws SSLException {
        engine.wrap(message, out);
        engine.unwrap(in.flip(), ByteBuffer.allocate(1 << 15));
        in.compact();
        for (Runnable task; (task = engine.getDelegatedTask()) != null;)
            task.run();
    }

    /** Both ends are in this process, with a throwaway key that the build made. */
    static void tls() throws Exception {
        char[] password = "corpus".toCharArray();
        KeyStore store = KeyStore.getInstance(scratch.resolve("key.p12").toFile(), password);
        KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        keys.init(store, password);
        trust.init(store);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
        for (int round = 0; round < 4; round++) {
            SSLEngine client = context.createSSLEngine(), server = context.createSSLEngine();
            client.setUseClientMode(true);
            server.setUseClientMode(false);
            ByteBuffer up = ByteBuffer.allocate(1 << 17), down = ByteBuffer.allocate(1 << 17);
            for (int turn = 0; turn < 300; turn++) {
                byte[] message = sentence(1 + turn % 40).getBytes();
                pump(client, down, up, ByteBuffer.wrap(message));
                pump(server, up, down, ByteBuffer.wrap(message));
                for (String algorithm : List.of("MD5", "SHA-1", "SHA-256"))
                    use(Base64.getEncoder().encodeToString(MessageDigest.getInstance(algorithm).digest(message)));
            }
        }
    }
}
