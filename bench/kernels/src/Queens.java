final class Queens implements Kernel {
    private static final int SIZE = 10;

    private final int[] columns = new int[SIZE];

    private boolean safe(int row, int column) {
        for (int earlier = 0; earlier < row; earlier++) {
            if (columns[earlier] == column || Math.abs(columns[earlier] - column) == row - earlier) return false;
        }
        return true;
    }

    private int byRows(int row) {
        if (row == SIZE) return 1;
        int found = 0;
        for (int column = 0; column < SIZE; column++) {
            if (!safe(row, column)) continue;
            columns[row] = column;
            found += byRows(row + 1);
        }
        return found;
    }

    private static int byBits(int all, int taken, int left, int right) {
        if (taken == all) return 1;
        int found = 0;
        for (int free = all & ~(taken | left | right); free != 0; free &= free - 1) {
            int bit = Integer.lowestOneBit(free);
            found += byBits(all, taken | bit, (left | bit) << 1, (right | bit) >> 1);
        }
        return found;
    }

    @Override
    public long run() {
        return Kernel.mix(byRows(0), byBits((1 << 12) - 1, 0, 0, 0));
    }
}
