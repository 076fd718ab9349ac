import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.recipes.locks.InterProcessLock;
import org.apache.curator.framework.recipes.locks.InterProcessSemaphoreV2;
import org.apache.curator.framework.recipes.locks.Lease;

/** A semaphore as a lock: each acquire takes one permit. */
final class Permits implements InterProcessLock {
    private final InterProcessSemaphoreV2 semaphore;
    private final Deque<Lease> leases = new ArrayDeque<>();

    Permits(CuratorFramework curator, String path, int permits) {
        semaphore = new InterProcessSemaphoreV2(curator, path, permits);
    }

    @Override
    public void acquire() throws Exception {
        leases.add(semaphore.acquire());
    }

    @Override
    public boolean acquire(long time, TimeUnit unit) throws Exception {
        Lease lease = semaphore.acquire(time, unit);
        return lease != null && leases.add(lease);
    }

    @Override
    public void release() throws IOException {
        leases.removeLast().close();
    }

    @Override
    public boolean isAcquiredInThisProcess() {
        return !leases.isEmpty();
    }
}
