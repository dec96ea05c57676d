package s2s.flink;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The ids of the FlowFiles that were emitted, and that NiFi may still send again. */
final class Ledger {
    static final int MOST_UNPROVED = 1_000_000;
    static final Duration LONGEST_UNPROVED = Duration.ofDays(7);
    /** Ids this young may well be on their way back, so there is more room for them. */
    private static final Duration SURE_TO_RETURN_WITHIN = Duration.ofMinutes(10);
    private static final Logger LOG = LoggerFactory.getLogger(Ledger.class);

    /** In a transaction of this reader. These never expire. */
    private final Set<UUID> held = new HashSet<>();
    /** Their finish failed, or an earlier attempt had them, so most will never come again. With the time of that. */
    private final Map<UUID, Long> unproved = new LinkedHashMap<>();

    void restore(PortSplit split, long now) {
        unproved.putAll(split.unproved);
        Long since = now;
        split.held.forEach(id -> unproved.put(id, since));
    }

    /** Adds the id, and says whether it is new. */
    boolean admit(UUID id) {
        boolean wasUnproved = unproved.remove(id) != null;
        return held.add(id) && !wasUnproved;
    }

    /**
     * No copy can follow a proof. One from before it could, but a reader pulls one batch at a time and emits them in
     * order, and a later pull gets these FlowFiles only once the hold that was proved has ended in a rollback.
     */
    void proved(List<UUID> ids) {
        for (UUID id : ids) {
            held.remove(id);
            unproved.remove(id);
        }
    }

    void notProved(List<UUID> ids, long now) {
        Long since = now;
        for (UUID id : ids) {
            if (held.remove(id)) {
                unproved.put(id, since);
            }
        }
    }

    PortSplit snapshot(long now) {
        int before = unproved.size();
        for (Iterator<Long> oldest = unproved.values().iterator(); oldest.hasNext(); oldest.remove()) {
            long age = now - oldest.next();
            boolean crowded = unproved.size() > (age < SURE_TO_RETURN_WITHIN.toMillis() ? 3 : 1) * MOST_UNPROVED;
            if (age <= LONGEST_UNPROVED.toMillis() && !crowded) {
                break;
            }
        }
        if (unproved.size() < before) {
            LOG.info("Forgot {} old ids. If NiFi still sent one of those FlowFiles again, it would be a repeat.",
                    before - unproved.size());
        }
        return new PortSplit(new ArrayList<>(held), new LinkedHashMap<>(unproved));
    }

    int size() {
        return held.size() + unproved.size();
    }
}
