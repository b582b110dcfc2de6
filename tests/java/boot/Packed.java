package boot;

/** A program and an agent in one, for jars of every shape. */
public class Packed {
    public static void premain(String argument) {
        System.out.println("agent " + argument);
    }

    public static void main(String[] args) throws Exception {
        String loader = Packed.class.getClassLoader() == null ? "boot" : "application";
        try (var resource = Packed.class.getResourceAsStream("/note ü.txt")) {
            System.out.println(loader + " " + new String(resource.readAllBytes(), "UTF-8"));
        }
    }
}
