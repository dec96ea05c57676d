import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Map;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import s2s.flink.NiFiDataPacket;
import s2s.flink.NiFiOptions;
import s2s.flink.NiFiSink;
import s2s.flink.NiFiSource;

/** URL BUSY_PORT SILENT_PORT TARGET_PORT: counts FlowFiles by the second of their attribute "at". */
public final class CountByEventTime {
    public static void main(String[] arguments) throws Exception {
        var nifi = NiFiOptions.of(arguments[0]);
        var busy = NiFiSource.builder(nifi).setPort(arguments[1]).setTimestampAttribute("at").build();
        var silent = NiFiSource.builder(nifi).setPort(arguments[2]).setIdleTimeout(Duration.ofSeconds(1)).build();
        var env = StreamExecutionEnvironment.getExecutionEnvironment();
        env.fromSource(busy, WatermarkStrategy.forMonotonousTimestamps(), "busy")
                .union(env.fromSource(silent, WatermarkStrategy.forMonotonousTimestamps(), "silent"))
                .map(packet -> 1)
                .windowAll(TumblingEventTimeWindows.of(Duration.ofSeconds(1)))
                .reduce(Integer::sum)
                .sinkTo(NiFiSink.builder(nifi, (Integer count) ->
                        new NiFiDataPacket(count.toString().getBytes(StandardCharsets.UTF_8), Map.of()))
                        .setPort(arguments[3]).build());
        env.execute();
    }
}
