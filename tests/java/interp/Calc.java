package interp;

/** A program for the frame trace. */
public final class Calc {
    private long total;

    int add(int a, int b) {
        int sum = a + b;
        return sum;
    }

    void record(String name) {
        try {
            total += name.getClass() == String.class ? 1 / name.length() : 0;
        } catch (ArithmeticException e) {
            System.gc();
        }
    }

    public static void main(String[] args) {
        Calc calc = new Calc();
        System.out.println(calc.add(100, 98));
        calc.record(new String(""));
    }
}
