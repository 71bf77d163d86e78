# Two replicas behind nginx, with their people in Postgres. Put the three secrets in deploy/.env, then:
#   docker compose -f deploy/compose.yaml up --build
name: inferloom

x-replica: &replica
  build: { context: .., dockerfile: deploy/Dockerfile }
  command: [serve, --config=faces, --port=8080, --grpc-port=8081, --gallery=postgres://inferloom@postgres/inferloom]
  environment:
    # Not in the URL, where a list of processes would show it.
    PGPASSWORD: ${POSTGRES_PASSWORD:?Set it in deploy/.env}
    INFERLOOM_TOKENS: ${INFERLOOM_TOKENS:?Set it in deploy/.env}
    INFERLOOM_ADMIN_TOKENS: ${INFERLOOM_ADMIN_TOKENS:?Set it in deploy/.env}
  volumes: [models:/cache]
  depends_on:
    postgres: { condition: service_healthy }
  restart: unless-stopped
  stop_grace_period: 40s

services:
  replica-1: *replica
  replica-2: *replica

  nginx:
    image: nginx:1.28
    ports: ["8080:8080", "8081:8081"]
    volumes: [./nginx.conf:/etc/nginx/nginx.conf:ro]
    # It looks up the replicas' addresses once, so it starts again when they are replaced.
    depends_on:
      replica-1: { condition: service_started, restart: true }
      replica-2: { condition: service_started, restart: true }
    restart: unless-stopped

  postgres:
    image: pgvector/pgvector:pg17
    # Holds two million photos. Memory is taken only as it is used.
    command: [postgres, -c, shared_buffers=2GB]
    environment:
      POSTGRES_USER: inferloom
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in deploy/.env}
    volumes: [people:/var/lib/postgresql/data]
    healthcheck:
      # Over TCP, since the server that sets up a new database listens only on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=inferloom]
      interval: 2s
      start_period: 1m
    restart: unless-stopped

volumes:
  models:
  people:
