nifi:
  url: ${env:NIFI_URL}
kafka:
  brokers: ${env:KAFKA_BROKERS}
routes:
  to-kafka:
    from: {port: orders-out}
    to:
      topic: orders
      key: ${order.id}
  to-nifi:
    from: {topic: orders}
    to: {port: returned-in}
