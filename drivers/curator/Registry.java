import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.x.discovery.ServiceDiscovery;
import org.apache.curator.x.discovery.ServiceDiscoveryBuilder;
import org.apache.curator.x.discovery.ServiceInstance;

/** Service discovery, with one instance of one service. */
final class Registry implements Handle {
    private static final String SERVICE = "service";

    private final CuratorFramework curator;
    private final String path;
    private final String id;
    private ServiceDiscovery<Void> directory;
    private ServiceDiscovery<Void> registration;

    Registry(CuratorFramework curator, String path, String id) {
        this.curator = curator;
        this.path = path;
        this.id = id;
    }

    void register() throws Exception {
        unregister();
        registration = builder().thisInstance(ServiceInstance.<Void>builder().name(SERVICE).id(id).build()).build();
        registration.start();
    }

    void unregister() throws IOException {
        if (registration != null) {
            registration.close(); // If this throws, the next call tries again.
            registration = null;
        }
    }

    List<String> list() throws Exception {
        if (directory == null) {
            directory = builder().build();
            directory.start();
        }
        return directory.queryForInstances(SERVICE).stream().map(ServiceInstance::getId).collect(Collectors.toList());
    }

    private ServiceDiscoveryBuilder<Void> builder() {
        return ServiceDiscoveryBuilder.builder(Void.class).client(curator).basePath(path);
    }
}
