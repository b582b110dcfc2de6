package gc;

import harness.ClassFiles;
import harness.Resident;
import java.lang.ref.Reference;
import java.util.Arrays;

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

    /** Leaves about 1% of the heap free, and passes blocks that die in middle age through it. */
    static void thrash(int rounds) {
        Object[] chain = null;
        byte[][] ring = new byte[16][];
        int blockBytes = (int) (Runtime.getRuntime().maxMemory() / 4000);
        try {
            for (;;) {
                chain = new Object[] {chain};
            }
        } catch (OutOfMemoryError full) {
            for (int link = 0; link < blockBytes * 2; link++) {
                chain = (Object[]) chain[0];
            }
        }
        String outcome = "went on";
        try {
            for (int round = 0; round < rounds; round++) {
                ring[round % ring.length] = new byte[blockBytes * 3 / 2];
            }
        } catch (OutOfMemoryError e) {
            outcome = e.getMessage();
        }
        Reference.reachabilityFence(chain);
        chain = null;
        System.out.println(outcome);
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
            case "thrash" -> thrash(Integer.parseInt(args[1]));
            case "clone" -> Pressure.sink = new byte[(int) (Runtime.getRuntime().maxMemory() / 2)].clone();
            case "classes" -> {
                byte[] classFile = ClassFiles.of(Node.class);
                for (int count = 0; count < 5000; count++) {
                    ClassFiles.isolate(classFile);
                }
            }
            case "keep" -> {
                byte[][] kept = new byte[14_000][];
                Arrays.setAll(kept, i -> new byte[10_000]);
                Arrays.fill(kept, null);
                for (int count = 0; count < 3; count++) {
                    Pressure.collectYoung();
                }
            }
            case "spells" -> {
                byte[][] kept = new byte[300][];
                for (int spell = 0; spell < 20; spell++) {
                    Arrays.setAll(kept, i -> new byte[10_000]);
                    Pressure.collectYoung();
                    Pressure.collectYoung();
                    Arrays.fill(kept, null);
                    for (int count = 0; count < 3; count++) {
                        Pressure.collectYoung();
                    }
                }
            }
            case "blocks" -> {
                for (int count = 0; count < 100; count++) {
                    Pressure.sink = new byte[100_000];
                }
                System.gc();
            }
            case "resident" -> System.out.println(Resident.bytes() / Pressure.MB);
            default -> System.out.println(Runtime.getRuntime().maxMemory() / Pressure.MB);
        }
    }
}
