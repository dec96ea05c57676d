package s2s.flink;

import java.io.ByteArrayOutputStream;
import java.io.IOException;

/** Makes one FlowFile of neighbouring rows that have the same attributes, with a line for each. */
final class LineJoiner {
    private static final int FULL = 1 << 20;
    private static final long LONGEST_MILLIS = 100;

    private final PacketBuffer target;
    private ByteArrayOutputStream lines;
    private NiFiDataPacket first;
    private long since;

    LineJoiner(PacketBuffer target) {
        this.target = target;
    }

    void add(NiFiDataPacket row) throws IOException {
        for (byte each : row.getContent()) {
            if (each == '\n') {
                throw new IOException("A row has a line break in it, so it cannot be one line. Remove the break, or "
                        + "leave out 'framing' = 'lines'.");
            }
        }
        if (first != null && (lines.size() >= FULL || !first.getAttributes().equals(row.getAttributes()))) {
            end();
        }
        if (first == null) {
            first = row;
            lines = new ByteArrayOutputStream();
            since = System.currentTimeMillis();
        }
        lines.write(row.getContent());
        lines.write('\n');
    }

    void endIfOld(long now) throws IOException {
        if (now - since >= LONGEST_MILLIS) {
            end();
        }
    }

    void end() throws IOException {
        if (first != null) {
            target.add(first.withContent(lines.toByteArray()));
            first = null;
            lines = null;
        }
    }

    boolean isEmpty() {
        return first == null;
    }
}
