package s2s.flink;

import java.io.IOException;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.groups.SourceReaderMetricGroup;

/** One subtask of a {@link NiFiSource}. With exactly once it pulls only if it has the split. */
final class PortReader<T> implements SourceReader<T, PortSplit> {
    private final SourceSettings settings;
    private final PacketDecoder<T> decoder;
    private final Counter bytesIn;
    private final Counter errors;
    private final Intake intake = new Intake();
    private final PaceWatch pace;
    private volatile CompletableFuture<Void> news = CompletableFuture.completedFuture(null);
    private volatile Puller puller;
    private SourceOutput<T> splitOutput;
    private boolean hasSplit;
    private boolean paused;
    private boolean idle;
    private boolean anotherHasSplit;
    private boolean dry;
    private long drySince;

    PortReader(SourceSettings settings, PacketDecoder<T> decoder, SourceReaderMetricGroup metrics) {
        this.settings = settings;
        this.decoder = decoder;
        bytesIn = metrics.getIOMetricGroup().getNumBytesInCounter();
        errors = metrics.getNumRecordsInErrorsCounter();
        pace = new PaceWatch(settings.port, System.currentTimeMillis());
        metrics.gauge("heldFlowFiles", () -> puller == null ? 0 : puller.heldFlowFiles());
        metrics.gauge("repeatsDropped", intake::repeats);
        metrics.gauge("ledgerSize", intake.ledger::size);
        metrics.gauge("limitedByNiFi", () -> pace.isLimitedByNiFi() ? 1 : 0);
    }

    @Override
    public void start() { }

    @Override
    public void addSplits(List<PortSplit> splits) {
        if (settings.exactlyOnce() && !splits.isEmpty()) {
            splits.forEach(split -> intake.ledger.restore(split, System.currentTimeMillis()));
            hasSplit = true;
            news.complete(null);
        }
    }

    @Override
    public InputStatus pollNext(ReaderOutput<T> readerOutput) throws Exception {
        if (puller == null && (hasSplit || !settings.exactlyOnce())) {
            puller = new Puller(settings.options, settings.port, hasSplit, () -> news.complete(null));
            splitOutput = hasSplit ? readerOutput.createOutputForSplit(PortSplit.ID) : null;
        }
        if (paused || intake.wantsBatch() && !beginBatch(readerOutput)) {
            return InputStatus.NOTHING_AVAILABLE;
        }
        SourceOutput<T> output = hasSplit ? splitOutput : readerOutput;
        intake.emitNext(packet -> emit(packet, output));
        if (settings.delivery == DeliveryGuarantee.NONE && intake.wantsBatch()) {
            intake.takeEmitted().forEach(puller::finish);
        }
        return InputStatus.MORE_AVAILABLE;
    }

    private boolean beginBatch(ReaderOutput<T> output) throws Exception {
        // Before the poll, so that what arrives after it is not missed.
        expectNews();
        if (puller == null) {
            setIdle(anotherHasSplit, output);
            return false;
        }
        noteEndings();
        long now = System.currentTimeMillis();
        if (settings.delivery != DeliveryGuarantee.NONE) {
            pace.tick(puller.heldFlowFiles(), now);
        }
        for (Optional<Pulled> arrival = puller.poll(); arrival != null; arrival = puller.poll()) {
            if (arrival.isPresent()) {
                intake.begin(arrival.get());
                bytesIn.inc(arrival.get().bytes);
                pace.arrived(arrival.get().bytes);
                dry = false;
                setIdle(false, output);
                news.complete(null);
                return true;
            }
        }
        // A port that only waits for our checkpoint has a backlog, which watermarks must not pass.
        if (!dry || puller.heldFlowFiles() > 0) {
            drySince = now;
        }
        dry = true;
        pace.foundNothing(now);
        setIdle(now - drySince >= settings.idleTimeout.toMillis(), output);
        return false;
    }

    private void expectNews() {
        if (news.isDone()) {
            news = new CompletableFuture<>();
        }
    }

    /**
     * Flink counts a reader as idle only while both outputs are, and wakes it only through the main one. A watermark
     * that has not moved wakes an output too, so idleness is said again each time.
     */
    private void setIdle(boolean now, ReaderOutput<T> output) {
        for (SourceOutput<T> each : hasSplit ? List.of(splitOutput, output) : List.<SourceOutput<T>>of(output)) {
            if (now) {
                each.markIdle();
            } else if (idle) {
                each.markActive();
            }
        }
        idle = now;
    }

    private void emit(NiFiDataPacket packet, SourceOutput<T> output) throws Exception {
        try {
            if (settings.timestampAttribute == null) {
                decoder.decode(packet, output::collect);
            } else {
                long time = timeOf(packet, settings.timestampAttribute);
                decoder.decode(packet, element -> output.collect(element, time));
            }
        } catch (IOException error) {
            errors.inc();
            throw error;
        }
    }

    static long timeOf(NiFiDataPacket packet, String attribute) throws IOException {
        String text = packet.getAttributes().getOrDefault(attribute, "").trim();
        try {
            return text.indexOf(':') < 0 ? Long.parseLong(text) : OffsetDateTime.parse(text).toInstant().toEpochMilli();
        } catch (NumberFormatException | DateTimeParseException error) {
            throw new IOException(packet + " has no time in its attribute \"" + attribute + "\". In NiFi, set that to "
                    + "milliseconds since 1970, or to a time such as 2026-03-01T02:10:07Z.");
        }
    }

    private void noteEndings() {
        puller.takeEndings((batch, proved) -> {
            if (proved) {
                intake.ledger.proved(batch.ids);
            } else {
                intake.ledger.notProved(batch.ids, System.currentTimeMillis());
            }
        });
    }

    @Override
    public List<PortSplit> snapshotState(long checkpoint) {
        if (puller != null) {
            noteEndings();
        }
        pace.checkpointBegins();
        intake.checkpointBegins(checkpoint);
        return hasSplit ? List.of(intake.ledger.snapshot(System.currentTimeMillis())) : List.of();
    }

    @Override
    public void notifyCheckpointComplete(long checkpoint) {
        if (puller != null) {
            pace.checkpointCompleted(puller.heldFlowFiles(), System.currentTimeMillis());
            intake.checkpointCompleted(checkpoint).forEach(puller::finish);
        }
    }

    @Override
    public CompletableFuture<Void> isAvailable() {
        if (paused) {
            expectNews();
        }
        return news;
    }

    /** For watermark alignment. */
    @Override
    public void pauseOrResumeSplits(Collection<String> toPause, Collection<String> toResume) {
        paused = hasSplit && (toPause.contains(PortSplit.ID) || paused && !toResume.contains(PortSplit.ID));
        news.complete(null);
    }

    @Override
    public void notifyNoMoreSplits() {
        anotherHasSplit = !hasSplit;
        news.complete(null);
    }

    @Override
    public void close() {
        if (puller != null) {
            puller.close();
        }
    }
}
