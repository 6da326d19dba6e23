# NATS holds nothing that cannot be made again, so it needs no lasting volume.
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: nats }
spec:
  replicas: 3
  serviceName: nats
  podManagementPolicy: Parallel
  selector:
    matchLabels: { app: nats }
  template:
    metadata:
      labels: { app: nats }
    spec:
      securityContext: { runAsNonRoot: true, runAsUser: 999, fsGroup: 999 }
      containers:
        - name: nats
          image: nats:2
          workingDir: /etc/nats
          args:
            - --config=configuration/nats.conf
            - --name=$(POD)
            - --store_dir=/data
            - --cluster=nats://0.0.0.0:6222
            - --routes=nats://nats-0.nats:6222,nats://nats-1.nats:6222,nats://nats-2.nats:6222
          env:
            - name: POD
              valueFrom: { fieldRef: { fieldPath: metadata.name } }
            - name: FRONT_PASSWORD
              valueFrom: { secretKeyRef: { name: srcdex-front, key: SRCDEX_NATS_PASSWORD } }
            - name: SEARCHER_PASSWORD
              valueFrom: { secretKeyRef: { name: srcdex-searcher, key: SRCDEX_NATS_PASSWORD } }
            - name: INDEXER_PASSWORD
              valueFrom: { secretKeyRef: { name: srcdex-indexer, key: SRCDEX_NATS_PASSWORD } }
          volumeMounts:
            - { name: configuration, mountPath: /etc/nats/configuration, readOnly: true }
            - { name: tls, mountPath: /etc/nats/tls, readOnly: true }
            - { name: data, mountPath: /data }
      volumes:
        - { name: configuration, configMap: { name: nats } }
        - { name: tls, secret: { secretName: nats-tls } }
        - { name: data, emptyDir: {} }
---
apiVersion: v1
kind: Service
metadata: { name: nats }
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: { app: nats }
  ports:
    - { name: clients, port: 4222 }
    - { name: routes, port: 6222 }
