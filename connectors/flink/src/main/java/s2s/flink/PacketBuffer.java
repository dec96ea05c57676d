package s2s.flink;

import java.io.IOException;
import org.apache.flink.core.memory.DataOutputSerializer;

/** FlowFiles on their way to the native sender, laid out as {@link NiFiDataPacketSerializer} writes them. */
final class PacketBuffer {
    /** Enough to make the cost of a native call vanish. */
    private static final int FULL = 64 << 10;

    private DataOutputSerializer bytes = new DataOutputSerializer(2 * FULL);

    void add(NiFiDataPacket packet) throws IOException {
        NiFiDataPacketSerializer.INSTANCE.serialize(packet, bytes);
    }

    byte[] array() {
        return bytes.getSharedBuffer();
    }

    int size() {
        return bytes.length();
    }

    boolean isFull() {
        return size() >= FULL;
    }

    /** Also gives back the room that a large FlowFile took. */
    void clear() {
        if (array().length > 16 * FULL) {
            bytes = new DataOutputSerializer(2 * FULL);
        }
        bytes.clear();
    }
}
