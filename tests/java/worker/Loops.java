package worker;

/** Has an inlined call, a loop that vectorises and an exit; then says what processes it can see. */
public class Loops {
    static int twice(int value) {
        return value * 2;
    }

    static int step(int value, boolean late) {
        return late ? -value : twice(value) + 1;
    }

    static void add(int[] sums, int[] terms) {
        for (int i = 0; i < sums.length; i++)
            sums[i] += terms[i];
    }

    public static void main(String[] arguments) {
        int[] sums = new int[4000], terms = new int[4000];
        for (int i = 0; i < 5000; i++)
            terms[i % 1000] += step(i, false);
        step(1, true);
        for (int i = 0; i < 100; i++)
            add(sums, terms);
        System.out.println("sum " + sums[7]);
        System.out.println("children " + ProcessHandle.current().descendants().count());
    }
}
