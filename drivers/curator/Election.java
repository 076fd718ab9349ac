import java.io.Closeable;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.recipes.leader.LeaderLatch;
import org.apache.curator.framework.recipes.leader.LeaderLatchListener;
import org.apache.curator.framework.recipes.leader.LeaderSelector;
import org.apache.curator.framework.recipes.leader.LeaderSelectorListenerAdapter;

/** A candidate from an acquire to the next release. Neither a latch nor a selector can start twice, so each candidacy has its own. */
final class Election implements Handle.Lock {
    interface Campaign {
        Closeable start(Leadership leadership) throws Exception;
    }

    private final Campaign campaign;
    private volatile Leadership leadership = new Leadership();
    private Closeable candidacy;
    private boolean closed;

    Election(Campaign campaign) {
        this.campaign = campaign;
    }

    static Closeable latch(CuratorFramework curator, String path, Leadership leadership) throws Exception {
        var latch = new LeaderLatch(curator, path);
        latch.addListener(leadership);
        latch.start();
        return latch;
    }

    static Closeable selector(CuratorFramework curator, String path, Leadership leadership) {
        // The adapter interrupts the leader when the connection is SUSPENDED or LOST, and so does close.
        var selector = new LeaderSelector(curator, path, new LeaderSelectorListenerAdapter() {
            @Override
            public void takeLeadership(CuratorFramework client) throws InterruptedException {
                leadership.isLeader();
                try {
                    Thread.sleep(Long.MAX_VALUE);
                } finally {
                    leadership.notLeader();
                }
            }
        });
        selector.autoRequeue();
        selector.start();
        return selector;
    }

    @Override
    public boolean acquire(String mode, long timeoutMs) throws Exception {
        return stand().await(timeoutMs);
    }

    private synchronized Leadership stand() throws Exception {
        if (candidacy == null && !closed) {
            candidacy = campaign.start(leadership);
        }
        return leadership;
    }

    @Override
    public boolean check(String mode) {
        return leadership.unbroken;
    }

    @Override
    public synchronized void release(String mode) throws IOException {
        Closeable ending = candidacy;
        candidacy = null;
        leadership = new Leadership(); // The old candidacy may yet call back.
        if (ending != null) {
            ending.close();
        }
    }

    /** A selector that outlived its client would requeue in a tight loop. */
    @Override
    public synchronized void close() throws IOException {
        closed = true;
        release("write");
    }

    /** What one candidacy has been told. */
    static final class Leadership implements LeaderLatchListener {
        private boolean leading;
        private volatile boolean unbroken; // since the last await; leading again does not restore it

        @Override
        public synchronized void isLeader() {
            leading = true;
            notifyAll();
        }

        @Override
        public synchronized void notLeader() {
            leading = false;
            unbroken = false;
        }

        synchronized boolean await(long timeoutMs) throws InterruptedException {
            long began = System.nanoTime();
            long timeout = TimeUnit.MILLISECONDS.toNanos(timeoutMs);
            for (long left = timeout; !leading && left > 0; left = timeout - (System.nanoTime() - began)) {
                TimeUnit.NANOSECONDS.timedWait(this, left);
            }
            unbroken = leading;
            return leading;
        }
    }
}
