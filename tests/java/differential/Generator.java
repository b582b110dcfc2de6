package differential;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Usage: Generator FOLDER FIRST_SEED COUNT. Writes each seed's program to FOLDER/SEED, and then runs them all. */
public final class Generator {
    public static void main(String[] args) throws IOException {
        long first = Long.parseLong(args[1]);
        for (long seed = first; seed < first + Long.parseLong(args[2]); seed++) {
            Path folder = Files.createDirectories(Path.of(args[0], Long.toString(seed)));
            for (var entry : new Program(seed).writers.entrySet()) {
                Files.write(folder.resolve(entry.getKey() + ".class"), entry.getValue().toByteArray());
            }
        }
        Runner.main(args);
    }
}
