import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Scanner;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.nifi.remote.Transaction;
import org.apache.nifi.remote.TransferDirection;
import org.apache.nifi.remote.client.SiteToSiteClient;
import org.apache.nifi.remote.protocol.DataPacket;
import org.apache.nifi.remote.util.StandardDataPacket;

/** The side of NiFi's own client in the benchmarks. It obeys the commands that clients.py describes. */
public final class JavaClient {
    private static final Map<String, String> ATTRIBUTES = Map.of("source", "bench");

    /** What all threads of one command are to move. */
    private record Work(SiteToSiteClient client, int size, long count, long deadline, AtomicLong flowFiles,
            AtomicLong bytes) {
        boolean isOver() {
            return flowFiles.get() >= count || System.nanoTime() - deadline >= 0;
        }
    }

    private final ExecutorService pool = Executors.newCachedThreadPool();
    private final Map<String, SiteToSiteClient> clientsByPort = new HashMap<>();
    private byte[] sample;
    private int threads;
    private int perTransaction;
    private SiteToSiteClient.Builder settings;

    public static void main(String[] arguments) {
        Commands.serve(new JavaClient()::obey);
    }

    private String obey(String command, Scanner words) throws Exception {
        if (command.equals("open")) {
            open(words);
            return "0 0";
        }
        SiteToSiteClient client = clientsByPort.computeIfAbsent(words.next(), name -> settings.portName(name).build());
        Work work = new Work(client, words.nextInt(), words.nextLong(),
                System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(words.nextLong()), new AtomicLong(),
                new AtomicLong());
        Callable<Work> task = switch (command) {
            case "push" -> () -> push(work);
            case "pull" -> () -> pull(work);
            default -> throw new IllegalArgumentException("there is no command " + command);
        };
        for (Future<Work> done : pool.invokeAll(Collections.nCopies(threads, task))) {
            done.get();
        }
        return work.flowFiles() + " " + work.bytes();
    }

    private void open(Scanner words) throws IOException {
        for (SiteToSiteClient client : clientsByPort.values()) {
            client.close();
        }
        clientsByPort.clear();
        sample = Files.readAllBytes(Path.of(words.next()));
        threads = words.nextInt();
        Map<String, String> options = Commands.options(words);
        perTransaction = Integer.parseInt(options.get("batch.count"));
        settings = Commands.clientSettings(options);
    }

    private Work push(Work work) throws IOException {
        byte[] content = Arrays.copyOf(sample, Math.min(work.size(), sample.length));
        do {
            long count = Math.clamp(work.count() - work.flowFiles().get(), 1, perTransaction);
            work.flowFiles().addAndGet(count);
            Transaction transaction = Commands.begin(work.client(), TransferDirection.SEND);
            for (int sent = 0; sent < count; sent++) {
                if (work.size() <= sample.length) {
                    transaction.send(content, ATTRIBUTES);
                } else {
                    transaction.send(new StandardDataPacket(ATTRIBUTES, repeatedSample(work.size()), work.size()));
                }
            }
            transaction.confirm();
            transaction.complete();
            work.bytes().addAndGet(count * work.size());
        } while (!work.isOver());
        return work;
    }

    private InputStream repeatedSample(int size) {
        List<InputStream> parts = new ArrayList<>();
        for (int left = size; left > 0; left -= sample.length) {
            parts.add(new ByteArrayInputStream(sample, 0, left));
        }
        return new SequenceInputStream(Collections.enumeration(parts));
    }

    private static Work pull(Work work) throws IOException {
        byte[] buffer = new byte[1 << 16];
        do {
            long flowFiles = 0;
            long bytes = 0;
            Transaction transaction = Commands.begin(work.client(), TransferDirection.RECEIVE);
            for (DataPacket packet = transaction.receive(); packet != null; packet = transaction.receive()) {
                flowFiles++;
                InputStream content = packet.getData();
                for (int read = content.read(buffer); read > 0; read = content.read(buffer)) {
                    bytes += read;
                }
            }
            transaction.confirm();
            transaction.complete();
            work.flowFiles().addAndGet(flowFiles);
            work.bytes().addAndGet(bytes);
        } while (!work.isOver());
        return work;
    }
}
