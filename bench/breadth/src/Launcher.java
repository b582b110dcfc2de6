import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

final class Launcher {
    public static final class Quiet {
        public static void main(String[] args) {}
    }

    public static final class Busy {
        public static void main(String[] args) {
            System.out.println(IntStream.range(0, 300_000).mapToObj(Integer::toHexString).sorted().distinct().count());
        }
    }

    private static int run(String... command) throws Exception {
        return new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(Redirect.DISCARD).start().waitFor();
    }

    public static void main(String[] args) throws Throwable {
        String java = System.getProperty("java.home") + "/bin/java", jar = args[0] + "/agent.jar";
        List<String> jars = new ArrayList<>();
        for (int i = 0; i < 300; i++) jars.add(Files.copy(Path.of(jar), Path.of(i + ".jar")).toString());

        Probe.time("spawn", () -> run("true"));
        Probe.time("version", () -> run(java, "-version"));
        Probe.time("jar", () -> run(java, "-jar", jar));
        Probe.time("class-path-300", () -> run(java, "-cp", String.join(":", jars), "Absent"));
        Probe.time("module", () -> run(java, "-m", "jdk.jartool/sun.tools.jar.Main", "--version"));
        Probe.time("add-opens", () -> run(java, "--add-opens=java.base/java.lang=ALL-UNNAMED", "-Xmx64m", "-jar", jar));
        Probe.time("javaagent", () -> run(java, "-javaagent:" + jar, "-jar", jar));
        // HotSpot ignores the option, so this shows what the report costs.
        Probe.time("report", () -> run(java, "-XX:+IgnoreUnrecognizedVMOptions", "-XX:HtmlReport=run.html", "-jar", jar));
        Probe.time("report-busy",
                () -> run(java, "-XX:+IgnoreUnrecognizedVMOptions", "-XX:HtmlReport=run.html", "-cp", jar, "Launcher$Busy"));
    }
}
