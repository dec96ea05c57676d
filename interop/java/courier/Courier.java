import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Scanner;
import java.util.concurrent.TimeUnit;
import java.util.zip.CRC32;
import org.apache.nifi.remote.Transaction;
import org.apache.nifi.remote.TransferDirection;
import org.apache.nifi.remote.client.KeystoreType;
import org.apache.nifi.remote.client.SiteToSiteClient;
import org.apache.nifi.remote.protocol.DataPacket;
import org.apache.nifi.remote.protocol.SiteToSiteTransportProtocol;

/**
 * Drives NiFi's own client. Each line of input is {@code push|pull URL TRANSPORT COMPRESS PORT COUNT}, and gets a line
 * of output with the attribute "name" and the content's CRC-32 of each FlowFile that was committed.
 * The arguments are a keystore, a truststore and their password.
 */
public final class Courier {
    private static final int PER_TRANSACTION = 20;
    private static final int[] SIZES = {0, 1, 1000, 65_536, 300_000};
    private static final long PATIENCE = TimeUnit.SECONDS.toNanos(60);

    private Courier() { }

    public static void main(String[] stores) {
        try (Scanner commands = new Scanner(System.in, StandardCharsets.UTF_8)) {
            while (commands.hasNext()) {
                boolean push = "push".equals(commands.next());
                try (SiteToSiteClient client = open(commands, stores)) {
                    int count = commands.nextInt();
                    System.out.println(String.join(" ", push ? push(client, count) : pull(client, count)));
                }
            }
        } catch (IOException | InterruptedException | RuntimeException error) {
            error.printStackTrace();
            System.exit(1);
        }
        // The client's own threads would keep the JVM alive.
        System.exit(0);
    }

    private static SiteToSiteClient open(Scanner commands, String[] stores) {
        String url = commands.next();
        SiteToSiteClient.Builder builder = new SiteToSiteClient.Builder().url(url);
        builder.transportProtocol(SiteToSiteTransportProtocol.valueOf(commands.next().toUpperCase(Locale.ROOT)));
        builder.useCompression(commands.nextBoolean()).portName(commands.next()).requestBatchCount(PER_TRANSACTION);
        if (url.startsWith("https")) {
            builder.keystoreFilename(stores[0]).keystoreType(KeystoreType.PKCS12).keystorePass(stores[2]);
            builder.truststoreFilename(stores[1]).truststoreType(KeystoreType.PKCS12).truststorePass(stores[2]);
        }
        return builder.build();
    }

    private static List<String> push(SiteToSiteClient client, int count) throws IOException {
        List<String> sent = new ArrayList<>();
        while (sent.size() < count) {
            Transaction transaction = client.createTransaction(TransferDirection.SEND);
            do {
                byte[] content = new byte[SIZES[sent.size() % SIZES.length]];
                new Random(sent.size()).nextBytes(content);
                String name = "n" + sent.size();
                transaction.send(content, Map.of("name", name, "s2s.identity", "CN=forged", "sign", "\u20ac"));
                sent.add(summary(name, content));
            } while (sent.size() < count && sent.size() % PER_TRANSACTION != 0);
            transaction.confirm();
            transaction.complete();
        }
        return sent;
    }

    private static List<String> pull(SiteToSiteClient client, int count) throws IOException, InterruptedException {
        List<String> received = new ArrayList<>();
        long deadline = System.nanoTime() + PATIENCE;
        while (received.size() < count && System.nanoTime() - deadline < 0) {
            int before = received.size();
            Transaction transaction = client.createTransaction(TransferDirection.RECEIVE);
            for (DataPacket packet = transaction.receive(); packet != null; packet = transaction.receive()) {
                byte[] content = packet.getData().readNBytes((int) packet.getSize());
                received.add(summary(packet.getAttributes().get("name"), content));
            }
            transaction.confirm();
            transaction.complete();
            if (received.size() - before > PER_TRANSACTION) {
                throw new IOException("the server ignored the batch count");
            }
            if (received.size() == before) {
                Thread.sleep(100);
            }
        }
        return received;
    }

    private static String summary(String name, byte[] content) {
        CRC32 checksum = new CRC32();
        checksum.update(content);
        return name + ":" + checksum.getValue();
    }
}
