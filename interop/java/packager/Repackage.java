import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Map;
import org.apache.nifi.util.FlowFilePackagerV3;
import org.apache.nifi.util.FlowFileUnpackagerV3;

/** Unpacks standard input and packs it to standard output with NiFi's own code, and marks each FlowFile. */
public final class Repackage {
    private Repackage() {
    }

    public static void main(String[] arguments) throws IOException {
        FlowFileUnpackagerV3 unpackager = new FlowFileUnpackagerV3();
        while (unpackager.hasMoreData()) {
            ByteArrayOutputStream content = new ByteArrayOutputStream();
            Map<String, String> attributes = unpackager.unpackageFlowFile(System.in, content);
            attributes.put("unpacked.size", Integer.toString(content.size()));
            ByteArrayInputStream bytes = new ByteArrayInputStream(content.toByteArray());
            new FlowFilePackagerV3().packageFlowFile(bytes, System.out, attributes, content.size());
        }
        System.out.flush();
    }
}
