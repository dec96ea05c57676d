import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Scanner;
import java.util.concurrent.TimeUnit;
import org.apache.nifi.remote.Transaction;
import org.apache.nifi.remote.TransferDirection;
import org.apache.nifi.remote.client.SiteToSiteClient;
import org.apache.nifi.remote.protocol.DataPacket;
import org.apache.nifi.remote.protocol.SiteToSiteTransportProtocol;

/** The side of NiFi's own client in the benchmarks. It obeys the commands that clients.py describes. */
public final class JavaClient {
    private record Moved(long flowFiles, long bytes) { }

    private final Scanner commands = new Scanner(System.in);
    private final Map<String, SiteToSiteClient> clientsByPort = new HashMap<>();
    private SiteToSiteClient.Builder settings;
    private int perTransaction;

    public static void main(String[] arguments) {
        try {
            new JavaClient().serve();
        } catch (IOException | RuntimeException error) {
            error.printStackTrace();
            // The client's own threads would keep the JVM alive.
            System.exit(1);
        }
    }

    private void serve() throws IOException {
        while (commands.hasNext()) {
            String command = commands.next();
            Moved moved = switch (command) {
                case "open" -> open();
                case "push" -> push(client(commands.next()), commands.nextInt(), nextDeadline());
                case "pull" -> pull(client(commands.next()), commands.nextLong(), nextDeadline());
                default -> throw new IllegalArgumentException("there is no command " + command);
            };
            System.out.println(moved.flowFiles() + " " + moved.bytes());
        }
        closeClients();
    }

    private Moved open() throws IOException {
        closeClients();
        settings = new SiteToSiteClient.Builder().url(commands.next());
        settings.transportProtocol(SiteToSiteTransportProtocol.valueOf(commands.next().toUpperCase(Locale.ROOT)));
        perTransaction = commands.nextInt();
        // The size and the time are the library's defaults.
        settings.requestBatchCount(perTransaction);
        settings.requestBatchSize(8 << 20).requestBatchDuration(500, TimeUnit.MILLISECONDS);
        return new Moved(0, 0);
    }

    private Moved push(SiteToSiteClient client, int size, long deadline) throws IOException {
        byte[] content = new byte[size];
        new Random(1).nextBytes(content);
        Map<String, String> attributes = Map.of("source", "bench");
        long flowFiles = 0;
        do {
            Transaction transaction = begin(client, TransferDirection.SEND);
            for (int sent = 0; sent < perTransaction; sent++) {
                transaction.send(content, attributes);
            }
            transaction.confirm();
            transaction.complete();
            flowFiles += perTransaction;
        } while (System.nanoTime() - deadline < 0);
        return new Moved(flowFiles, flowFiles * size);
    }

    private Moved pull(SiteToSiteClient client, long queued, long deadline) throws IOException {
        byte[] buffer = new byte[1 << 16];
        long flowFiles = 0;
        long bytes = 0;
        do {
            Transaction transaction = begin(client, TransferDirection.RECEIVE);
            for (DataPacket packet = transaction.receive(); packet != null; packet = transaction.receive()) {
                flowFiles++;
                InputStream content = packet.getData();
                for (int read = content.read(buffer); read > 0; read = content.read(buffer)) {
                    bytes += read;
                }
            }
            transaction.confirm();
            transaction.complete();
        } while (flowFiles < queued && System.nanoTime() - deadline < 0);
        return new Moved(flowFiles, bytes);
    }

    private static Transaction begin(SiteToSiteClient client, TransferDirection direction) throws IOException {
        Transaction transaction = client.createTransaction(direction);
        if (transaction == null) {
            throw new IOException("the client has penalised NiFi, so this round would not be fair");
        }
        return transaction;
    }

    private long nextDeadline() {
        return System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(commands.nextLong());
    }

    private SiteToSiteClient client(String port) {
        return clientsByPort.computeIfAbsent(port, name -> settings.portName(name).build());
    }

    private void closeClients() throws IOException {
        for (SiteToSiteClient client : clientsByPort.values()) {
            client.close();
        }
        clientsByPort.clear();
    }
}
