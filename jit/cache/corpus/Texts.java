import java.io.*;
import java.math.*;
import java.net.*;
import java.nio.charset.*;
import java.text.*;
import java.time.*;
import java.time.format.*;
import java.util.*;
import java.util.regex.*;
import javax.xml.parsers.*;
import javax.xml.transform.*;
import javax.xml.transform.dom.*;
import javax.xml.transform.stream.*;
import org.xml.sax.InputSource;
import org.xml.sax.helpers.DefaultHandler;

class Texts extends Corpus {
    static void strings() throws Exception {
        List<Pattern> patterns = new ArrayList<>();
        for (int round = 0; round < 3000; round++) {
            String line = " " + sentence(1 + round % 7) + "." + round, word = pick();
            use(line.trim(), line.strip(), line.toLowerCase(), line.toUpperCase(Locale.ROOT), line.split(" ").length, line.isBlank());
            use(line.indexOf(word), line.indexOf('e', 2), line.lastIndexOf('.'), line.lastIndexOf(word), line.contains("st"));
            use(line.startsWith(word, 1), line.endsWith("1"), line.substring(1, 3), line.replace('.', '/'), line.replace("a", word));
            use(line.compareTo(word), word.equalsIgnoreCase(pick()), word.compareToIgnoreCase(pick()), word.concat(line), word.intern());
            use(new String(line.toCharArray()), line.codePointAt(1), word.repeat(round % 3), word.contentEquals(new StringBuilder(word)));
            for (char letter : word.toCharArray())
                use(Character.isLetterOrDigit(letter), Character.isWhitespace(letter), Character.isUpperCase(letter),
                        Character.isJavaIdentifierPart(letter), Character.digit(letter, 16), Character.toLowerCase(letter));
            StringBuilder builder = new StringBuilder(word).append(round).append('x').append(line, 0, 2).append((long) round << 30);
            builder.insert(0, word).append(line.toCharArray()).append((Object) word).setLength(builder.length() - 1);
            use(builder.charAt(0), builder.indexOf("x"), builder.deleteCharAt(0).toString(), new StringBuffer(word).append('c').append(line).toString());
            for (Charset charset : List.of(StandardCharsets.UTF_8, StandardCharsets.ISO_8859_1))
                use(new String(line.getBytes(charset), charset), charset.decode(charset.encode(line)).toString());
            for (StringTokenizer tokens = new StringTokenizer(line); tokens.hasMoreTokens();)
                use(tokens.nextToken());
            if (round % 10 == 0) {
                patterns.clear();
                for (String pattern : List.of("(\\w+)\\s+(\\w*)", "[a-f]{2,3}|st?r", "^.*?\\.(\\d+)$", "(?i)(?:e[^ ])+\\b", Pattern.quote(word)))
                    patterns.add(Pattern.compile(pattern));
            }
            for (Pattern pattern : patterns)
                for (Matcher matcher = pattern.matcher(line); matcher.find();)
                    use(matcher.group(), matcher.end());
            use(patterns.get(round % 5).matcher(line).matches(), patterns.get(round % 5).matcher(line).replaceAll("<$0>"));
            use(new URI("file", null, "/" + word + "/a.jar", null).toURL().toString(), URLDecoder.decode(URLEncoder.encode(line, "UTF-8"), "UTF-8"));
        }
    }

    static void numbers() {
        DecimalFormat decimal = new DecimalFormat("#,##0.00");
        SimpleDateFormat date = new SimpleDateFormat("yyyy-MM-dd HH:mm:ss");
        for (int round = 0; round < 2200; round++) {
            long whole = RANDOM.nextLong() >> RANDOM.nextInt(64);
            double real = RANDOM.nextGaussian() * Math.pow(10, RANDOM.nextInt(9) - 3);
            use(Long.parseLong(Long.toString(whole)), Integer.valueOf(String.valueOf((int) whole)), Long.toHexString(whole));
            use(Double.parseDouble(Double.toString(real)), Float.toString((float) real), Math.round(real), Math.floorMod(whole, 7));
            use(String.format("%5d %-8s %.2f %x%n", whole, pick(), real, round), decimal.format(real));
            BigDecimal money = BigDecimal.valueOf(whole % 1_000_000, 2).multiply(new BigDecimal("1.075")).add(BigDecimal.ONE);
            use(money.setScale(2, RoundingMode.HALF_EVEN).toString(), money.compareTo(BigDecimal.TEN));
            use(BigInteger.valueOf(whole).pow(3).add(BigInteger.TEN).mod(BigInteger.valueOf(1_000_000_007)).shiftLeft(70).toString());
            Instant instant = Instant.ofEpochMilli(RANDOM.nextLong(1L << 41));
            String stamp = DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(instant.atZone(ZoneOffset.UTC).plusDays(round));
            use(LocalDateTime.parse(stamp), date.format(Date.from(instant)), new UUID(whole, round).toString());
        }
    }

    static void xml() throws Exception {
        for (int round = 0; round < 8; round++) {
            StringBuilder text = new StringBuilder("<?xml version='1.0' encoding='UTF-8'?>\n<list xmlns='urn:a' xmlns:b='urn:b'>\n");
            for (int i = 0; i < 400; i++)
                text.append("  <item id=\"").append(i).append("\" b:kind='").append(pick()).append("'><!-- note --><name>")
                        .append(sentence(3)).append(" &amp; more</name><empty/></item>\n");
            byte[] bytes = text.append("</list>").toString().getBytes(StandardCharsets.UTF_8);
            SAXParserFactory events = SAXParserFactory.newInstance();
            DocumentBuilderFactory trees = DocumentBuilderFactory.newInstance();
            events.setNamespaceAware(round % 2 == 0);
            trees.setNamespaceAware(round % 2 == 0);
            events.newSAXParser().parse(new ByteArrayInputStream(bytes), new DefaultHandler());
            org.w3c.dom.Document document = trees.newDocumentBuilder().parse(new InputSource(new ByteArrayInputStream(bytes)));
            StringWriter out = new StringWriter();
            TransformerFactory.newInstance().newTransformer().transform(new DOMSource(document), new StreamResult(out));
            use(out.toString(), document.getElementsByTagName("name").getLength());
        }
    }
}
