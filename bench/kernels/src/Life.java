import java.util.Random;

final class Life implements Kernel {
    private static final int SIDE = 200, GENERATIONS = 20;

    private final boolean[][] start = new boolean[SIDE][SIDE];

    Life() {
        Random random = new Random(1);
        for (boolean[] row : start) {
            for (int x = 0; x < SIDE; x++) row[x] = random.nextInt(3) == 0;
        }
    }

    private static int neighbours(boolean[][] grid, int y, int x) {
        int count = 0;
        for (int dy = -1; dy <= 1; dy++) {
            for (int dx = -1; dx <= 1; dx++) {
                if ((dy != 0 || dx != 0) && grid[(y + dy + SIDE) % SIDE][Math.floorMod(x + dx, SIDE)]) count++;
            }
        }
        return count;
    }

    @Override
    public long run() {
        boolean[][] grid = start;
        long alive = 0;
        for (int generation = 0; generation < GENERATIONS; generation++) {
            boolean[][] next = new boolean[SIDE][SIDE];
            for (int y = 0; y < SIDE; y++) {
                for (int x = 0; x < SIDE; x++) {
                    int count = neighbours(grid, y, x);
                    next[y][x] = count == 3 || (count == 2 && grid[y][x]);
                    if (next[y][x]) alive += x ^ y;
                }
            }
            grid = next;
        }
        return alive;
    }
}
