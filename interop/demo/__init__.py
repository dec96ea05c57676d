"""Sample records through a real NiFi and a real Kafka, and back: `make demo`."""
