nifi:
  url: ${env:NIFI_URL:-http://localhost:8080/nifi}
kafka:
  brokers: ${env:KAFKA_BROKERS:-localhost:9092}
  registry: {url: "${env:REGISTRY_URL:-http://localhost:8081}"}
include: feeds
defaults:
  dead_letter: {topic: ingest.dead}
keys:
  k1: ${env:BILLING_KEY}
chains:
  billing:
    - validate:
        $.billingId: {type: string, pattern: "[0-9]{10}"}
        $.timestamp: {type: long}
        $.eventSource: [set-top, web]
        $.data: {optional: true}
        $.unknownData: {optional: true}
    - encrypt: {fields: [$.billingId, $.data.customerAccount.billingId], key_id: k1}
