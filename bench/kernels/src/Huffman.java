import java.io.ByteArrayOutputStream;
import java.util.BitSet;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Random;

final class Huffman implements Kernel {
    private record Node(int weight, int symbol, Node zero, Node one) {}

    private final byte[] data = new byte[300_000];

    Huffman() {
        Random random = new Random(1);
        for (int i = 0; i < data.length; i++) data[i] = (byte) (random.nextGaussian() * 12);
    }

    private static void assign(Node node, String code, String[] codes) {
        if (node.zero == null) {
            codes[node.symbol] = code;
        } else {
            assign(node.zero, code + '0', codes);
            assign(node.one, code + '1', codes);
        }
    }

    @Override
    public long run() {
        int[] counts = new int[256];
        for (byte b : data) counts[b & 0xFF]++;
        PriorityQueue<Node> queue = new PriorityQueue<>(Comparator.comparingInt(Node::weight).thenComparingInt(Node::symbol));
        for (int symbol = 0; symbol < counts.length; symbol++) queue.add(new Node(counts[symbol] + 1, symbol, null, null));
        while (queue.size() > 1) {
            Node zero = queue.poll(), one = queue.poll();
            queue.add(new Node(zero.weight + one.weight, zero.symbol, zero, one));
        }
        Node root = queue.poll();
        String[] codes = new String[256];
        assign(root, "", codes);

        BitSet bits = new BitSet();
        int length = 0;
        for (byte b : data) {
            String code = codes[b & 0xFF];
            for (int i = 0; i < code.length(); i++) bits.set(length++, code.charAt(i) == '1');
        }
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        for (int i = 0; i < length; ) {
            Node node = root;
            while (node.zero != null) node = bits.get(i++) ? node.one : node.zero;
            out.write(node.symbol);
        }
        return Kernel.mix(length, java.util.Arrays.hashCode(out.toByteArray()));
    }
}
