# A school-sized site. docs/deployment.md explains it; put the settings in a file named .env beside this one.

x-caifen: &caifen
  build: .
  init: true
  restart: unless-stopped
  environment: &environment
    DATABASE_URL: postgresql://caifen@postgres/caifen
    # Apart from the URL, where some characters would need escaping.
    PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    CELERY_BROKER_URL: redis://redis
    CAIFEN_TIME_ZONE: ${CAIFEN_TIME_ZONE:-Asia/Shanghai}
    # One core for each process: more workers, not more threads, is what scales.
    OMP_NUM_THREADS: "1"
    # Passed on only if they are set.
    CAIFEN_URL:
    CAIFEN_CAREFUL:
    CAIFEN_DAILY_BACKUP:
    CAIFEN_LLM_URL:
    CAIFEN_LLM_MODEL:
    CAIFEN_LLM_KEY:
    CAIFEN_LLM_PARALLEL:
    CAIFEN_LLM_TIMEOUT:
    CAIFEN_ENCODER:
    CAIFEN_SOURCE:
    CAIFEN_CONDA_CHANNEL:
    CAIFEN_HOWNET_MIRROR:
    HF_ENDPOINT:
    PIP_INDEX_URL:
  volumes:
    - data:/data
    - ${CAIFEN_RESOURCES:-resources}:/resources
  depends_on:
    prepare:
      condition: service_completed_successfully

services:
  prepare:
    <<: *caifen
    command: caifen prepare --quick
    restart: "no"
    depends_on:
      postgres:
        condition: service_healthy
      redis:
        condition: service_healthy

  # Fetches the language resources while the site is already open, and makes the daily backups.
  fetcher:
    <<: *caifen
    command: caifen prepare --watch
    # Converting a model must not slow a class down.
    cpu_shares: 128

  web:
    <<: *caifen
    command: >-
      granian --interface=asginl --host=0.0.0.0 --port=8000 --workers=${CAIFEN_WEB_PROCESSES:-2}
      --backpressure=10000 --no-ws --respawn-failed-workers grading_site.asgi:application
    ulimits:
      nofile: 16384
    ports:
      - ${CAIFEN_LISTEN:-127.0.0.1:8000}:8000
    healthcheck:
      test: no_proxy=* python -c "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz', timeout=5)"
      interval: 15s
      start_period: 60s

  worker:
    <<: *caifen
    command: >-
      celery --app=grading_site.jobs.celery worker --queues=waiting,bulk
      --without-gossip --without-mingle --without-heartbeat
    environment:
      <<: *environment
      CAIFEN_HEARTBEAT_FILE: /tmp/heartbeat
    # Grading can wait a moment for a core; a student's save cannot.
    cpu_shares: 128
    deploy:
      replicas: ${CAIFEN_WORKERS:-2}
    healthcheck:
      test: find /tmp/heartbeat -mmin -1 | grep -q .
      interval: 30s
      start_period: 60s

  beat:
    <<: *caifen
    command: celery --app=grading_site.jobs.celery beat --schedule=/tmp/beat-schedule
    healthcheck:
      test: find /tmp/beat-schedule* -mmin -2 | grep -q .
      interval: 30s
      start_period: 60s

  postgres:
    image: postgres:17-alpine
    restart: unless-stopped
    environment:
      POSTGRES_USER: caifen
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: pg_isready -h 127.0.0.1 -U caifen
      interval: 5s
      retries: 12

  redis:
    image: redis:7-alpine
    restart: unless-stopped
    # Nothing in Redis needs to survive: the database says what is left to do.
    command: [redis-server, --save, "", --appendonly, "no"]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  data:
  postgres:
  resources:
