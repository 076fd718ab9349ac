import java.io.IOException;

/** A client's use of one recipe. It gets one call at a time, on the client's thread. */
interface Handle {
    /** Stops any threads of its own, just before the session ends. This comes on another thread, and must not block. */
    default void close() throws IOException {}

    /** A lock or an election. The mode is "write", or "read" for a read-write lock. */
    interface Lock extends Handle {
        /** Returns false when the time runs out. */
        boolean acquire(String mode, long timeoutMs) throws Exception;

        /** Says whether it has held ever since its acquire. This comes on another thread, and must not block. */
        boolean check(String mode);

        void release(String mode) throws Exception;
    }
}
