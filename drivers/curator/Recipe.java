import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.BiFunction;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.recipes.locks.InterProcessMultiLock;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.apache.curator.framework.recipes.locks.InterProcessReadWriteLock;
import org.apache.curator.framework.recipes.locks.InterProcessSemaphoreMutex;
import org.apache.zookeeper.Version;

/** One of Curator's recipes: what its docs promise, and how a client opens it. */
final class Recipe {
    /** The Java client waits up to 2 s to reconnect, so with a short session every cut would end it. */
    private static final int LEASE_MS = 4000;

    private static final List<String> NONE = List.of();

    /** The client keeps its session alive, and with it every hold. */
    private static final List<String> RENEWING = List.of("renewing");

    /** Only a lease or a candidacy can be given up, and a stranger has neither. */
    private static final List<String> STRANGER_RELEASE = List.of("stranger-release");

    private static final List<Recipe> ALL = List.of(
            new Recipe("curator-mutex", "mutex", List.of("fair", "reentrant", "renewing"), NONE,
                    (curator, open) -> new Locks(curator, new InterProcessMutex(curator, path(open)))),
            new Recipe("curator-semaphore-mutex", "mutex", RENEWING, NONE,
                    (curator, open) -> new Locks(curator, new InterProcessSemaphoreMutex(curator, path(open)))),
            new Recipe("curator-rw", "rw", List.of("fair", "reentrant", "downgrade", "renewing"), NONE, (curator, open) -> {
                var lock = new InterProcessReadWriteLock(curator, path(open));
                return new Locks(curator, Map.of("read", lock.readLock(), "write", lock.writeLock()));
            }),
            new Recipe("curator-semaphore", "semaphore", RENEWING, STRANGER_RELEASE,
                    (curator, open) -> new Locks(curator, new Permits(curator, path(open), open.path("permits").asInt(1)))),
            new Recipe("curator-multi", "multi", List.of("reentrant", "renewing"), NONE, (curator, open) -> {
                List<String> paths = Client.strings(open.path("resources"));
                paths.sort(null); // Curator locks them as given, and two orders can deadlock.
                return new Locks(curator, new InterProcessMultiLock(curator, paths));
            }),
            new Recipe("curator-latch", "election", RENEWING, STRANGER_RELEASE,
                    (curator, open) -> new Election(leadership -> Election.latch(curator, path(open), leadership))),
            new Recipe("curator-selector", "election", List.of("fair", "renewing"), STRANGER_RELEASE,
                    (curator, open) -> new Election(leadership -> Election.selector(curator, path(open), leadership))),
            new Recipe("curator-counter", "counter", NONE, NONE,
                    (curator, open) -> new Counter(curator, path(open))),
            new Recipe("curator-discovery", "registry", NONE, NONE,
                    (curator, open) -> new Registry(curator, path(open), open.path("instance").asText())));

    private final String name;
    private final String kind;
    private final List<String> promises;
    private final List<String> lacks;
    private final BiFunction<CuratorFramework, JsonNode, Handle> opener;

    private Recipe(String name, String kind, List<String> promises, List<String> lacks,
            BiFunction<CuratorFramework, JsonNode, Handle> opener) {
        this.name = name;
        this.kind = kind;
        this.promises = promises;
        this.lacks = lacks;
        this.opener = opener;
    }

    static Recipe named(String name) {
        return ALL.stream().filter(recipe -> recipe.name.equals(name)).findAny().orElseThrow(
                () -> new IllegalArgumentException("the argument must name a recipe, such as curator-mutex"));
    }

    Handle open(CuratorFramework curator, JsonNode request) {
        return opener.apply(curator, request);
    }

    Map<String, Object> hello() throws IOException {
        return Map.of("name", name, "store", "zookeeper", "kind", kind, "promises", promises, "lacks", lacks,
                "lease_ms", LEASE_MS,
                "versions", Map.of("curator", curatorVersion(), "zookeeper", Version.getVersion().split("-")[0]));
    }

    private static String path(JsonNode open) {
        return open.path("resource").asText();
    }

    /** Debian's jars have no version in their manifests. */
    private static String curatorVersion() throws IOException {
        var pom = new Properties();
        try (InputStream in = Recipe.class.getResourceAsStream("/META-INF/maven/org.apache.curator/curator-recipes/pom.properties")) {
            if (in != null) {
                pom.load(in);
            }
        }
        return pom.getProperty("version", "unknown");
    }
}
