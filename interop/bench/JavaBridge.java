import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Scanner;
import java.util.UUID;
import java.util.concurrent.Future;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.nifi.remote.Transaction;
import org.apache.nifi.remote.TransferDirection;
import org.apache.nifi.remote.client.SiteToSiteClient;
import org.apache.nifi.remote.protocol.DataPacket;

/**
 * A bridge on NiFi's and Kafka's Java clients, at least once, with the attributes and headers that s2s-bridge carries.
 *
 * <pre>
 * open BROKERS NAME=VALUE...
 * to-nifi TOPIC PORT PARTITIONS RECORDS_IN_A_FLOWFILE     a thread for each partition
 * to-kafka PORT TOPIC THREADS RECORDS_IN_A_FLOWFILE
 * stop                                                    ends all routes
 * </pre>
 */
public final class JavaBridge {
    /** NiFi looks at an idle port no more often. */
    private static final int EMPTY_PORT_PAUSE_MILLIS = 10;
    private static final int MEBIBYTE = 1 << 20;

    private interface Loop {
        void run() throws Exception;
    }

    private final List<Thread> threads = new ArrayList<>();
    private final List<AutoCloseable> clients = new ArrayList<>();
    private volatile boolean running;
    private String brokers;
    private Map<String, String> options;

    public static void main(String[] arguments) {
        Commands.serve(new JavaBridge()::obey);
    }

    private String obey(String command, Scanner words) throws Exception {
        switch (command) {
            case "open" -> {
                brokers = words.next();
                options = Commands.options(words);
            }
            case "to-nifi" -> startToNiFi(words.next(), words.next(), words.nextInt(), words.nextInt());
            case "to-kafka" -> startToKafka(words.next(), words.next(), words.nextInt(), words.nextInt() > 1);
            case "stop" -> stop();
            default -> throw new IllegalArgumentException("there is no command " + command);
        }
        return "0 0";
    }

    private void start(Loop loop) {
        running = true;
        threads.add(Thread.ofPlatform().start(() -> {
            try {
                loop.run();
            } catch (Exception error) {
                Commands.fail(error);
            }
        }));
    }

    private void stop() throws Exception {
        running = false;
        for (Thread thread : threads) {
            thread.join();
        }
        for (AutoCloseable client : clients) {
            client.close();
        }
        threads.clear();
        clients.clear();
    }

    private SiteToSiteClient connect(String port) {
        SiteToSiteClient client = Commands.clientSettings(options).portName(port).build();
        clients.add(client);
        return client;
    }

    private void startToNiFi(String topic, String port, int partitions, int packing) {
        SiteToSiteClient nifi = connect(port);
        Map<String, Object> settings = Map.of(
                "bootstrap.servers", brokers,
                "group.id", UUID.randomUUID().toString(),
                "enable.auto.commit", false,
                "auto.offset.reset", "earliest",
                "isolation.level", "read_committed",
                "max.poll.records", Integer.parseInt(options.get("batch.count")) * packing,
                "max.partition.fetch.bytes", 8 * MEBIBYTE,
                "receive.buffer.bytes", -1);
        for (int number = 0; number < partitions; number++) {
            // Assigned by hand, which spares it the wait for a group.
            List<TopicPartition> partition = List.of(new TopicPartition(topic, number));
            start(() -> {
                try (Consumer<byte[], byte[]> consumer =
                        new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
                    consumer.assign(partition);
                    while (running) {
                        var records = consumer.poll(Duration.ofMillis(100)).records(partition.getFirst());
                        if (!records.isEmpty()) {
                            push(nifi, records, packing);
                            consumer.commitAsync();
                        }
                    }
                }
            });
        }
    }

