import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.logging.LogManager;

/** Speaks lockpick's driver protocol for the recipe that its argument names. */
final class Driver {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final Map<Long, Client> clients = new ConcurrentHashMap<>();
    private final PrintStream replies = System.out;
    private final Recipe recipe;

    private Driver(Recipe recipe) {
        this.recipe = recipe;
    }

    public static void main(String[] args) throws IOException {
        var driver = new Driver(Recipe.named(String.join(" ", args)));
        System.setOut(System.err); // Some loggers write to stdout, which is for replies alone.
        LogManager.getLogManager().reset(); // Guava logs a stack trace for each semaphore that is closed while it waits.
        Client.preferNetty();
        var requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line; (line = requests.readLine()) != null; ) {
            driver.dispatch(JSON.readTree(line));
        }
        System.exit(0);
    }

    /** Never blocks, so that a check is answered at once whatever the clients are doing. */
    private void dispatch(JsonNode request) {
        String op = request.path("op").asText();
        long number = request.path("client").asLong();
        Client client = clients.get(number);
        if (op.equals("hello")) {
            answer(request, recipe::hello);
        } else if (op.equals("open")) {
            Client.POOL.execute(() -> answer(request, () -> {
                clients.put(number, Client.open(recipe, request));
                return Map.of();
            }));
        } else if (client == null) {
            answer(request, () -> {
                throw new IllegalStateException("client " + number + " is not open");
            });
        } else if (op.equals("check")) {
            answer(request, () -> value(client.check(request)));
        } else if (op.equals("close")) {
            clients.remove(number);
            Client.POOL.execute(() -> answer(request, () -> {
                client.close();
                return Map.of();
            }));
        } else {
            client.execute(() -> answer(request, () -> value(client.call(request))));
        }
    }

    private static Map<String, Object> value(Object value) {
        return value == null ? Map.of() : Map.of("value", value);
    }

    private void answer(JsonNode request, Callable<Map<String, Object>> call) {
        Map<String, Object> reply = new HashMap<>(Map.of("id", request.path("id").asLong(), "ok", true));
        try {
            reply.putAll(call.call());
        } catch (Exception | Error e) {
            reply.putAll(Map.of("ok", false, "error", e.toString(), "panic", e instanceof Error));
        }
        try {
            byte[] line = (JSON.writeValueAsString(reply) + "\n").getBytes(StandardCharsets.UTF_8);
            replies.write(line); // One write, so that replies never mix.
            replies.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
