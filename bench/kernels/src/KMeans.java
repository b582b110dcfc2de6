import java.util.ArrayList;
import java.util.List;
import java.util.Random;

final class KMeans implements Kernel {
    private static final int DIMENSIONS = 12, CLUSTERS = 16, ROUNDS = 8;

    private final List<double[]> points = new ArrayList<>();

    KMeans() {
        Random random = new Random(1);
        for (int i = 0; i < 15_000; i++) points.add(random.doubles(DIMENSIONS).toArray());
    }

    private static double distance(double[] a, double[] b) {
        double sum = 0;
        for (int i = 0; i < a.length; i++) sum += Math.pow(a[i] - b[i], 2);
        return Math.sqrt(sum);
    }

    @Override
    public long run() {
        double[][] centres = points.subList(0, CLUSTERS).toArray(new double[0][]);
        for (int round = 0; round < ROUNDS; round++) {
            double[][] sums = new double[CLUSTERS][DIMENSIONS];
            int[] sizes = new int[CLUSTERS];
            for (double[] point : points) {
                int nearest = 0;
                double least = Double.MAX_VALUE;
                for (int c = 0; c < CLUSTERS; c++) {
                    double distance = distance(point, centres[c]);
                    if (distance < least) {
                        least = distance;
                        nearest = c;
                    }
                }
                sizes[nearest]++;
                for (int i = 0; i < DIMENSIONS; i++) sums[nearest][i] += point[i];
            }
            for (int c = 0; c < CLUSTERS; c++) {
                for (int i = 0; i < DIMENSIONS; i++) sums[c][i] /= sizes[c];
            }
            centres = sums;
        }
        long sum = 0;
        for (double[] centre : centres) sum = Kernel.mix(sum, centre[0]);
        return sum;
    }
}
