import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.curator.RetryPolicy;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.retry.RetryNTimes;

/** One participant: a session, a handle, and the thread that makes all its calls, as Curator's locks belong to a thread. */
final class Client {
    /** Runs what may block and belongs to no client's thread. */
    static final ExecutorService POOL = Executors.newCachedThreadPool();

    /** Random back-off would make a trial hard to repeat. */
    static final RetryPolicy RETRY = new RetryNTimes(10, 100);

    private static final int CONNECT_SECONDS = 15;

    private final ExecutorService thread = Executors.newSingleThreadExecutor();
    private final CuratorFramework curator;
    private final Handle handle;

    private Client(CuratorFramework curator, Handle handle) {
        this.curator = curator;
        this.handle = handle;
    }

    /**
     * ZooKeeper's default transport sleeps 100 ms at each close, under a monitor that every client in the
     * JVM needs to send a request (seen in 3.8.0), so one trial's end would stall the others.
     */
    static void preferNetty() {
        try {
            Class.forName("io.netty.resolver.AddressResolverGroup");
            Class.forName("io.netty.handler.codec.ByteToMessageDecoder");
            System.getProperties().putIfAbsent("zookeeper.clientCnxnSocket", "org.apache.zookeeper.ClientCnxnSocketNetty");
        } catch (ClassNotFoundException | LinkageError e) {
            System.err.println("Clients will close slowly, as Netty is incomplete: " + e);
        }
    }

    static Client open(Recipe recipe, JsonNode request) throws Exception {
        int lease = request.path("lease_ms").asInt();
        CuratorFramework curator = CuratorFrameworkFactory.builder()
                .connectString(String.join(",", strings(request.path("servers"))))
                .sessionTimeoutMs(lease)
                .connectionTimeoutMs(lease)
                .retryPolicy(RETRY)
                .runSafeService(POOL) // Curator's own thread for this outlives close.
                .build();
        try {
            curator.start();
            if (!curator.blockUntilConnected(CONNECT_SECONDS, TimeUnit.SECONDS)) {
                throw new TimeoutException("no connection to " + request.path("servers"));
            }
            return new Client(curator, recipe.open(curator, request));
        } catch (Exception e) {
            curator.close();
            throw e;
        }
    }

    static List<String> strings(JsonNode array) {
        List<String> strings = new ArrayList<>();
        array.forEach(element -> strings.add(element.asText()));
        return strings;
    }

    void execute(Runnable task) {
        thread.execute(task);
    }

    Object call(JsonNode request) throws Exception {
        if (thread.isShutdown()) {
            throw new IllegalStateException("the client is closed");
        }
        String op = request.path("op").asText();
        String mode = mode(request);
        switch (op) {
            case "acquire":
                return ((Handle.Lock) handle).acquire(mode, request.path("timeout_ms").asLong());
            case "release":
                ((Handle.Lock) handle).release(mode);
                return null;
            case "add":
                return ((Counter) handle).add();
            case "get":
                return ((Counter) handle).get();
            case "register":
                ((Registry) handle).register();
                return null;
            case "unregister":
                ((Registry) handle).unregister();
                return null;
            case "list":
                return ((Registry) handle).list();
            default:
                throw new UnsupportedOperationException(op);
        }
    }

    boolean check(JsonNode request) {
        return ((Handle.Lock) handle).check(mode(request));
    }

    private static String mode(JsonNode request) {
        return request.path("mode").asText("write");
    }

    void close() throws IOException {
        try {
            handle.close();
        } finally {
            curator.close(); // Before the interrupt, or the call would wait for the network to clean up.
            thread.shutdownNow().forEach(Runnable::run); // A call that never began is still owed its error.
        }
    }
}
