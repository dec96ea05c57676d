import java.io.IOException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Scanner;
import java.util.concurrent.TimeUnit;
import org.apache.nifi.remote.Transaction;
import org.apache.nifi.remote.TransferDirection;
import org.apache.nifi.remote.client.KeystoreType;
import org.apache.nifi.remote.client.SiteToSiteClient;
import org.apache.nifi.remote.protocol.SiteToSiteTransportProtocol;

/** What the Java contenders share. Each obeys lines of words, as clients.py describes. */
final class Commands {
    interface Obeyer {
        String obey(String command, Scanner words) throws Exception;
    }

    private Commands() { }

    static void serve(Obeyer obeyer) {
        try (Scanner lines = new Scanner(System.in)) {
            while (lines.hasNextLine()) {
                Scanner words = new Scanner(lines.nextLine());
                System.out.println(obeyer.obey(words.next(), words));
            }
        } catch (Exception error) {
            fail(error);
        }
        System.exit(0);
    }

    /** The client's own threads would keep the JVM alive. */
    static void fail(Throwable error) {
        error.printStackTrace();
        System.exit(1);
    }

    static Map<String, String> options(Scanner words) {
        Map<String, String> options = new HashMap<>();
        while (words.hasNext()) {
            String[] pair = words.next().split("=", 2);
            options.put(pair[0], pair[1]);
        }
        return options;
    }

    /** From the library's names. The size and the time of a batch are the library's defaults. */
    static SiteToSiteClient.Builder clientSettings(Map<String, String> options) {
        SiteToSiteClient.Builder settings = new SiteToSiteClient.Builder()
                .url(options.get("url"))
                .transportProtocol(
                        SiteToSiteTransportProtocol.valueOf(options.get("transport").toUpperCase(Locale.ROOT)))
                .useCompression(Boolean.parseBoolean(options.get("compression")))
                .requestBatchCount(Integer.parseInt(options.get("batch.count")))
                // The JVM's one list of ports would not have those that a round has just made.
                .cacheExpiration(1, TimeUnit.MILLISECONDS)
                .requestBatchSize(8 << 20)
                .requestBatchDuration(500, TimeUnit.MILLISECONDS);
        if (options.containsKey("tls.keystore")) {
            settings.keystoreFilename(options.get("tls.keystore"))
                    .keystorePass(options.get("tls.keystore_password"))
                    .keystoreType(KeystoreType.PKCS12)
                    .truststoreFilename(options.get("tls.truststore"))
                    .truststorePass(options.get("tls.truststore_password"))
                    .truststoreType(KeystoreType.PKCS12);
        }
        return settings;
    }

    static Transaction begin(SiteToSiteClient client, TransferDirection direction) throws IOException {
        Transaction transaction = client.createTransaction(direction);
        if (transaction == null) {
            throw new IOException("the client has penalised NiFi, so this round would not be fair");
        }
        return transaction;
    }
}
