package s2s.flink;

import java.io.IOException;
import java.nio.charset.StandardCharsets;

/** A failure of libs2s. The message names the cause and the fix, and holds no secret and no content. */
public final class NiFiException extends IOException {
    private static final long serialVersionUID = 1L;

    private final String code;
    private final boolean passing;

    /** The native library calls this. */
    NiFiException(byte[] code, byte[] message, boolean passing) {
        super(new String(message, StandardCharsets.UTF_8) + " [" + new String(code, StandardCharsets.UTF_8) + "]");
        this.code = new String(code, StandardCharsets.UTF_8);
        this.passing = passing;
    }

    /** The name that the library, the command and the bridge share, such as {@code unknown_port}. */
    public String getCode() {
        return code;
    }

    /** Whether trying again can help. That may repeat data, and never loses any. */
    boolean isPassing() {
        return passing;
    }
}
