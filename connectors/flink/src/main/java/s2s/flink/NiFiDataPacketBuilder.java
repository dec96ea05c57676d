package s2s.flink;

import java.io.Serializable;
import org.apache.flink.api.common.serialization.SerializationSchema;

/** Makes a FlowFile of each element that reaches a {@link NiFiSink}. */
@FunctionalInterface
public interface NiFiDataPacketBuilder<T> extends Serializable {
    /** Runs once on the task manager, before any element. */
    default void open(SerializationSchema.InitializationContext context) throws Exception { }

    NiFiDataPacket createNiFiDataPacket(T element) throws Exception;
}
