# A cluster on one machine, for a store that you have. docs/cluster.md says what to put beside this file.
name: srcdex

x-nats: &nats
  image: nats:2
  restart: unless-stopped
  working_dir: /etc/nats
  volumes:
    - ./nats.conf:/etc/nats/nats.conf:ro
    - ./tls:/etc/nats/tls:ro
  environment:
    FRONT_PASSWORD: ${FRONT_PASSWORD:?}
    SEARCHER_PASSWORD: ${SEARCHER_PASSWORD:?}
    INDEXER_PASSWORD: ${INDEXER_PASSWORD:?}

x-srcdex: &srcdex
  image: srcdex
  build: { context: ../.., dockerfile: deploy/Containerfile }
  restart: unless-stopped
  depends_on: [nats-1, nats-2, nats-3]

x-connection: &connection
  SRCDEX_STORE: ${SRCDEX_STORE:?}
  AWS_ENDPOINT_URL: ${AWS_ENDPOINT_URL:?}
  AWS_REGION: ${AWS_REGION:-us-east-1}
  SRCDEX_STORE_KEYS_FILE: /run/secrets/keys
  SRCDEX_NATS: tls://nats-1:4222,tls://nats-2:4222,tls://nats-3:4222
  SRCDEX_NATS_CA: /run/secrets/authority
  SRCDEX_CACHE: /var/lib/srcdex/cache

services:
  nats-1:
    <<: *nats
    command: -c nats.conf --name nats-1 --cluster nats://0.0.0.0:6222 --routes nats://nats-2:6222,nats://nats-3:6222
  nats-2:
    <<: *nats
    command: -c nats.conf --name nats-2 --cluster nats://0.0.0.0:6222 --routes nats://nats-1:6222,nats://nats-3:6222
  nats-3:
    <<: *nats
    command: -c nats.conf --name nats-3 --cluster nats://0.0.0.0:6222 --routes nats://nats-1:6222,nats://nats-2:6222

  front:
    <<: *srcdex
    command: --role front --config /etc/srcdex/projects.toml
    environment:
      <<: *connection
      SRCDEX_NATS_USER: front
      SRCDEX_NATS_PASSWORD: ${FRONT_PASSWORD:?}
    secrets: [authority, { source: front-keys, target: keys }]
    volumes: ["./site:/etc/srcdex:ro"]
    ports: ["127.0.0.1:8080-8081:8080"]
    deploy: { replicas: 2 }

  searcher:
    <<: *srcdex
    command: --role searcher --pool main
    environment:
      <<: *connection
      SRCDEX_NATS_USER: searcher
      SRCDEX_NATS_PASSWORD: ${SEARCHER_PASSWORD:?}
    secrets: [authority, { source: searcher-keys, target: keys }]
    deploy: { replicas: 2 }

  indexer:
    <<: *srcdex
    command: --role indexer /etc/srcdex/projects.toml
    environment:
      <<: *connection
      SRCDEX_NATS_USER: indexer
      SRCDEX_NATS_PASSWORD: ${INDEXER_PASSWORD:?}
    secrets: [authority, { source: indexer-keys, target: keys }]
    volumes: ["./site:/etc/srcdex:ro"]
    deploy: { replicas: 2 }

secrets:
  authority: { file: ./tls/ca.crt }
  front-keys: { file: ./front.keys }
  searcher-keys: { file: ./searcher.keys }
  indexer-keys: { file: ./indexer.keys }
