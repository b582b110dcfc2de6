package cache;

/** The same work under another program's name. */
public class Other {
    public static void main(String[] arguments) {
        Work.main(arguments);
    }
}
