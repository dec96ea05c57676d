package s2s.flink;

import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Waits out what passes by itself, and says why nothing moves: at once, and then every minute. For one thread. */
final class Outage {
    private static final Logger LOG = LoggerFactory.getLogger(Outage.class);
    private static final long FIRST_PAUSE_MILLIS = 50;
    private static final long LONGEST_PAUSE_MILLIS = 1000;

    private final String port;
    private boolean told;
    private long toldAt;
    private long pauseMillis = FIRST_PAUSE_MILLIS;

    Outage(String port) {
        this.port = port;
    }

    /** Throws the error if waiting cannot help. */
    void waitOut(NiFiException error) throws NiFiException, InterruptedException {
        if (!error.isPassing()) {
            throw error;
        }
        because(error.getMessage());
        Thread.sleep(pauseMillis);
        pauseMillis = Math.min(2 * pauseMillis, LONGEST_PAUSE_MILLIS);
    }

    void because(String cause) {
        if (!told || System.nanoTime() - toldAt > TimeUnit.MINUTES.toNanos(1)) {
            LOG.warn("Waiting at port \"{}\": {}", port, cause);
            told = true;
            toldAt = System.nanoTime();
        }
    }

    void over() {
        if (told) {
            LOG.info("Port \"{}\" moves again.", port);
            told = false;
            pauseMillis = FIRST_PAUSE_MILLIS;
        }
    }
}
