import java.nio.charset.StandardCharsets;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.SimpleStringEncoder;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.connector.file.sink.FileSink;
import org.apache.flink.core.fs.Path;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.filesystem.rollingpolicies.OnCheckpointRollingPolicy;
import s2s.flink.NiFiOptions;
import s2s.flink.NiFiSource;

/** URL PORT DELIVERY FOLDER FAILURE_FILE RATE: writes each FlowFile's number to files, in transactions. */
public final class ReadToFiles {
    public static void main(String[] arguments) throws Exception {
        var source = NiFiSource.builder(NiFiOptions.of(arguments[0]).with("batch.count", "500"))
                .setPort(arguments[1]).setDelivery(DeliveryGuarantee.valueOf(arguments[2])).build();
        var files = FileSink.forRowFormat(new Path(arguments[3]), new SimpleStringEncoder<Long>())
                .withRollingPolicy(OnCheckpointRollingPolicy.build()).build();
        var env = StreamExecutionEnvironment.getExecutionEnvironment();
        env.fromSource(source, WatermarkStrategy.noWatermarks(), "nifi").uid("nifi")
                .map(packet -> Long.valueOf(new String(packet.getContent(), StandardCharsets.UTF_8)))
                .map(new FailOnRequest(arguments[4], arguments[5]))
                .rebalance().sinkTo(files).uid("files");
        env.execute();
    }
}
