apiVersion: apps/v1
kind: Deployment
metadata: { name: srcdex-front }
spec:
  replicas: 2
  selector:
    matchLabels: { app: srcdex-front }
  template:
    metadata:
      labels: { app: srcdex-front }
    spec:
      # Otherwise the Service `srcdex` would set variables that start with SRCDEX_.
      enableServiceLinks: false
      securityContext: { runAsNonRoot: true, fsGroup: 999 }
      containers:
        - name: front
          image: srcdex
          args: [--role, front, --config, /etc/srcdex/projects.toml, --host, code.example.org]
          ports: [{ name: http, containerPort: 8080 }]
          livenessProbe: { httpGet: { path: /healthz, port: http } }
          readinessProbe: { httpGet: { path: /readyz, port: http } }
          envFrom:
            - configMapRef: { name: srcdex-connection }
            - secretRef: { name: srcdex-front }
          env:
            - { name: SRCDEX_NATS_USER, value: front }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: authority, mountPath: /etc/nats/tls, readOnly: true }
            - { name: site, mountPath: /etc/srcdex, readOnly: true }
      volumes:
        - name: authority
          secret: { secretName: nats-tls, items: [{ key: ca.crt, path: ca.crt }] }
        - name: site
          secret: { secretName: srcdex-front-site }
---
apiVersion: v1
kind: Service
metadata: { name: srcdex }
spec:
  selector: { app: srcdex-front }
  ports: [{ name: http, port: 80, targetPort: http }]
