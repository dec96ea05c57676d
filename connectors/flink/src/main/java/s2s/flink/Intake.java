package s2s.flink;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.UUID;

/** Decides which FlowFiles are emitted, and when NiFi may be told. It has no thread and no clock of its own. */
final class Intake {
    interface Emit {
        void accept(NiFiDataPacket packet) throws Exception;
    }

    private static final long NOT_YET = Long.MAX_VALUE;

    private static final class Emitted {
        final Pulled batch;
        /** The first checkpoint that holds all of the batch. */
        long checkpoint = NOT_YET;

        Emitted(Pulled batch) {
            this.batch = batch;
        }
    }

    final Ledger ledger = new Ledger();
    private final Deque<Emitted> emitted = new ArrayDeque<>();
    private Pulled current;
    private long repeats;

    boolean wantsBatch() {
        return current == null;
    }

    void begin(Pulled batch) {
        current = batch;
    }

    /** The id and all that is made of the FlowFile enter the state in one call, so no barrier can part them. */
    void emitNext(Emit emit) throws Exception {
        UUID id = current.ids.isEmpty() ? null : current.ids.get(current.count - current.packets.size());
        NiFiDataPacket packet = current.packets.remove();
        if (id == null || ledger.admit(id)) {
            emit.accept(packet);
        } else {
            repeats++;
        }
        if (current.packets.isEmpty()) {
            emitted.add(new Emitted(current));
            current = null;
        }
    }

    void checkpointBegins(long checkpoint) {
        emitted.forEach(each -> each.checkpoint = Math.min(each.checkpoint, checkpoint));
    }

    /** The batches that may now be finished. It covers earlier checkpoints, whose notices can be lost or late. */
    List<Pulled> checkpointCompleted(long checkpoint) {
        List<Pulled> durable = new ArrayList<>();
        while (!emitted.isEmpty() && emitted.peek().checkpoint <= checkpoint) {
            durable.add(emitted.remove().batch);
        }
        return durable;
    }

    /** For a source that waits for no checkpoint. */
    List<Pulled> takeEmitted() {
        return checkpointCompleted(NOT_YET);
    }

    long repeats() {
        return repeats;
    }
}
