# docs/deployment.md says how to write the .env file that this reads.

x-netproof: &netproof
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]

x-shared: &shared
  DATABASE_URL: postgres://netproof:${POSTGRES_PASSWORD:?set it in .env}@postgres:5432/netproof
  REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379/0

x-site: &site
  SECRET_KEY: ${SECRET_KEY:?set it in .env}
  NETPROOF_URL: ${NETPROOF_URL:-}
  EMAIL_URL: ${EMAIL_URL:-}
  EMAIL_FROM: ${EMAIL_FROM:-}

x-checked: &checked
  interval: 10s
  timeout: 5s
  retries: 3
  start_period: 60s

x-pulse: &pulse
  <<: *checked
  test: [CMD-SHELL, 'find "$$NETPROOF_PULSE_FILE" -mmin -1 | grep -q .']

x-after-migrations: &after-migrations
  web: {condition: service_healthy}
  redis: {condition: service_healthy}

services:
  web:
    <<: *netproof
    command: [netproof, web, --host=0.0.0.0, --port=8000, --processes=2, --migrate]
    environment:
      <<: [*shared, *site]
      NETPROOF_OIDC_ISSUER: ${NETPROOF_OIDC_ISSUER:-}
      NETPROOF_OIDC_CLIENT_ID: ${NETPROOF_OIDC_CLIENT_ID:-}
      NETPROOF_OIDC_CLIENT_SECRET: ${NETPROOF_OIDC_CLIENT_SECRET:-}
      NETPROOF_OIDC_NAME: ${NETPROOF_OIDC_NAME:-}
      NETPROOF_OIDC_SCOPES: ${NETPROOF_OIDC_SCOPES:-}
      NETPROOF_OIDC_CLAIM: ${NETPROOF_OIDC_CLAIM:-}
      NETPROOF_OIDC_CLAIM_IS: ${NETPROOF_OIDC_CLAIM_IS:-}
      NETPROOF_PASSWORDS: ${NETPROOF_PASSWORDS:-}
    ports: ["127.0.0.1:${NETPROOF_PORT:-8000}:8000"] # for the TLS proxy on this machine
    depends_on:
      postgres: {condition: service_healthy}
    healthcheck:
      <<: *checked
      test:
        - CMD
        - python
        - -c
        - import http.client as h; c = h.HTTPConnection('127.0.0.1:8000'); c.request('GET', '/readyz'); assert c.getresponse().status == 200

  worker: # docker compose up --detach --scale worker=3
    <<: *netproof
    command: [netproof, worker]
    environment:
      <<: *shared
      NETPROOF_WORKER_PROCESSES: ${NETPROOF_WORKER_PROCESSES:-}
      NETPROOF_CHECK_SECONDS: ${NETPROOF_CHECK_SECONDS:-}
      NETPROOF_CHECK_MEGABYTES: ${NETPROOF_CHECK_MEGABYTES:-}
      NETPROOF_PULSE_FILE: /tmp/pulse
    depends_on: *after-migrations
    healthcheck: *pulse

  sweeper:
    <<: *netproof
    command: [netproof, sweeper]
    environment:
      <<: [*shared, *site] # it also posts the mail
      NETPROOF_PULSE_FILE: /tmp/pulse
    depends_on: *after-migrations
    healthcheck: *pulse

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: netproof
      POSTGRES_DB: netproof
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      <<: *checked
      test: [CMD, pg_isready, --host=127.0.0.1, --port=5432, --username=netproof]

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --bind, 0.0.0.0, --port, "6379", --appendonly, "yes", --requirepass, "${REDIS_PASSWORD:?set it in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    volumes: ["redis:/data"]
    healthcheck:
      <<: *checked
      test: [CMD-SHELL, redis-cli -p 6379 ping | grep -q PONG]

volumes:
  postgres:
  redis:
