import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

final class Json implements Kernel {
    private final String text;
    private int at;

    Json() {
        Random random = new Random(1);
        StringBuilder out = new StringBuilder("[");
        for (int i = 0; i < 12_000; i++) {
            out.append(i == 0 ? "" : ",\n ").append("{\"id\": ").append(random.nextInt(1_000_000))
                    .append(", \"name\": \"user \\\"").append(Long.toString(random.nextLong(), 36))
                    .append("\", \"tags\": [true, null, -").append(i).append(", {\"deep\": []}]}");
        }
        text = out.append(']').toString();
    }

    private char peek() {
        while (Character.isWhitespace(text.charAt(at))) at++;
        return text.charAt(at);
    }

    private boolean take(char wanted) {
        if (peek() != wanted) return false;
        at++;
        return true;
    }

    private String string() {
        take('"');
        StringBuilder out = new StringBuilder();
        for (char c; (c = text.charAt(at++)) != '"'; ) out.append(c == '\\' ? text.charAt(at++) : c);
        return out.toString();
    }

    private Object value() {
        switch (peek()) {
            case '"':
                return string();
            case '[':
                List<Object> list = new ArrayList<>();
                for (at++; !take(']'); take(',')) list.add(value());
                return list;
            case '{':
                Map<String, Object> map = new LinkedHashMap<>();
                for (at++; !take('}'); take(',')) {
                    String key = string();
                    take(':');
                    map.put(key, value());
                }
                return map;
            case 't':
            case 'n':
                at += 4;
                return text.startsWith("true", at - 4) ? Boolean.TRUE : null;
            default:
                int start = at++;
                while (Character.isDigit(text.charAt(at))) at++;
                return Long.parseLong(text, start, at, 10);
        }
    }

    @Override
    public long run() {
        at = 0;
        return value().hashCode();
    }
}
