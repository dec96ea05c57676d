# yaml-language-server: $schema=/usr/share/s2s/bridge.schema.json
# See s2s-bridge.yaml(5). Then: s2s-bridge doctor /etc/s2s/bridge.yaml && systemctl enable --now s2s-bridge
nifi:
  url: http://localhost:8080/nifi
kafka:
  brokers: localhost:9092
# A file for each feed, such as:
#   routes:
#     orders: {from: {port: To Kafka}, to: {topic: orders}}
include: feeds
