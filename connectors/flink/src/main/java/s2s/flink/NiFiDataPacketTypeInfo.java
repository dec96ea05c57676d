package s2s.flink;

import java.lang.reflect.Type;
import java.util.Map;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInfoFactory;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;

/** Keeps {@link NiFiDataPacket} away from Kryo. Get it with {@code TypeInformation.of(NiFiDataPacket.class)}. */
final class NiFiDataPacketTypeInfo extends TypeInformation<NiFiDataPacket> {
    private static final long serialVersionUID = 1L;

    /** Public for Flink, which makes it by reflection. */
    public static final class Factory extends TypeInfoFactory<NiFiDataPacket> {
        @Override
        public TypeInformation<NiFiDataPacket> createTypeInfo(Type type, Map<String, TypeInformation<?>> parameters) {
            return new NiFiDataPacketTypeInfo();
        }
    }

    @Override
    public TypeSerializer<NiFiDataPacket> createSerializer(SerializerConfig config) {
        return NiFiDataPacketSerializer.INSTANCE;
    }

    /** Flink 1.20 calls this one. */
    public TypeSerializer<NiFiDataPacket> createSerializer(ExecutionConfig config) {
        return NiFiDataPacketSerializer.INSTANCE;
    }

    @Override
    public Class<NiFiDataPacket> getTypeClass() {
        return NiFiDataPacket.class;
    }

    @Override
    public boolean isBasicType() {
        return false;
    }

    @Override
    public boolean isTupleType() {
        return false;
    }

    @Override
    public boolean isKeyType() {
        return false;
    }

    @Override
    public int getArity() {
        return 1;
    }

    @Override
    public int getTotalFields() {
        return 1;
    }

    @Override
    public boolean canEqual(Object other) {
        return other instanceof NiFiDataPacketTypeInfo;
    }

    @Override
    public boolean equals(Object other) {
        return canEqual(other);
    }

    @Override
    public int hashCode() {
        return toString().hashCode();
    }

    @Override
    public String toString() {
        return "NiFiDataPacket";
    }
}
