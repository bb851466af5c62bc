# One sync worker, two servers, Chroma for the docs and Postgres for conversations.
# See docs/deployment.md.

name: docshell

configs:
  docshell:
    content: |
      [[sources]]
      location = "/docs"

      [store]
      url = "http://chroma:8000"

      [sync]
      notify = ["http://server-1:3333", "http://server-2:3333"]

      [server]
      allowed_hosts = ["server-1", "server-2"]
      log = "json"

x-image: &image
  build: .
  init: true
  restart: unless-stopped

x-environment: &environment
  DOCSHELL_SECRET: ${DOCSHELL_SECRET:?Set it in .env to the output of openssl rand -hex 32}

x-docshell: &docshell
  <<: *image
  configs:
    - {source: docshell, target: /site/docshell.toml}

x-server: &server
  <<: *docshell
  command: docshell serve --no-sync
  environment:
    <<: *environment
    DOCSHELL_CHAT_DATABASE_URL: postgresql://docshell:${POSTGRES_PASSWORD:-}@postgres/docshell
    OPENAI_API_KEY:
    OPENROUTER_API_KEY:
  volumes:
    - models:/models
  depends_on:
    chroma: {condition: service_healthy}
    postgres: {condition: service_healthy}
  healthcheck:
    test: [CMD, python, -c, "import httpx; httpx.get('http://localhost:3333/health').raise_for_status()"]
    start_period: 30m # until the first sync is stored

services:
  worker:
    <<: *docshell
    command: docshell sync --every 60
    environment: *environment
    volumes:
      - ${DOCS:-./docs}:/docs:ro
      - models:/models
      - worker:/site/.docshell
    depends_on:
      chroma: {condition: service_healthy}

  server-1:
    <<: *server
    ports: ["127.0.0.1:3333:3333"]

  server-2:
    <<: *server
    ports: ["127.0.0.1:3334:3333"]

  # From the same image, so that Chroma's server has the version of its client.
  chroma:
    <<: *image
    command: chroma run --host 0.0.0.0 --port 8000 --path /site/.docshell/chroma
    volumes:
      - chroma:/site/.docshell
    healthcheck:
      test: [CMD, python, -c, "import httpx; httpx.get('http://localhost:8000/api/v2/heartbeat').raise_for_status()"]
      interval: 5s
      start_period: 1m

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: docshell
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env to the output of openssl rand -hex 32}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, localhost, --username, docshell]
      interval: 5s
      start_period: 1m

volumes:
  chroma:
  models:
  postgres:
  worker:
