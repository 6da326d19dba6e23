apiVersion: apps/v1
kind: StatefulSet
metadata: { name: srcdex-indexer }
spec:
  replicas: 2
  serviceName: srcdex-indexer
  podManagementPolicy: Parallel
  selector:
    matchLabels: { app: srcdex-indexer }
  template:
    metadata:
      labels: { app: srcdex-indexer }
    spec:
      # Otherwise the Service `srcdex` would set variables that start with SRCDEX_.
      enableServiceLinks: false
      securityContext: { runAsNonRoot: true, fsGroup: 999 }
      containers:
        - name: indexer
          image: srcdex
          args: [--role, indexer, /etc/srcdex/projects.toml]
          envFrom:
            - configMapRef: { name: srcdex-connection }
            - secretRef: { name: srcdex-indexer }
          env:
            - { name: SRCDEX_NATS_USER, value: indexer }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: authority, mountPath: /etc/nats/tls, readOnly: true }
            - { name: site, mountPath: /etc/srcdex, readOnly: true }
            - { name: cache, mountPath: /var/lib/srcdex }
      volumes:
        - name: authority
          secret: { secretName: nats-tls, items: [{ key: ca.crt, path: ca.crt }] }
        - name: site
          secret: { secretName: srcdex-indexer-site }
  volumeClaimTemplates:
    - metadata: { name: cache }
      spec:
        accessModes: [ReadWriteOnce]
        resources: { requests: { storage: 500Gi } }
