package s2s.flink;

import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.format.DecodingFormat;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.SourceProvider;
import org.apache.flink.table.connector.source.abilities.SupportsReadingMetadata;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.types.DataType;

/** An output port as a table. */
final class NiFiTableSource implements ScanTableSource, SupportsReadingMetadata {
    private final SourceSettings settings;
    private final DecodingFormat<DeserializationSchema<RowData>> format;
    private final Framing framing;
    private final DynamicTableFactory.Context table;
    private final Integer parallelism;
    private List<String> metadataKeys = List.of();
    private DataType producedType;

    NiFiTableSource(SourceSettings settings, DecodingFormat<DeserializationSchema<RowData>> format, Framing framing,
            DynamicTableFactory.Context table, Integer parallelism) {
        this.settings = settings;
        this.format = format;
        this.framing = framing;
        this.table = table;
        this.parallelism = parallelism;
        this.producedType = table.getPhysicalRowDataType();
    }

    @Override
    public ChangelogMode getChangelogMode() {
        return format.getChangelogMode();
    }

    @Override
    public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
        RowDecoder decoder = new RowDecoder(format.createRuntimeDecoder(context, table.getPhysicalRowDataType()),
                framing, new AttributeColumns(metadataKeys));
        return SourceProvider.of(
                new NiFiSource<>(settings, decoder, context.<RowData>createTypeInformation(producedType)), parallelism);
    }

    @Override
    public Map<String, DataType> listReadableMetadata() {
        return AttributeColumns.offeredTo(table.getCatalogTable().getResolvedSchema());
    }

    @Override
    public void applyReadableMetadata(List<String> keys, DataType type) {
        metadataKeys = keys;
        producedType = type;
    }

    /** With two projections of one table, Flink could make two sources, and each would get a part of the port. */
    @Override
    public boolean supportsMetadataProjection() {
        return false;
    }

    @Override
    public DynamicTableSource copy() {
        NiFiTableSource copy = new NiFiTableSource(settings, format, framing, table, parallelism);
        copy.applyReadableMetadata(metadataKeys, producedType);
        return copy;
    }

    @Override
    public String asSummaryString() {
        return "NiFi port " + settings.port;
    }
}
