package optimizer;

/** Compiles a forwarder with a heavy method in it, then the heavy method, and then a caller of the forwarder. */
public class Forwarders {
    private static final int CALLS = 5000;
    private static final int[] CELLS = new int[64];

    private static int swap(int at) {
        int old = CELLS[at & 63];
        CELLS[old & 63] = at * 31 + CELLS[at >>> 26];
        return (old ^ old >>> 7) * 0x2545F491 + (at << 3 ^ at >>> 11) * 17;
    }

    private static int four(int at) {
        return swap(swap(swap(swap(at))));
    }

    private static int heavy(int at) {
        return four(four(four(four(four(four(four(four(at))))))));
    }

    private static int forward(int at) {
        return heavy(at < 0 ? -at : at + 1000) + 1;
    }

    private static int caller(int at) {
        return forward(at) ^ at;
    }

    public static void main(String[] args) {
        for (int i = 0; i < CALLS; i++) forward(i);
        for (int i = 0; i < CALLS; i++) heavy(i);
        for (int i = 0; i < CALLS; i++) caller(i);
    }
}
