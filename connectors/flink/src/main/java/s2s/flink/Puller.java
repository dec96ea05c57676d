package s2s.flink;

import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A reader's threads, which wait for NiFi so that the task's thread never does. One pulls, and a few finish. */
final class Puller {
    private static final Logger LOG = LoggerFactory.getLogger(Puller.class);
    private static final int WAIT_MILLIS = 200;
    private static final int FINISHERS = 4;
    private static final int CLOSE_SECONDS = 10;
    private static final int MOST_HELD_BATCHES = 4096;
    private static final int MOST_HELD_FLOW_FILES = 1_000_000;
    private static final int FEW_FLOW_FILES = 100;
    private static final int FEW_BYTES = 1 << 20;

    private final Session session;
    private final String port;
    private final boolean withIds;
    private final int few;
    private final Runnable onNews;
    private final Outage outage;
    private final ExecutorService pulling = Executors.newSingleThreadExecutor(new ExecutorThreadFactory("s2s-pull"));
    private final ExecutorService finishing =
            Executors.newFixedThreadPool(FINISHERS, new ExecutorThreadFactory("s2s-finish"));
    /** An empty entry says that there was nothing to pull. */
    private final BlockingQueue<Optional<Pulled>> arrivals = new ArrayBlockingQueue<>(2);
    private final Queue<Ending> endings = new ConcurrentLinkedQueue<>();
    private final AtomicInteger heldBatches = new AtomicInteger();
    private final AtomicInteger heldFlowFiles = new AtomicInteger();
    private volatile Throwable failure;

    private static final class Ending {
        final Pulled batch;
        final boolean proved;

        Ending(Pulled batch, boolean proved) {
            this.batch = batch;
            this.proved = proved;
        }
    }

    /** {@code onNews} runs on any thread, when {@link #poll} has something. */
    Puller(NiFiOptions options, String port, boolean withIds, Runnable onNews) throws NiFiException {
        this.session = new Session(options, port);
        this.port = port;
        this.withIds = withIds;
        // Batches that the user has made small are no sign of a trickle.
        this.few = options.has("batch.count") || options.has("batch.size") ? 0 : FEW_FLOW_FILES;
        this.onNews = onNews;
        this.outage = new Outage(port);
        pulling.execute(this::pullUntilClosed);
    }

    /** Null if there is no news. */
    Optional<Pulled> poll() throws Exception {
        if (failure instanceof Error) {
            throw (Error) failure;
        }
        if (failure != null) {
            throw (Exception) failure;
        }
        return arrivals.poll();
    }

    void finish(Pulled batch) {
        finishing.execute(() -> {
            try {
                endings.add(new Ending(batch, isProved(batch)));
            } catch (Throwable error) {
                // Left uncaught, it would end the task manager.
                fail(error);
            }
            heldFlowFiles.addAndGet(-batch.count);
            heldBatches.decrementAndGet();
        });
    }

    private boolean isProved(Pulled batch) {
        try {
            batch.finish.run();
            return true;
        } catch (NiFiException error) {
            LOG.warn("Port \"{}\" may send {} FlowFiles again: {}", port, batch.count, error.getMessage());
            return false;
        }
    }

    private void fail(Throwable error) {
        failure = error;
        onNews.run();
    }

    /** Tells of each finish that has ended, and whether it was proved. */
    void takeEndings(BiConsumer<Pulled, Boolean> listener) {
        for (Ending ending = endings.poll(); ending != null; ending = endings.poll()) {
            listener.accept(ending.batch, ending.proved);
        }
    }

    int heldFlowFiles() {
        return heldFlowFiles.get();
    }

    /** Gives the finishes under way some time, and gives all else back to NiFi. No thread is left. */
    void close() {
        pulling.shutdownNow();
        finishing.shutdown();
        boolean interrupted = awaitEnd(finishing);
        session.cancel();
        finishing.shutdownNow();
        // Every native call returns now, and the session must outlive them all.
        while (!finishing.isTerminated() || !pulling.isTerminated()) {
            interrupted |= awaitEnd(finishing) | awaitEnd(pulling);
        }
        session.free();
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** Says whether the wait was interrupted. */
    private static boolean awaitEnd(ExecutorService threads) {
        try {
            threads.awaitTermination(CLOSE_SECONDS, TimeUnit.SECONDS);
            return false;
        } catch (InterruptedException error) {
            return true;
        }
    }

    private void pullUntilClosed() {
        try {
            while (true) {
                Pulled batch = pull();
                arrivals.put(Optional.ofNullable(batch));
                onNews.run();
                if (batch != null && batch.count < few && batch.bytes < FEW_BYTES) {
                    // Each held batch costs NiFi a session and keep-alives, so a trickle is gathered into fewer.
                    Thread.sleep(heldBatches.get());
                }
            }
        } catch (Throwable error) {
            fail(error);
        }
    }

    private Pulled pull() throws NiFiException, InterruptedException {
        if (heldBatches.get() >= MOST_HELD_BATCHES || heldFlowFiles.get() >= MOST_HELD_FLOW_FILES) {
            outage.because("The source holds all that it may until a checkpoint completes. Checkpoint more often.");
            Thread.sleep(WAIT_MILLIS);
            return null;
        }
        try {
            Pulled batch = session.receive(WAIT_MILLIS, withIds);
            outage.over();
            if (batch != null) {
                heldBatches.incrementAndGet();
                heldFlowFiles.addAndGet(batch.count);
            }
            return batch;
        } catch (NiFiException error) {
            outage.waitOut(error);
            return null;
        }
    }
}
