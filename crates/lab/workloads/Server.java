import com.sun.net.httpserver.HttpServer;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.concurrent.ForkJoinPool;
import java.util.stream.IntStream;

/** An HTTP server on the loopback address, which answers so many of its own requests. */
public class Server {
    public static void main(String[] args) throws Exception {
        System.setProperty("sun.net.httpserver.nodelay", "true");
        InetAddress loopback = InetAddress.getLoopbackAddress();
        HttpServer server = HttpServer.create(new InetSocketAddress(loopback, 0), 0);
        server.setExecutor(new ForkJoinPool(4));
        server.createContext("/", exchange -> {
            String item = exchange.getRequestURI().getPath().replaceAll("\\D", "");
            byte[] body = String.format("{\"item\": %s, \"price\": %.2f}", item, item.length() / 7.0).getBytes("UTF-8");
            exchange.sendResponseHeaders(200, body.length);
            try (OutputStream out = exchange.getResponseBody()) {
                out.write(body);
            }
        });
        server.start();
        String address = new URI("http", null, loopback.getHostAddress(), server.getAddress().getPort(), "/item/", null, null).toString();
        IntStream.range(0, Integer.parseInt(args[0])).parallel().forEach(item -> {
            try (InputStream in = URI.create(address + item).toURL().openStream()) {
                while (in.read() >= 0) {}
            } catch (java.io.IOException error) {
                throw new java.io.UncheckedIOException(error);
            }
        });
        server.stop(0);
    }
}
