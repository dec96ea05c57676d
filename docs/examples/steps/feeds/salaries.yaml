# A spreadsheet of salaries becomes an Avro record for each row. Columns meet the schema's fields by name.
routes:
  salaries:
    from: {port: Salaries, format: csv}
    to: {topic: salaries, format: {type: avro-confluent, schema: ../salary.avsc}}
    delivery: exactly-once
