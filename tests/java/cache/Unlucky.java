package cache;

/** Usage: Unlucky MISSES. So many of its lookups take a path that the others never do, as a hash seed may have it. */
public class Unlucky {
    static long probes;

    static void lookUp(boolean collides) {
        probes++;
        if (collides) probes += String.valueOf(collides).length();
    }

    public static void main(String[] arguments) {
        int misses = Integer.parseInt(arguments[0]);
        for (int i = 0; i < 2_000_000; i++) lookUp(i < misses);
        System.out.println(probes);
    }
}
