package gc;

/** Programs for the scripts that read the collector's log. */
public class Load {
    record Node(Node left, Node right) {
        static Node grow(int depth) {
            return depth == 0 ? null : new Node(grow(depth - 1), grow(depth - 1));
        }
    }

    static void fill() {
        for (Object[] chain = null; ; ) {
            chain = new Object[] {chain, new byte[1000]};
        }
    }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "trees" -> {
                for (int round = 0; round < Integer.parseInt(args[1]); round++) {
                    Node tree = Node.grow(19);
                    Pressure.collectYoung();
                    Pressure.sink = tree;
                }
                System.gc();
            }
            case "fill" -> {
                for (int round = 0; round < 2; round++) {
                    try {
                        fill();
                    } catch (OutOfMemoryError e) {
                        System.out.println("caught " + e.getMessage());
                    }
                }
            }
            case "resident" -> System.out.println(Pressure.residentBytes() / Pressure.MB);
            default -> System.out.println(Runtime.getRuntime().maxMemory() / Pressure.MB);
        }
    }
}
