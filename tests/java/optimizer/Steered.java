package optimizer;

/** Takes from one array an element that says where to copy, and one that is only returned. */
public final class Steered {
    private static void copy(int[] positions, byte[] from, byte[] to) {
        System.arraycopy(from, positions[0], to, 0, 4);
    }

    private static int read(int[] positions) {
        return positions[0];
    }

    public static void main(String[] args) {
        byte[] from = {0, 1, 2, 3, 4, 5, 6, 7}, to = new byte[4];
        int sum = 0;
        for (int round = 0; round < 1000; round++) {
            int[] positions = {round % 4};
            copy(positions, from, to);
            sum += to[0] + read(positions);
        }
        System.out.println(sum);
    }
}
