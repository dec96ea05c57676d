package s2s.flink;

import java.io.Serializable;
import java.util.function.Consumer;
import org.apache.flink.api.common.serialization.DeserializationSchema;

/** Turns a FlowFile into any number of elements. */
interface PacketDecoder<T> extends Serializable {
    default void open(DeserializationSchema.InitializationContext context) throws Exception { }

    void decode(NiFiDataPacket packet, Consumer<T> output) throws Exception;

    /** For a job that takes FlowFiles as they are. */
    final class Unchanged implements PacketDecoder<NiFiDataPacket> {
        private static final long serialVersionUID = 1L;

        @Override
        public void decode(NiFiDataPacket packet, Consumer<NiFiDataPacket> output) {
            output.accept(packet);
        }
    }
}
