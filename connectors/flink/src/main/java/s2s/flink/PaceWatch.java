package s2s.flink;

import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Warns when the wait for checkpoints is what slows a reader. Times are in milliseconds. */
final class PaceWatch {
    private static final Logger LOG = LoggerFactory.getLogger(PaceWatch.class);
    private static final long WARN_EVERY = TimeUnit.MINUTES.toMillis(10);
    private static final long FIRST_CHECKPOINT_WITHIN = TimeUnit.MINUTES.toMillis(1);
    private static final int SMALLEST_LIKELY_LIMIT = 100;
    private static final long SMALLEST_LIKELY_BYTES = 100L << 20;
    private static final long NEVER = Long.MAX_VALUE;
    private static final int CONVINCING_ROUNDS = 3;

    private final String port;
    private long roundStart;
    private long emptySince = NEVER;
    private long roundBytes;
    private boolean sawCheckpoint;
    private int starvedRounds;
    private long quietUntil = Long.MIN_VALUE;

    PaceWatch(String port, long now) {
        this.port = port;
        this.roundStart = now;
    }

    void arrived(int bytes) {
        emptySince = NEVER;
        roundBytes += bytes;
    }

    /** The job could have taken more. */
    void foundNothing(long now) {
        emptySince = Math.min(emptySince, now);
    }

    void checkpointBegins() {
        sawCheckpoint = true;
    }

    /** NiFi does not tell of its back pressure. Its sign is a burst after each checkpoint, and then an empty port. */
    void checkpointCompleted(int held, long now) {
        boolean much = held >= SMALLEST_LIKELY_LIMIT || roundBytes >= SMALLEST_LIKELY_BYTES;
        boolean starved = much && now - emptySince >= (now - roundStart) / 2;
        roundBytes = 0;
        starvedRounds = starved ? Math.min(starvedRounds + 1, CONVINCING_ROUNDS) : 0;
        roundStart = now;
        if (isLimitedByNiFi() && mayWarn(now)) {
            LOG.warn("NiFi's back pressure seems to limit port \"{}\" to about {} FlowFiles for each checkpoint, as "
                    + "those that wait for a checkpoint still count. Raise both thresholds of the connection into the "
                    + "port above rate times checkpoint interval, or checkpoint more often.", port, held);
        }
    }

    /** A reader cannot ask Flink whether checkpointing is on. */
    void tick(int held, long now) {
        if (!sawCheckpoint && held > 0 && now - roundStart > FIRST_CHECKPOINT_WITHIN && mayWarn(now)) {
            LOG.warn("No checkpoint yet, so NiFi still keeps the {} FlowFiles read from port \"{}\", and will send "
                    + "them again when the job ends. If checkpointing is off, set execution.checkpointing.interval. "
                    + "Or choose the delivery \"none\", with which a failure loses data.", held, port);
        }
    }

    boolean isLimitedByNiFi() {
        return starvedRounds >= CONVINCING_ROUNDS;
    }

    private boolean mayWarn(long now) {
        boolean may = now >= quietUntil;
        if (may) {
            quietUntil = now + WARN_EVERY;
        }
        return may;
    }
}
