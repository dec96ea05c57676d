-- The bridge has put FlowFiles into the topic adsb-raw, with their attributes as headers.
CREATE TABLE positions (
  line STRING,
  headers MAP<STRING, BYTES> METADATA
) WITH (
  'connector' = 'kafka', 'properties.bootstrap.servers' = 'localhost:9092', 'topic' = 'adsb-raw',
  'scan.startup.mode' = 'earliest-offset', 'format' = 'raw'
);

CREATE TABLE aircraft (
  icao STRING,
  receiver STRING METADATA FROM 'attributes.ClientID',
  lineage STRING METADATA FROM 'attributes.s2s.lineage'
) WITH (
  'connector' = 'nifi', 'url' = 'http://localhost:8080/nifi', 'port' = 'Aircraft', 'format' = 'json'
);

-- Hops have commas between them, so this query's own step goes after the earlier ones.
INSERT INTO aircraft
SELECT SPLIT_INDEX(line, ',', 4),
       DECODE(headers['ClientID'], 'UTF-8'),
       CONCAT_WS(',', DECODE(headers['s2s.lineage'], 'UTF-8'), 'v=1;route=aircraft-ids;host=flink')
FROM positions;
