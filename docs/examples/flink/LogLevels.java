import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.windowing.assigners.TumblingProcessingTimeWindows;
import s2s.flink.NiFiDataPacket;
import s2s.flink.NiFiOptions;
import s2s.flink.NiFiSink;
import s2s.flink.NiFiSource;

/**
 * Dynamic log collection: counts the edge's logs by level, and tells the edge which levels are worth sending.
 * Its arguments are NiFi's URL, the output port with the logs, and the input port for the levels.
 */
public final class LogLevels {
    private static final int MANY = 10;

    public static void main(String[] arguments) throws Exception {
        NiFiOptions nifi = NiFiOptions.of(arguments[0]);
        StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
        env.enableCheckpointing(1000);
        env.fromSource(NiFiSource.builder(nifi).setPort(arguments[1]).build(), WatermarkStrategy.noWatermarks(), "logs")
                .map(log -> log.getAttributes().getOrDefault("log.level", "INFO"))
                .windowAll(TumblingProcessingTimeWindows.of(Duration.ofSeconds(2)))
                .aggregate(new ChooseLevels(), Types.MAP(Types.STRING, Types.INT), Types.STRING)
                .sinkTo(NiFiSink.builder(nifi, LogLevels::toFlowFile).setPort(arguments[2]).build());
        env.execute("Log levels");
    }

    private static NiFiDataPacket toFlowFile(String levels) {
        return new NiFiDataPacket(levels.getBytes(StandardCharsets.UTF_8), Map.of("filename", "log-levels"));
    }

    /** The more trouble there is, the more detail is worth its bandwidth. */
    private static final class ChooseLevels implements AggregateFunction<String, Map<String, Integer>, String> {
        private static final long serialVersionUID = 1L;

        @Override
        public Map<String, Integer> createAccumulator() {
            return new HashMap<>();
        }

        @Override
        public Map<String, Integer> add(String level, Map<String, Integer> counts) {
            counts.merge(level, 1, Integer::sum);
            return counts;
        }

        @Override
        public Map<String, Integer> merge(Map<String, Integer> counts, Map<String, Integer> more) {
            more.forEach((level, count) -> counts.merge(level, count, Integer::sum));
            return counts;
        }

        @Override
        public String getResult(Map<String, Integer> counts) {
            if (counts.getOrDefault("ERROR", 0) >= MANY) {
                return "ERROR,WARN,INFO,DEBUG";
            }
            return counts.getOrDefault("WARN", 0) >= MANY ? "ERROR,WARN,INFO" : "ERROR,WARN";
        }
    }
}
