"""Two real bridges between a real NiFi and a real Kafka, under random faults. docs/testing.md has the method."""