    private static void push(SiteToSiteClient nifi, List<ConsumerRecord<byte[], byte[]>> records, int packing)
            throws IOException {
        Transaction transaction = Commands.begin(nifi, TransferDirection.SEND);
        for (int first = 0; first < records.size(); first += packing) {
            var group = records.subList(first, Math.min(first + packing, records.size()));
            transaction.send(packing == 1 ? group.getFirst().value() : lines(group), attributesOf(group.getFirst()));
        }
        transaction.confirm();
        transaction.complete();
    }

    private static byte[] lines(List<ConsumerRecord<byte[], byte[]>> records) {
        ByteArrayOutputStream content =
                new ByteArrayOutputStream(records.size() * (records.getFirst().value().length + 1));
        for (var record : records) {
            content.writeBytes(record.value());
            content.write('\n');
        }
        return content.toByteArray();
    }

    private static Map<String, String> attributesOf(ConsumerRecord<byte[], byte[]> record) {
        Map<String, String> attributes = new HashMap<>();
        for (Header header : record.headers()) {
            attributes.put(header.key(), new String(header.value(), UTF_8));
        }
        attributes.put("kafka.topic", record.topic());
        attributes.put("kafka.partition", Integer.toString(record.partition()));
        attributes.put("kafka.offset", Long.toString(record.offset()));
        attributes.put("kafka.timestamp", Long.toString(record.timestamp()));
        return attributes;
    }

    private void startToKafka(String port, String topic, int count, boolean splits) {
        SiteToSiteClient nifi = connect(port);
        Map<String, Object> settings = Map.of(
                "bootstrap.servers", brokers,
                "enable.idempotence", true,
                "acks", "all",
                "batch.size", MEBIBYTE / 2,
                "buffer.memory", 48 * MEBIBYTE,
                "send.buffer.bytes", -1);
        Producer<byte[], byte[]> producer =
                new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
        clients.add(producer);
        for (int number = 0; number < count; number++) {
            start(() -> {
                while (running) {
                    if (!pull(nifi, producer, topic, splits)) {
                        Thread.sleep(EMPTY_PORT_PAUSE_MILLIS);
                    }
                }
            });
        }
    }

    /** Gives whether the port had data. */
    private static boolean pull(SiteToSiteClient nifi, Producer<byte[], byte[]> producer, String topic, boolean splits)
            throws Exception {
        List<Future<RecordMetadata>> sent = new ArrayList<>();
        Transaction transaction = Commands.begin(nifi, TransferDirection.RECEIVE);
        for (DataPacket packet = transaction.receive(); packet != null; packet = transaction.receive()) {
            byte[] content = new byte[Math.toIntExact(packet.getSize())];
            packet.getData().readNBytes(content, 0, content.length);
            List<Header> headers = headersOf(packet);
            if (!splits) {
                sent.add(producer.send(new ProducerRecord<>(topic, null, (byte[]) null, content, headers)));
                continue;
            }
            int row = 0;
            for (int start = 0; start < content.length;) {
                int end = endOfLine(content, start);
                var record = new ProducerRecord<>(
                        topic, null, (byte[]) null, Arrays.copyOfRange(content, start, end), headers);
                record.headers().add("s2s.row", Integer.toString(++row).getBytes(UTF_8));
                sent.add(producer.send(record));
                start = end + 1;
            }
        }
        transaction.confirm();
        if (!sent.isEmpty()) {
            producer.flush();
        }
        for (Future<RecordMetadata> each : sent) {
            each.get();
        }
        transaction.complete();
        return !sent.isEmpty();
    }

    private static int endOfLine(byte[] content, int start) {
        int end = start;
        while (end < content.length && content[end] != '\n') {
            end++;
        }
        return end;
    }

    private static List<Header> headersOf(DataPacket packet) {
        List<Header> headers = new ArrayList<>();
        packet.getAttributes().forEach((name, value) -> {
            if (!name.startsWith("kafka.") && !name.equals("record.count")) {
                headers.add(new RecordHeader(name, value.getBytes(UTF_8)));
            }
        });
        return headers;
    }
}
