import jdk.internal.vm.annotation.Stable;

public final class Names {
    @Stable
    private static final String[] NAMES = {"a", "b"};

    private static String second(boolean present) {
        String[] names = present ? NAMES : null;
        return present ? names[1] : "none";
    }

    public static void main(String[] args) {
        int length = 0;
        for (int i = 0; i < 20_000; i++) length += second(i % 2 == 0).length();
        System.out.println(length);
    }
}
