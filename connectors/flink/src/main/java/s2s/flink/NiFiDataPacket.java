package s2s.flink;

import java.io.Serializable;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.api.common.typeinfo.TypeInfo;

/** A FlowFile: content and attributes. Flink finds its serializer by itself. */
@TypeInfo(NiFiDataPacketTypeInfo.Factory.class)
public final class NiFiDataPacket implements Serializable {
    private static final long serialVersionUID = 1L;

    private final byte[] content;
    @SuppressWarnings("serial") // It is always a HashMap.
    private final Map<String, String> attributes;

    /** Copies the attributes, and keeps the array of content. */
    public NiFiDataPacket(byte[] content, Map<String, String> attributes) {
        this(new HashMap<>(attributes), Objects.requireNonNull(content, "The content is null. Give an empty array."));
        this.attributes.forEach((name, value) -> {
            if (name == null || value == null) {
                throw new NullPointerException("NiFi has no null attributes. Leave out " + name + ".");
            }
        });
    }

    private NiFiDataPacket(Map<String, String> owned, byte[] content) {
        this.content = content;
        this.attributes = owned;
    }

    static NiFiDataPacket owning(byte[] content, Map<String, String> attributes) {
        return new NiFiDataPacket(attributes, content);
    }

    NiFiDataPacket withContent(byte[] other) {
        return new NiFiDataPacket(attributes, other);
    }

    public byte[] getContent() {
        return content;
    }

    /** The map cannot be changed. */
    public Map<String, String> getAttributes() {
        return Collections.unmodifiableMap(attributes);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof NiFiDataPacket
                && Arrays.equals(content, ((NiFiDataPacket) other).content)
                && attributes.equals(((NiFiDataPacket) other).attributes);
    }

    @Override
    public int hashCode() {
        return 31 * Arrays.hashCode(content) + attributes.hashCode();
    }

    /** Shows no content and no attribute but the uuid, as it ends up in logs. */
    @Override
    public String toString() {
        String uuid = attributes.getOrDefault("uuid", "with no uuid").replaceAll("\\p{Cntrl}", "?");
        return "FlowFile " + uuid + " (" + content.length + " bytes)";
    }
}
