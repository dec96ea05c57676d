package s2s.flink;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.DataType;

/** A table's metadata columns: {@code attributes} for all of them, and {@code attributes.NAME} for one. */
final class AttributeColumns implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final String ALL = "attributes";
    private static final String ONE = ALL + ".";

    private final ArrayList<String> keys;

    /** The keys are those that Flink chose from {@link #offeredTo}. */
    AttributeColumns(List<String> keys) {
        this.keys = new ArrayList<>(keys);
    }

    /** Flink refuses a key that is not listed, so the names come from the table itself. */
    static Map<String, DataType> offeredTo(ResolvedSchema schema) {
        Map<String, DataType> offered = new LinkedHashMap<>();
        offered.put(ALL, DataTypes.MAP(DataTypes.STRING(), DataTypes.STRING()));
        for (Column column : schema.getColumns()) {
            if (column instanceof Column.MetadataColumn) {
                String key = ((Column.MetadataColumn) column).getMetadataKey().orElse(column.getName());
                if (key.startsWith(ONE)) {
                    offered.put(key, DataTypes.STRING());
                }
            }
        }
        return offered;
    }

    boolean isEmpty() {
        return keys.isEmpty();
    }

    RowData toRow(Map<String, String> attributes) {
        GenericRowData row = new GenericRowData(keys.size());
        for (int at = 0; at < keys.size(); at++) {
            if (keys.get(at).equals(ALL)) {
                Map<StringData, StringData> all = new HashMap<>();
                attributes.forEach((name, value) -> all.put(StringData.fromString(name), StringData.fromString(value)));
                row.setField(at, new GenericMapData(all));
            } else {
                row.setField(at, StringData.fromString(attributes.get(keys.get(at).substring(ONE.length()))));
            }
        }
        return row;
    }

    /** The columns begin at {@code first}. A null sets nothing, and a column for one attribute wins over the map. */
    Map<String, String> fromRow(RowData row, int first) {
        Map<String, String> attributes = new HashMap<>();
        for (int at = 0; at < keys.size(); at++) {
            if (row.isNullAt(first + at)) {
                continue;
            }
            if (keys.get(at).equals(ALL)) {
                addMissing(row.getMap(first + at), attributes);
            } else {
                attributes.put(keys.get(at).substring(ONE.length()), row.getString(first + at).toString());
            }
        }
        return attributes;
    }

    private static void addMissing(MapData map, Map<String, String> attributes) {
        ArrayData names = map.keyArray();
        ArrayData values = map.valueArray();
        for (int at = 0; at < map.size(); at++) {
            if (!names.isNullAt(at) && !values.isNullAt(at)) {
                attributes.putIfAbsent(names.getString(at).toString(), values.getString(at).toString());
            }
        }
    }
}
