# Two feeds become one shape, and then share their checks and their encryption.
routes:
  set-top:
    from: {port: Set-top Events, format: json}
    steps:
      - map:
          $.billingId: {from: $.ACNT.BILL_ID, type: string, trim: true}
          $.data.customerAccount.billingId: {from: $.ACNT.BILL_ID, type: string, trim: true}
          $.timestamp: $.EVT.ETS
          $.data.utcOffset: {from: $.LOC.UTC_OFF, type: int, default: 0}
          $.eventSource: set-top
      - use: billing
    to: {topic: billing}
    dead_letter: {topic: billing.dead}
  web:
    from: {port: Web Events, format: jsonl}
    steps:
      - map:
          $.billingId: {from: [$.account.id, $.accountId], type: string}
          $.data.customerAccount.billingId: {from: [$.account.id, $.accountId], type: string}
          $.timestamp: {from: $.time, type: long}
          $.data.utcOffset: {default: 0, type: int}
          $.eventSource: web
      - use: billing
    to: {topic: billing}
    dead_letter: {topic: billing.dead}
