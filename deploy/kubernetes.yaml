# Two replicas, which share the routes that are at least once and take turns at the others.
# A change to a ConfigMap or to the Secret is applied without a restart.
apiVersion: v1
kind: ConfigMap
metadata:
  name: s2s-bridge
data:
  bridge.yaml: |
    name: ingest
    admin: {bind: "0.0.0.0:9464"}
    log: {format: json}
    nifi:
      url: https://nifi.data.svc:8443/nifi
      tls: {ca: /run/secrets/s2s/ca.crt, cert: /run/secrets/s2s/tls.crt, key: /run/secrets/s2s/tls.key}
    kafka:
      brokers: kafka.data.svc:9092
    include: ../s2s-feeds
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: s2s-feeds
data:
  orders.yaml: |
    routes:
      orders: {from: {port: To Kafka}, to: {topic: orders}, dead_letter: {topic: orders.dead}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: s2s-bridge
spec:
  replicas: 2
  selector:
    matchLabels: {app: s2s-bridge}
  template:
    metadata:
      labels: {app: s2s-bridge}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9464"}
    spec:
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: bridge
          image: s2s-bridge:0.1.0
          ports:
            - {name: admin, containerPort: 9464}
          livenessProbe:
            httpGet: {path: /healthz, port: admin}
            timeoutSeconds: 6
          readinessProbe:
            httpGet: {path: /readyz, port: admin}
            timeoutSeconds: 6
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 384Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/s2s, readOnly: true}
            - {name: feeds, mountPath: /etc/s2s-feeds, readOnly: true}
            - {name: tls, mountPath: /run/secrets/s2s, readOnly: true}
      volumes:
        - {name: config, configMap: {name: s2s-bridge}}
        - {name: feeds, configMap: {name: s2s-feeds}}
        - {name: tls, secret: {secretName: s2s-bridge-tls, defaultMode: 288}}
