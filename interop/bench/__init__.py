"""Speed and memory against a real NiFi and a real Kafka. docs/performance.md gives the method."""
