package s2s.flink;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.util.Collector;

/** Gives a FlowFile's content, or each of its lines, to a table's format, and adds the metadata columns. */
final class RowDecoder implements PacketDecoder<RowData> {
    private static final long serialVersionUID = 1L;
    private static final byte[] BYTE_ORDER_MARK = {(byte) 0xEF, (byte) 0xBB, (byte) 0xBF};

    private final DeserializationSchema<RowData> format;
    private final Framing framing;
    private final AttributeColumns columns;

    /** Keeps what fails further down the chain apart from what the format cannot read, which it may be told to skip. */
    private static final class Rows implements Collector<RowData> {
        final List<RowData> gathered = new ArrayList<>();

        @Override
        public void collect(RowData row) {
            gathered.add(row);
        }

        @Override
        public void close() { }
    }

    RowDecoder(DeserializationSchema<RowData> format, Framing framing, AttributeColumns columns) {
        this.format = format;
        this.framing = framing;
        this.columns = columns;
    }

    @Override
    public void open(DeserializationSchema.InitializationContext context) throws Exception {
        format.open(context);
    }

    @Override
    public void decode(NiFiDataPacket packet, Consumer<RowData> output) throws IOException {
        RowData metadata = columns.isEmpty() ? null : columns.toRow(packet.getAttributes());
        Consumer<RowData> withMetadata =
                metadata == null ? output : row -> output.accept(new JoinedRowData(row.getRowKind(), row, metadata));
        byte[] content = packet.getContent();
        if (framing == Framing.NONE) {
            parse(content, packet, 0).forEach(withMetadata);
            return;
        }
        boolean marked = content.length >= 3 && Arrays.equals(content, 0, 3, BYTE_ORDER_MARK, 0, 3);
        for (int start = marked ? 3 : 0, line = 1; start < content.length; line++) {
            int end = start;
            while (end < content.length && content[end] != '\n') {
                end++;
            }
            int textEnd = end > start && content[end - 1] == '\r' ? end - 1 : end;
            if (textEnd > start) {
                parse(Arrays.copyOfRange(content, start, textEnd), packet, line).forEach(withMetadata);
            }
            start = end + 1;
        }
    }

    private List<RowData> parse(byte[] bytes, NiFiDataPacket packet, int line) throws IOException {
        Rows rows = new Rows();
        try {
            format.deserialize(bytes, rows);
        } catch (IOException | RuntimeException error) {
            throw new IOException("The table's format cannot read " + (line > 0 ? "line " + line + " of " : "") + packet
                    + ". NiFi keeps it. Remove it there, or set the format's option ignore-parse-errors.", error);
        }
        return rows.gathered;
    }
}
