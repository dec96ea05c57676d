# Prometheus rules. They expect the scrape job to be called s2s-bridge.
groups:
  - name: s2s-bridge
    rules:
      - alert: S2SBridgeDown
        expr: up{job="s2s-bridge"} == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} does not answer."}
      - alert: S2SRouteStuck
        # Over all troubles together, as one outage can pass through several.
        expr: sum without (state) (s2s_route_state{state!~"flowing|idle|standing_by|paused|held"}) > 0
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "Route {{ $labels.route }} moves nothing. s2s-bridge status says why."}
      - alert: S2SRouteHeld
        expr: s2s_route_state{state="held"} == 1
        labels: {severity: critical}
        annotations: {summary: "Route {{ $labels.route }} is held at a record, until that is mended or skipped."}
      - alert: S2SDeadLetters
        expr: increase(s2s_records_dead_lettered_total[10m]) > 0
        labels: {severity: warning}
        annotations: {summary: "Route {{ $labels.route }} has new dead letters."}
      - alert: S2SFeedUnusual
        expr: s2s_route_flag == 1
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "Route {{ $labels.route }} is flagged: {{ $labels.flag }}."}
      - alert: S2SLagGrows
        expr: s2s_route_lag_records > 10000 and deriv(s2s_route_lag_records[15m]) > 0
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "Route {{ $labels.route }} falls ever further behind."}
      - alert: S2SConfigRefused
        expr: s2s_config_refused + s2s_config_broken_feeds > 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} does not run the config that is on disk."}
      - alert: S2SCertificateExpires
        expr: s2s_certificate_expiry_timestamp_seconds - time() < 14 * 86400
        labels: {severity: warning}
        annotations: {summary: "The certificate of {{ $labels.owner }} expires within two weeks."}
