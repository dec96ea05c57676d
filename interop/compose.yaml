# The official images, for the tests that need only a plain NiFi and a plain Kafka:
#
#   docker compose --file interop/compose.yaml up --wait
#   S2S_SERVERS=http://localhost:8080,127.0.0.1:9092 make interop
#   docker compose --file interop/compose.yaml down --volumes
#
# Neither server asks for a login, so their ports are published on loopback only.
name: s2s-interop

services:
  nifi:
    image: apache/nifi:2.3.0
    ports:
      # NiFi advertises these numbers to its clients, so they are the same on both sides.
      - 127.0.0.1:8080:8080
      - 127.0.0.1:10000:10000
    # The image's own start script always turns TLS on. This one borrows its way of setting properties.
    entrypoint:
      - sh
      - -ec
      - |
        . ../scripts/common.sh
        for unused in web.https.host web.https.port security.user.login.identity.provider \
            security.keystore security.keystoreType security.truststore security.truststoreType; do
          prop_replace "nifi.$$unused" ''
        done
        prop_replace nifi.web.http.host 0.0.0.0
        prop_replace nifi.web.http.port 8080
        prop_replace nifi.remote.input.host localhost
        prop_replace nifi.remote.input.socket.port 10000
        prop_replace nifi.remote.input.secure false
        prop_replace nifi.remote.input.http.transaction.ttl '5 secs'
        prop_replace nifi.sensitive.props.key not-a-secret-at-all
        exec bin/nifi.sh run
    init: true
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://localhost:8080/nifi-api/flow/process-groups/root"]
      interval: 3s
      retries: 100

  kafka:
    image: apache/kafka:4.3.1
    ports:
      - 127.0.0.1:9092:9092
    # With any of these set, the image drops its default configuration, so all of it is here.
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@127.0.0.1:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_LISTENERS: PLAINTEXT://0.0.0.0:9092,CONTROLLER://127.0.0.1:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_GROUP_MIN_SESSION_TIMEOUT_MS: 1000
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "127.0.0.1:9092", --list]
      interval: 5s
      retries: 60
