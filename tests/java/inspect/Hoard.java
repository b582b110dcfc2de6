package inspect;

/** Fills the heap. */
public class Hoard {
    public static void main(String[] args) {
        for (Object[] chain = null; ; ) {
            chain = new Object[] {chain, new byte[100_000]};
        }
    }
}
