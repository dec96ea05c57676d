import java.io.File;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.api.common.functions.MapFunction;

/** Passes numbers on at a bounded rate, so that a job lasts, and fails once whenever a file appears. */
final class FailOnRequest implements MapFunction<Long, Long> {
    private static final long serialVersionUID = 1L;
    private static final int STRIDE = 37;

    private final File request;
    private final long perSecond;
    private long seen;

    FailOnRequest(String request, String perSecond) {
        this.request = new File(request);
        this.perSecond = Long.parseLong(perSecond);
    }

    @Override
    public Long map(Long number) {
        if (++seen % STRIDE == 0) {
            if (request.delete()) {
                throw new IllegalStateException("a failure on request");
            }
            LockSupport.parkNanos(STRIDE * 1_000_000_000L / perSecond);
        }
        return number;
    }
}
