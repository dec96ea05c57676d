import java.nio.charset.StandardCharsets;
import java.util.Map;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import s2s.flink.NiFiDataPacket;
import s2s.flink.NiFiOptions;
import s2s.flink.NiFiSink;

/** URL PORT COUNT FAILURE_FILE RATE: sends the numbers below COUNT, a FlowFile for each. */
public final class WriteNumbers {
    public static void main(String[] arguments) throws Exception {
        var sink = NiFiSink.builder(NiFiOptions.of(arguments[0]).with("batch.count", "500"),
                (Long number) -> new NiFiDataPacket(number.toString().getBytes(StandardCharsets.UTF_8), Map.of()))
                .setPort(arguments[1]).build();
        var env = StreamExecutionEnvironment.getExecutionEnvironment();
        env.fromSequence(0, Long.parseLong(arguments[2]) - 1).uid("numbers")
                .map(new FailOnRequest(arguments[3], arguments[4]))
                .sinkTo(sink);
        env.execute();
    }
}
