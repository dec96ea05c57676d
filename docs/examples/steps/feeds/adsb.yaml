# Aircraft positions, a line each, keyed by the aircraft's address in the fifth field. The value stays the line as it came.
routes:
  adsb:
    from: {port: Aircraft, format: {type: csv, header: false}}
    steps:
      - set: {ClientID: "${env:RECEIVER:-roof}"}
    to: {topic: adsb-raw, key: "$[4]"}
    lineage: true
