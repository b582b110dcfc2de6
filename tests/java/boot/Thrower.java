package boot;

import static harness.Check.equal;

/** Has the VM load a class while it is making an exception. */
public class Thrower {
    public static void main(String[] args) {
        try {
            System.out.println(new int[args.length - 1].length);
        } catch (RuntimeException thrown) {
            equal(null, thrown.getCause());
        }
    }
}
