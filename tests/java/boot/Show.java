package boot;

/** Prints the properties that its arguments name, and what else a script asks for. */
public class Show {
    static class Inner {}

    public static void main(String[] names) {
        for (String name : names) {
            System.out.println(name + "=" + switch (name) {
                case "processors" -> Runtime.getRuntime().availableProcessors();
                case "heap" -> Runtime.getRuntime().maxMemory() >> 20;
                case "assertions" -> Show.class.desiredAssertionStatus() + "," + Inner.class.desiredAssertionStatus()
                        + "," + String.class.desiredAssertionStatus();
                case "directives" -> {
                    Show.class.getClassLoader().setClassAssertionStatus("other.Class", true);
                    yield Show.class.desiredAssertionStatus() + "," + Inner.class.desiredAssertionStatus();
                }
                case "gc" -> {
                    System.gc();
                    yield "done";
                }
                default -> System.getProperty(name);
            });
        }
    }
}
