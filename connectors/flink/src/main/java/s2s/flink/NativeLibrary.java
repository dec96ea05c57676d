package s2s.flink;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import org.apache.flink.util.FileUtils;
import org.apache.flink.util.FlinkRuntimeException;

/** Unpacks and loads the native library, once for each class loader. */
final class NativeLibrary {
    private static boolean loaded;

    private NativeLibrary() { }

    static synchronized void load() {
        if (!loaded) {
            load(System.getProperty("os.name"), System.getProperty("os.arch"));
            loaded = true;
        }
    }

    static void load(String system, String processor) {
        String platform = system.toLowerCase(Locale.ROOT) + "-" + processor.replace("amd64", "x86_64");
        try (InputStream name = NativeLibrary.class.getResourceAsStream(platform + "/core.name")) {
            if (name == null) {
                throw new FlinkRuntimeException("This jar of the NiFi connector has no native library for " + platform
                        + ". It runs on Linux alone. For another processor, build the jar there with `make flink`.");
            }
            unpackAndLoad(platform, new String(name.readAllBytes(), StandardCharsets.UTF_8));
        } catch (IOException | UnsatisfiedLinkError error) {
            throw new FlinkRuntimeException("The NiFi connector cannot load its native library. It needs glibc 2.34 "
                    + "or later, and a java.io.tmpdir that is writable and not mounted noexec.", error);
        }
    }

    /** The shim finds the core beside itself, unless the process has that core already. */
    private static void unpackAndLoad(String platform, String coreName) throws IOException {
        Path folder = Files.createTempDirectory("s2s-flink-");
        try {
            unpack(platform + "/core.so", folder.resolve(coreName));
            System.load(unpack(platform + "/shim.so", folder.resolve("shim.so")).toString());
        } finally {
            FileUtils.deleteDirectoryQuietly(folder.toFile());
        }
    }

    private static Path unpack(String resource, Path file) throws IOException {
        try (InputStream content = NativeLibrary.class.getResourceAsStream(resource)) {
            Files.copy(content, file);
        }
        return file;
    }
}
