package s2s.flink;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.api.common.typeutils.SimpleTypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.base.TypeSerializerSingleton;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/**
 * The count of attributes, then each name, each value and the content, each after its size. Numbers have four bytes,
 * the highest first, and text is UTF-8. Users' state holds this layout, so another needs a new snapshot class.
 */
final class NiFiDataPacketSerializer extends TypeSerializerSingleton<NiFiDataPacket> {
    static final NiFiDataPacketSerializer INSTANCE = new NiFiDataPacketSerializer();
    private static final long serialVersionUID = 1L;

    /** Savepoints hold this class's name, and Flink makes it by reflection. */
    public static final class SnapshotV1 extends SimpleTypeSerializerSnapshot<NiFiDataPacket> {
        public SnapshotV1() {
            super(() -> INSTANCE);
        }
    }

    @Override
    public void serialize(NiFiDataPacket packet, DataOutputView target) throws IOException {
        target.writeInt(packet.getAttributes().size());
        for (Map.Entry<String, String> attribute : packet.getAttributes().entrySet()) {
            writeRun(attribute.getKey().getBytes(StandardCharsets.UTF_8), target);
            writeRun(attribute.getValue().getBytes(StandardCharsets.UTF_8), target);
        }
        writeRun(packet.getContent(), target);
    }

    @Override
    public NiFiDataPacket deserialize(DataInputView source) throws IOException {
        Map<String, String> attributes = new HashMap<>();
        for (int count = source.readInt(); count > 0; count--) {
            attributes.put(new String(readRun(source), StandardCharsets.UTF_8),
                    new String(readRun(source), StandardCharsets.UTF_8));
        }
        return NiFiDataPacket.owning(readRun(source), attributes);
    }

    @Override
    public NiFiDataPacket deserialize(NiFiDataPacket reuse, DataInputView source) throws IOException {
        return deserialize(source);
    }

    @Override
    public void copy(DataInputView source, DataOutputView target) throws IOException {
        serialize(deserialize(source), target);
    }

    @Override
    public NiFiDataPacket copy(NiFiDataPacket from) {
        return from.withContent(from.getContent().clone());
    }

    @Override
    public NiFiDataPacket copy(NiFiDataPacket from, NiFiDataPacket reuse) {
        return copy(from);
    }

    @Override
    public NiFiDataPacket createInstance() {
        return new NiFiDataPacket(new byte[0], Map.of());
    }

    @Override
    public boolean isImmutableType() {
        return false;
    }

    @Override
    public int getLength() {
        return -1;
    }

    @Override
    public TypeSerializerSnapshot<NiFiDataPacket> snapshotConfiguration() {
        return new SnapshotV1();
    }

    private static void writeRun(byte[] bytes, DataOutputView target) throws IOException {
        target.writeInt(bytes.length);
        target.write(bytes);
    }

    private static byte[] readRun(DataInputView source) throws IOException {
        byte[] bytes = new byte[source.readInt()];
        source.readFully(bytes);
        return bytes;
    }
}
