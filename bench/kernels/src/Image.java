import java.util.Random;

final class Image implements Kernel {
    private static final int WIDTH = 640, HEIGHT = 480;
    private static final int[][] SHARPEN = {{0, -1, 0}, {-1, 5, -1}, {0, -1, 0}};

    private final int[] pixels = new Random(1).ints(WIDTH * HEIGHT).toArray();

    private static int clamp(int value) { return value < 0 ? 0 : value > 255 ? 255 : value; }

    @Override
    public long run() {
        byte[] grey = new byte[pixels.length], sharp = new byte[pixels.length];
        for (int i = 0; i < pixels.length; i++) {
            int rgb = pixels[i];
            grey[i] = (byte) Math.round(0.299f * (rgb >> 16 & 255) + 0.587f * (rgb >> 8 & 255) + 0.114f * (rgb & 255));
        }
        for (int y = 1; y < HEIGHT - 1; y++) {
            for (int x = 1; x < WIDTH - 1; x++) {
                int sum = 0;
                for (int dy = 0; dy < 3; dy++) {
                    for (int dx = 0; dx < 3; dx++) sum += SHARPEN[dy][dx] * (grey[(y + dy - 1) * WIDTH + x + dx - 1] & 255);
                }
                sharp[y * WIDTH + x] = (byte) clamp(sum);
            }
        }
        int[] levels = new int[256];
        for (byte level : sharp) levels[level & 255]++;
        for (int i = 1; i < levels.length; i++) levels[i] += levels[i - 1];
        long sum = 0;
        for (int i = 0; i < sharp.length; i++) sum += (long) levels[sharp[i] & 255] * 255 / sharp.length ^ i;
        return sum;
    }
}
