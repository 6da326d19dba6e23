# One pool. For another, copy this file and replace `main`.
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: srcdex-searcher-main }
spec:
  replicas: 2
  serviceName: srcdex-searcher-main
  podManagementPolicy: Parallel
  selector:
    matchLabels: { app: srcdex-searcher, pool: main }
  template:
    metadata:
      labels: { app: srcdex-searcher, pool: main }
    spec:
      # Otherwise the Service `srcdex` would set variables that start with SRCDEX_.
      enableServiceLinks: false
      securityContext: { runAsNonRoot: true, fsGroup: 999 }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app: srcdex-searcher, pool: main }
      containers:
        - name: searcher
          image: srcdex
          args: [--role, searcher, --pool, main]
          # A rolling update goes on only when this copy serves all its shards.
          readinessProbe:
            exec: { command: [test, -e, /var/lib/srcdex/cache/srcdex-searcher/ready] }
          envFrom:
            - configMapRef: { name: srcdex-connection }
            - secretRef: { name: srcdex-searcher }
          env:
            - { name: SRCDEX_NATS_USER, value: searcher }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: authority, mountPath: /etc/nats/tls, readOnly: true }
            - { name: cache, mountPath: /var/lib/srcdex }
      volumes:
        - name: authority
          secret: { secretName: nats-tls, items: [{ key: ca.crt, path: ca.crt }] }
  volumeClaimTemplates:
    - metadata: { name: cache }
      spec:
        accessModes: [ReadWriteOnce]
        resources: { requests: { storage: 200Gi } }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: srcdex-searcher-main }
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: srcdex-searcher, pool: main }
