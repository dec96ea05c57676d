package s2s.flink;

import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.Objects;

/**
 * How to reach one NiFi or cluster. It is immutable. The settings are those of the bridge's YAML, with dots for
 * nesting: {@code NiFiOptions.of("https://nifi:8443").with("tls.ca", "/etc/s2s/ca.pem")}. Paths are read on the task
 * managers.
 */
public final class NiFiOptions implements Serializable {
    private static final long serialVersionUID = 1L;

    private final LinkedHashMap<String, String> settings;

    private NiFiOptions(LinkedHashMap<String, String> settings) {
        this.settings = settings;
    }

    /** Takes any address of NiFi that a browser shows, or several with commas between. */
    public static NiFiOptions of(String url) {
        return new NiFiOptions(new LinkedHashMap<>()).with("url", url);
    }

    /** A copy with one more setting. A dash in its name stands for an underscore. */
    public NiFiOptions with(String name, String value) {
        Objects.requireNonNull(value, () -> "The NiFi setting " + name + " is null.");
        if ((name + value).indexOf('\0') >= 0) {
            throw new IllegalArgumentException("The NiFi setting " + name + " has a NUL character in it.");
        }
        LinkedHashMap<String, String> more = new LinkedHashMap<>(settings);
        more.put(name.replace('-', '_'), value);
        return new NiFiOptions(more);
    }

    boolean has(String name) {
        return settings.containsKey(name);
    }

    boolean demandsRaw() {
        return settings.getOrDefault("transport", "").trim().equalsIgnoreCase("raw");
    }

    /** Finds every fault that shows without a file or the network. */
    void check(String port) {
        if (port == null || port.isBlank()) {
            throw new IllegalArgumentException("port: give the name or id of a public port in NiFi.");
        }
        NativeLibrary.load();
        try {
            Native.checkSettings(toNative());
        } catch (NiFiException error) {
            throw new IllegalArgumentException(error.getMessage());
        }
    }

    byte[] toNative() {
        StringBuilder words = new StringBuilder();
        settings.forEach((name, value) -> words.append(name).append('\0').append(value).append('\0'));
        return words.toString().getBytes(StandardCharsets.UTF_8);
    }
}
