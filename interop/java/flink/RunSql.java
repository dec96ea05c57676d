import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/** FILE: runs its statements, each of which ends with a semicolon at the end of a line. */
public final class RunSql {
    public static void main(String[] arguments) throws Exception {
        var tables = StreamTableEnvironment.create(StreamExecutionEnvironment.getExecutionEnvironment());
        for (String statement : Files.readString(Path.of(arguments[0])).strip().split("(?m);$")) {
            tables.executeSql(statement);
        }
    }
}
