<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %-5level %logger{0}: %message%n</pattern>
    </encoder>
  </appender>
  <root level="WARN">
    <appender-ref ref="console"/>
  </root>
  <logger name="org.apache.nifi.remote" level="INFO"/>
  <logger name="org.apache.nifi.cluster.coordination.node" level="INFO"/>
</configuration>
