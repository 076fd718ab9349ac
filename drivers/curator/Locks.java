import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.recipes.locks.InterProcessLock;

/** A lock for each mode. They signal no loss, so a hold ends when the connection is SUSPENDED or LOST. */
final class Locks implements Handle.Lock {
    private final CuratorFramework curator;
    private final Map<String, InterProcessLock> locks;
    private final Map<String, Integer> depths = new ConcurrentHashMap<>(); // of the modes that are held
    private volatile boolean lost;
    private boolean releaseFailed;

    Locks(CuratorFramework curator, InterProcessLock lock) {
        this(curator, Map.of("write", lock));
    }

    Locks(CuratorFramework curator, Map<String, InterProcessLock> locks) {
        this.curator = curator;
        this.locks = locks;
        curator.getConnectionStateListenable().addListener((client, state) -> {
            if (!state.isConnected()) {
                lost = true;
            }
        });
    }

    @Override
    public boolean acquire(String mode, long timeoutMs) throws Exception {
        releaseFailed = false;
        if (!locks.get(mode).acquire(timeoutMs, TimeUnit.MILLISECONDS)) {
            return false;
        }
        // A nested acquire, or a read under a write, is granted on the strength of the outer hold, and is lost with it.
        if (depths.isEmpty()) {
            lost = false;
            if (!curator.getZookeeperClient().isConnected()) { // The listener may have been told already.
                lost = true;
            }
        }
        depths.merge(mode, 1, Integer::sum);
        return true;
    }

    @Override
    public boolean check(String mode) {
        return depths.containsKey(mode) && !lost;
    }

    @Override
    public void release(String mode) throws Exception {
        boolean held = depths.containsKey(mode);
        if (!held && releaseFailed) {
            return; // Curator has forgotten the hold, and goes on deleting its node in the background.
        }
        depths.computeIfPresent(mode, (key, depth) -> depth > 1 ? depth - 1 : null);
        try {
            locks.get(mode).release();
        } catch (Exception e) {
            releaseFailed = held;
            throw e;
        }
    }
}
