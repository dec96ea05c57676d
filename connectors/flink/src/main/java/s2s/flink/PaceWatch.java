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
    private static final int CONVINCING_ROUNDS = 3;

    private final String port;
    private long roundStart;
    private long lastArrival;
    private boolean sawCheckpoint;
    private int starvedRounds;
    private long quietUntil = Long.MIN_VALUE;

    PaceWatch(String port, long now) {
        this.port = port;
        this.roundStart = now;
    }

    void arrived(long now) {
        lastArrival = now;
    }

    void checkpointBegins() {
        sawCheckpoint = true;
    }

    /** NiFi does not tell of its back pressure. Its sign is a burst after each checkpoint, and then an empty port. */
    void checkpointCompleted(int held, long now) {
        boolean starved = held >= SMALLEST_LIKELY_LIMIT && now - lastArrival >= (now - roundStart) / 2;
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
