package worker;

import java.io.IOException;

/** A method whose loop is short until it has a warm body, and then runs until standard input ends. */
public class Late {
    static volatile int step = 1;

    static long spin(int turns) {
        long sum = 0;
        for (; turns > 0; turns -= step)
            sum += turns;
        return sum;
    }

    public static void main(String[] arguments) throws IOException {
        for (int call = 0; call < 3000; call++)
            spin(2);
        step = 0;
        new Thread(() -> spin(1)).start();
        System.in.read();
        step = 1;
    }
}
