FROM python:3.12-slim-trixie

# pg_dump, for backups. It must be as new as the server in docker-compose.yml.
RUN apt-get update \
    && apt-get install -y --no-install-recommends postgresql-client-17 \
    && rm -rf /var/lib/apt/lists/*

# For a package mirror: docker compose build --build-arg PIP_INDEX_URL=...
ARG PIP_INDEX_URL

WORKDIR /source
COPY requirements.txt .
RUN pip install --no-cache-dir -r requirements.txt
COPY . .
RUN pip install --no-cache-dir --no-deps . \
    && useradd --uid 1000 --create-home caifen \
    && install -d -o caifen -g caifen /data /resources

USER caifen
WORKDIR /data
ENV CAIFEN_DATA=/data CAIFEN_RESOURCES=/resources PYTHONUNBUFFERED=1
EXPOSE 8000
CMD ["caifen", "serve", "--host", "0.0.0.0"]
