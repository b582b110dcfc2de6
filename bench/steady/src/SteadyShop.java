import jakarta.servlet.http.*;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.*;
import java.util.stream.Collectors;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.servlets.DefaultServlet;
import org.apache.catalina.startup.Tomcat;

/** WebShop with a static page and a checkout, and customers who check every answer. */
final class SteadyShop implements Kernel {
    static final int CUSTOMERS = 4, ITEMS = 50, REQUESTS_PER_VISIT = ITEMS + 3;
    private static final String CATALOGUE = Work.text(new Random(1), 3000);

    static class Checkout extends HttpServlet {
        @Override
        @SuppressWarnings("unchecked")
        protected void doPost(HttpServletRequest request, HttpServletResponse response) throws IOException {
            var session = request.getSession();
            response.getWriter().print(receipt((Map<String, Integer>) session.getAttribute("basket")));
            session.invalidate();
        }
    }

    private final Tomcat tomcat = WebShop.server();

    SteadyShop() throws IOException, LifecycleException {
        var pages = Files.createDirectories(Path.of("pages")).toAbsolutePath();
        Files.writeString(pages.resolve("catalogue.txt"), CATALOGUE);
        var context = WebShop.context(tomcat);
        context.setDocBase(pages.toString());
        Tomcat.addServlet(context, "pages", new DefaultServlet());
        context.addServletMappingDecoded("/", "pages");
        Tomcat.addServlet(context, "checkout", new Checkout());
        context.addServletMappingDecoded("/checkout", "checkout");
        tomcat.start();
    }

    private static String receipt(Map<String, Integer> basket) {
        return String.format("%d kinds, %d items", basket.size(), basket.values().stream().mapToInt(count -> count).sum());
    }

    private static void expect(String expected, String answer) {
        if (!answer.equals(expected)) throw new AssertionError("expected:\n" + expected + "\nbut got:\n" + answer);
    }

    /** One connection and one session. Gives a checksum of the basket. */
    long visit(long seed) throws IOException {
        var random = new Random(seed);
        var basket = new TreeMap<String, Integer>();
        try (var browser = new Browser(tomcat.getConnector().getLocalPort())) {
            expect(CATALOGUE, browser.request("GET /catalogue.txt", "", 200));
            browser.request("GET /" + Work.word(random) + ".txt", "", 404);
            for (int i = 0; i < ITEMS; i++) {
                String item = Work.word(random);
                int count = random.nextInt(9);
                basket.merge(item, count, Integer::sum);
                String page = basket.entrySet().stream().limit(40)
                        .map(line -> "<li>" + line.getKey() + " × " + line.getValue() + "</li>\n").collect(Collectors.joining());
                expect(page, browser.request("POST /basket", "item=" + item + "&count=" + count, 200));
            }
            expect(receipt(basket), browser.request("POST /checkout", "", 200));
        }
        return basket.hashCode();
    }

    public long run() throws Exception {
        long sum = 0;
        for (long basket : Work.parallel(CUSTOMERS, 10 * CUSTOMERS, this::visit)) sum = Kernel.mix(sum, basket);
        return sum;
    }

    public void close() throws LifecycleException {
        int sessions = WebShop.context(tomcat).getManager().getActiveSessions();
        tomcat.stop();
        tomcat.destroy();
        if (sessions != 0) throw new AssertionError(sessions + " sessions outlived their checkout");
    }
}
