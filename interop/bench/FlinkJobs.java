import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Map;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.legacy.RichSinkFunction;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.streaming.api.functions.source.legacy.RichParallelSourceFunction;
import org.apache.nifi.remote.Transaction;
import org.apache.nifi.remote.TransferDirection;
import org.apache.nifi.remote.client.SiteToSiteClient;
import org.apache.nifi.remote.client.SiteToSiteClientConfig;
import org.apache.nifi.remote.protocol.DataPacket;
import org.apache.nifi.remote.protocol.SiteToSiteTransportProtocol;
import s2s.flink.NiFiDataPacket;
import s2s.flink.NiFiOptions;
import s2s.flink.NiFiSink;
import s2s.flink.NiFiSource;

/**
 * WAY CONTENDER URL PORT COUNT CLOCK_FILE: reads or writes COUNT FlowFiles of 1 KiB, and notes in the file when the
 * first and the last passed. The contender "s2s" is this connector. RAW and HTTP are NiFi's Java client, used as
 * Flink's old connector used it: a transaction for each record that is sent, and no wait for a checkpoint.
 */
public final class FlinkJobs {
    private static final int SIZE = 1024;

    public static void main(String[] arguments) throws Exception {
        boolean ours = arguments[1].equals("s2s");
        String port = arguments[3];
        Clock clock = new Clock(Long.parseLong(arguments[4]), arguments[5]);
        NiFiOptions nifi = NiFiOptions.of(arguments[2]);
        SiteToSiteClientConfig java = ours ? null : new SiteToSiteClient.Builder().url(arguments[2]).portName(port)
                .transportProtocol(SiteToSiteTransportProtocol.valueOf(arguments[1])).requestBatchCount(2000)
                .buildConfig();
        var env = StreamExecutionEnvironment.getExecutionEnvironment();
        if (arguments[0].equals("source")) {
            DataStream<NiFiDataPacket> packets = ours
                    ? env.fromSource(NiFiSource.builder(nifi).setPort(port).build(), WatermarkStrategy.noWatermarks(),
                            "nifi")
                    : env.addSource(new ClientSource(java));
            packets.map(clock).sinkTo(new DiscardingSink<>());
        } else {
            DataStream<NiFiDataPacket> packets = env.fromSequence(1, clock.count)
                    .map(number -> new NiFiDataPacket(new byte[SIZE], Map.of("source", "bench"))).map(clock);
            if (ours) {
                packets.sinkTo(NiFiSink.builder(nifi, (NiFiDataPacket packet) -> packet).setPort(port).build());
            } else {
                packets.addSink(new ClientSink(java));
            }
        }
        env.execute();
    }

    private static final class Clock implements MapFunction<NiFiDataPacket, NiFiDataPacket> {
        private static final long serialVersionUID = 1L;

        final long count;
        private final String file;
        private long seen;
        private long first;

        Clock(long count, String file) {
            this.count = count;
            this.file = file;
        }

        @Override
        public NiFiDataPacket map(NiFiDataPacket packet) throws IOException {
            if (++seen == 1) {
                first = System.currentTimeMillis();
            }
            if (seen == count) {
                Files.writeString(Path.of(file), first + " " + System.currentTimeMillis());
            }
            return packet;
        }
    }

    private static final class ClientSource extends RichParallelSourceFunction<NiFiDataPacket> {
        private static final long serialVersionUID = 1L;

        private final SiteToSiteClientConfig config;
        private volatile boolean cancelled;

        ClientSource(SiteToSiteClientConfig config) {
            this.config = config;
        }

        @Override
        public void run(SourceContext<NiFiDataPacket> output) throws IOException {
            try (SiteToSiteClient client = new SiteToSiteClient.Builder().fromConfig(config).build()) {
                while (!cancelled) {
                    Transaction transaction = client.createTransaction(TransferDirection.RECEIVE);
                    var packets = new ArrayList<NiFiDataPacket>();
                    for (DataPacket packet = transaction.receive(); packet != null; packet = transaction.receive()) {
                        byte[] content = packet.getData().readNBytes((int) packet.getSize());
                        packets.add(new NiFiDataPacket(content, packet.getAttributes()));
                    }
                    transaction.confirm();
                    packets.forEach(output::collect);
                    transaction.complete();
                }
            }
        }

        @Override
        public void cancel() {
            cancelled = true;
        }
    }

    private static final class ClientSink extends RichSinkFunction<NiFiDataPacket> {
        private static final long serialVersionUID = 1L;

        private final SiteToSiteClientConfig config;
        private transient SiteToSiteClient client;

        ClientSink(SiteToSiteClientConfig config) {
            this.config = config;
        }

        @Override
        public void open(OpenContext context) {
            client = new SiteToSiteClient.Builder().fromConfig(config).build();
        }

        @Override
        public void invoke(NiFiDataPacket packet, Context context) throws IOException {
            Transaction transaction = client.createTransaction(TransferDirection.SEND);
            transaction.send(packet.getContent(), packet.getAttributes());
            transaction.confirm();
            transaction.complete();
        }

        @Override
        public void close() throws IOException {
            client.close();
        }
    }
}
