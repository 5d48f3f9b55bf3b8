# Postgres, Ollama, the service and its workers. From the root of a clone:
#   POSTGRES_PASSWORD=... SUREFOOT_API_KEYS=... docker compose -f deploy/compose.yaml up
# The password goes into a URL, so keep it to letters and digits.
name: surefoot

x-surefoot: &surefoot
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  restart: unless-stopped
  depends_on:
    postgres:
      condition: service_healthy
    ollama:
      condition: service_healthy
  environment:
    SUREFOOT_DATABASE_URL: postgresql://surefoot:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD}@postgres/surefoot
    SUREFOOT_API_KEYS: ${SUREFOOT_API_KEYS:?Set SUREFOOT_API_KEYS}
    SUREFOOT_MODEL: ${SUREFOOT_MODEL:-}
    OLLAMA_HOST: http://ollama:11434

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: surefoot
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD}
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, surefoot]
      interval: 2s
      retries: 30
    volumes:
      - postgres:/var/lib/postgresql/data
  ollama:
    image: ollama/ollama:0.40.16
    restart: unless-stopped
    environment:
      # In MiB. By default, Ollama keeps up to 8 GiB of prompts in memory.
      LLAMA_ARG_CACHE_RAM: "1024"
    healthcheck:
      test: [CMD, ollama, list]
      interval: 2s
      retries: 30
    volumes:
      - models:/root/.ollama
  service:
    <<: *surefoot
    ports:
      - 127.0.0.1:7860:7860
  worker:
    <<: *surefoot
    command: [worker, --yes]
    healthcheck:
      disable: true

volumes:
  postgres:
  models:
