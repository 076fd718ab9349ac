import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.recipes.atomic.AtomicValue;
import org.apache.curator.framework.recipes.atomic.DistributedAtomicLong;

/** A DistributedAtomicLong. */
final class Counter implements Handle {
    private final CuratorFramework curator;
    private final DistributedAtomicLong number;

    Counter(CuratorFramework curator, String path) {
        this.curator = curator;
        number = new DistributedAtomicLong(curator, path, Client.RETRY);
    }

    /** Returns the new value, or false if Curator says that it added nothing. */
    Object add() throws Exception {
        AtomicValue<Long> result = number.increment();
        return result.succeeded() ? result.postValue() : false;
    }

    long get() throws Exception {
        // Curator reads from one server, which may lag. Committing a transaction first brings it up to
        // date; a sync would not, since a deposed leader answers that.
        curator.transaction().forOperations(curator.transactionOp().check().forPath("/"));
        return number.get().postValue();
    }
}
