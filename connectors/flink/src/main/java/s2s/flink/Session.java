package s2s.flink;

import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.spi.AbstractInterruptibleChannel;
import java.nio.charset.StandardCharsets;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One native client, for one port. Any thread may call it, but none during or after {@link #free}. */
final class Session {
    private static final Logger LOG = LoggerFactory.getLogger(Session.class);
    /** How long the native sender retries by itself, before the sink hears why. */
    private static final int RETRY_MILLIS = 2000;

    private interface Call {
        void run() throws NiFiException;
    }

    /** Flink cancels a task by interrupting it, which native code does not notice. A channel is how Java says so. */
    private final class Interruption extends AbstractInterruptibleChannel {
        void during(Call call) throws NiFiException, InterruptedException {
            try {
                begin();
                try {
                    call.run();
                } finally {
                    end(true);
                }
            } catch (AsynchronousCloseException error) {
                throw new InterruptedException("The task was cancelled while it waited for NiFi.");
            }
        }

        @Override
        protected void implCloseChannel() {
            cancel();
        }
    }

    private final Interruption interruption = new Interruption();
    private final Set<Long> batches = ConcurrentHashMap.newKeySet();
    private final long handle;
    private boolean freed;

    Session(NiFiOptions options, String port) throws NiFiException {
        NativeLibrary.load();
        handle = Native.openSession(options.toNative(), port.getBytes(StandardCharsets.UTF_8));
    }

    /** One transaction, which NiFi holds until it is finished or the session is freed. Null if the port is empty. */
    Pulled receive(int waitMillis, boolean withIds) throws NiFiException {
        long batch;
        try {
            batch = Native.receive(handle, waitMillis);
        } finally {
            relayLog();
        }
        if (batch == 0) {
            return null;
        }
        batches.add(batch);
        int[] index = Native.batchIndex(batch);
        return Pulled.decode(index, Native.takeBatchBytes(batch), withIds, () -> finish(batch));
    }

    private void finish(long batch) throws NiFiException {
        try {
            Native.commitBatch(batch);
        } finally {
            batches.remove(batch);
            Native.freeBatch(batch);
        }
    }

    void startSending() throws NiFiException {
        Native.startSending(handle, RETRY_MILLIS);
    }

    void submit(PacketBuffer packets, int[] position) throws NiFiException, InterruptedException {
        sending(() -> Native.submit(handle, packets.array(), packets.size(), position));
    }

    void flush() throws NiFiException, InterruptedException {
        sending(() -> Native.flush(handle));
    }

    private void sending(Call call) throws NiFiException, InterruptedException {
        try {
            interruption.during(call);
        } finally {
            relayLog();
        }
    }

    /** Ends every call, now and later, and gives back what NiFi holds. */
    synchronized void cancel() {
        if (!freed) {
            Native.cancelSession(handle);
        }
    }

    /** Waits a bounded time for the rollbacks, and ends the native thread. */
    void free() {
        synchronized (this) {
            if (freed) {
                return;
            }
            cancel();
            freed = true;
        }
        batches.forEach(Native::freeBatch);
        Native.freeSession(handle);
    }

    private void relayLog() {
        byte[] entries = Native.takeLog(handle);
        if (entries == null) {
            return;
        }
        for (String entry : new String(entries, StandardCharsets.UTF_8).split("\0")) {
            String message = entry.substring(1);
            if (entry.startsWith("2")) {
                LOG.warn("{}", message);
            } else if (entry.startsWith("1")) {
                LOG.info("{}", message);
            } else {
                LOG.debug("{}", message);
            }
        }
    }
}
