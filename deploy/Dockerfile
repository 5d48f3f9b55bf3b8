# From the root of a clone: docker build -f deploy/Dockerfile -t surefoot .
FROM python:3.12-slim AS build
WORKDIR /source
COPY pyproject.toml requirements.lock README.md LICENSE runner.py state.py ./
COPY graph graph
COPY nodes nodes
COPY surefoot surefoot
RUN python -m venv /opt/surefoot \
    && /opt/surefoot/bin/pip install --no-cache-dir -c requirements.lock ".[postgres]"

# The Ollama that Surefoot can install by itself is too old for the default model.
FROM ollama/ollama:0.40.16 AS ollama
# Each of these folders holds the libraries for one kind of GPU, and they come to gigabytes.
RUN find /usr/lib/ollama -mindepth 1 -maxdepth 1 -type d -exec rm -r {} +

FROM python:3.12-slim
COPY --from=ollama /usr/bin/ollama /usr/bin/ollama
COPY --from=ollama /usr/lib/ollama /usr/lib/ollama
# A Docker Space runs as user 1000.
RUN useradd --create-home --uid 1000 surefoot
COPY --from=build /opt/surefoot /opt/surefoot
USER 1000
ENV HOME=/home/surefoot \
    PATH=/opt/surefoot/bin:$PATH \
    SUREFOOT_HOME=/home/surefoot/data \
    SUREFOOT_CACHE=/home/surefoot/cache
WORKDIR /home/surefoot
EXPOSE 7860
# The first start may download a model.
HEALTHCHECK --start-period=30m CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 7860); c.request('GET', '/health'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["surefoot"]
# This refuses to start without SUREFOOT_API_KEYS, or --public added.
CMD ["serve", "--host", "0.0.0.0", "--port", "7860", "--yes"]
