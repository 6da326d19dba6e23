# Put in your own store.
apiVersion: v1
kind: ConfigMap
metadata: { name: srcdex-connection }
data:
  SRCDEX_STORE: s3://code/srcdex
  AWS_ENDPOINT_URL: https://s3.example.org
  AWS_REGION: us-east-1
  SRCDEX_NATS: tls://nats-0.nats:4222,tls://nats-1.nats:4222,tls://nats-2.nats:4222
  SRCDEX_NATS_CA: /etc/nats/tls/ca.crt
  SRCDEX_CACHE: /var/lib/srcdex/cache
