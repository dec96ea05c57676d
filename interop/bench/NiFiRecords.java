import java.io.BufferedInputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.csv.CSVFormat;
import org.apache.nifi.NullSuppression;
import org.apache.nifi.csv.CSVRecordReader;
import org.apache.nifi.csv.FastCSVRecordReader;
import org.apache.nifi.csv.JacksonCSVRecordReader;
import org.apache.nifi.json.JsonParserFactory;
import org.apache.nifi.json.JsonTreeRowRecordReader;
import org.apache.nifi.json.OutputGrouping;
import org.apache.nifi.json.WriteJsonResult;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.schema.access.NopSchemaAccessWriter;
import org.apache.nifi.serialization.RecordReader;
import org.apache.nifi.serialization.SimpleRecordSchema;
import org.apache.nifi.serialization.record.MapRecord;
import org.apache.nifi.serialization.record.Record;
import org.apache.nifi.serialization.record.RecordField;
import org.apache.nifi.serialization.record.RecordFieldType;
import org.apache.nifi.serialization.record.RecordSchema;
import org.apache.nifi.util.MockComponentLog;

/** NiFi's side of the benchmark of record steps: {@code NiFiRecords commons|jackson|fastcsv|map FILE}. */
public final class NiFiRecords {
    private static final ComponentLog LOG = new MockComponentLog("bench", "bench");
    private static final RecordSchema ROW = texts("id", "name", "title", "agency", "city", "salary", "hired", "note");
    private static final RecordSchema EVENT = schema(
            nested("ACNT", texts("BILL_ID", "KIND")),
            nested("EVT", texts("ETS", "NAME", "CHANNEL")),
            nested("LOC", texts("UTC_OFF", "CITY")));
    private static final RecordSchema ACCOUNT = texts("billingId");
    private static final RecordSchema DATA = schema(
            nested("customerAccount", ACCOUNT), new RecordField("utcOffset", RecordFieldType.INT.getDataType()));
    private static final RecordSchema MAPPED = schema(
            text("billingId"), nested("data", DATA), text("timestamp"), text("eventSource"),
            nested("unknownData", schema(
                    nested("ACNT", texts("KIND")), nested("EVT", texts("NAME", "CHANNEL")),
                    nested("LOC", texts("CITY")))));

    private NiFiRecords() {
    }

    /** Prints the records, their bytes and the seconds, of a pass after one that warms the JVM. */
    public static void main(String[] arguments) throws Exception {
        convert(arguments[0], Path.of(arguments[1]));
        long start = System.nanoTime();
        String made = convert(arguments[0], Path.of(arguments[1]));
        System.out.println(made + " " + (System.nanoTime() - start) / 1e9);
    }

    private static String convert(String work, Path file) throws Exception {
        boolean maps = "map".equals(work);
        Counter out = new Counter();
        long count = 0;
        try (InputStream in = new BufferedInputStream(Files.newInputStream(file), 1 << 16);
                RecordReader reader = reader(work, in);
                WriteJsonResult writer = new WriteJsonResult(LOG, maps ? MAPPED : ROW, new NopSchemaAccessWriter(),
                        out, false, NullSuppression.NEVER_SUPPRESS, OutputGrouping.OUTPUT_ONELINE, null, null, null)) {
            writer.beginRecordSet();
            for (Record record = reader.nextRecord(); record != null; record = reader.nextRecord()) {
                writer.write(maps ? mapped(record) : record);
                count++;
            }
            writer.finishRecordSet();
        }
        return count + " " + out.bytes;
    }

    private static RecordReader reader(String work, InputStream in) throws Exception {
        CSVFormat format = CSVFormat.RFC4180;
        return switch (work) {
            case "commons" -> new CSVRecordReader(in, LOG, ROW, format, true, false, null, null, null, "UTF-8");
            case "jackson" -> new JacksonCSVRecordReader(in, LOG, ROW, format, true, false, null, null, null, "UTF-8");
            case "fastcsv" ->
                new FastCSVRecordReader(in, LOG, ROW, format, true, false, null, null, null, "UTF-8", true);
            default -> new JsonTreeRowRecordReader(
                    in, LOG, EVENT, null, null, null, null, null, null, null, new JsonParserFactory());
        };
    }

    /** In plain Java, which is faster than the RecordPath or Jolt that a flow would take. */
    private static Record mapped(Record event) {
        Object id = field(event, "ACNT", "BILL_ID");
        Record data = new MapRecord(DATA, Map.of(
                "customerAccount", new MapRecord(ACCOUNT, Map.of("billingId", id)),
                "utcOffset", Integer.valueOf((String) field(event, "LOC", "UTC_OFF"))));
        Map<String, Object> fields = new HashMap<>();
        fields.put("billingId", id);
        fields.put("data", data);
        fields.put("timestamp", field(event, "EVT", "ETS"));
        fields.put("eventSource", "set-top");
        fields.put("unknownData", event);
        return new MapRecord(MAPPED, fields);
    }

    private static Object field(Record event, String group, String name) {
        return ((Record) event.getValue(group)).getValue(name);
    }

    private static RecordField text(String name) {
        return new RecordField(name, RecordFieldType.STRING.getDataType());
    }

    private static RecordField nested(String name, RecordSchema schema) {
        return new RecordField(name, RecordFieldType.RECORD.getRecordDataType(schema));
    }

    private static RecordSchema schema(RecordField... fields) {
        return new SimpleRecordSchema(List.of(fields));
    }

    private static RecordSchema texts(String... names) {
        List<RecordField> fields = new ArrayList<>();
        for (String name : names) {
            fields.add(text(name));
        }
        return new SimpleRecordSchema(fields);
    }

    private static final class Counter extends OutputStream {
        private long bytes;

        @Override
        public void write(int octet) {
            bytes++;
        }

        @Override
        public void write(byte[] buffer, int offset, int length) {
            bytes += length;
        }
    }
}
