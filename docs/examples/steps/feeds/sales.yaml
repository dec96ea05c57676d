# Each sale gets its store's city. The file is read again when it changes.
routes:
  sales:
    from: {port: Sales, format: json}
    steps:
      - filter: {$.event_type: sale}
      - lookup: {key: $.id_store, table: {file: ../stores.csv, key: id, value: city}, into: $.city}
        else: {topic: sales.unmatched}
    to: {topic: sales, key: $.id_store}
