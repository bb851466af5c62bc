FROM python:3.12-slim AS build
COPY . /src
RUN python -m venv /opt/docshell \
    && /opt/docshell/bin/pip install --no-cache-dir "/src[bedrock,office,ollama,openrouter,opensearch,pdf,postgres]"

FROM python:3.12-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends git openssh-client \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home docshell \
    && install -d -o docshell /site /site/.docshell /models
COPY --from=build /opt/docshell /opt/docshell
ENV PATH=/opt/docshell/bin:$PATH HF_HOME=/models DOCSHELL_SERVER_HOST=0.0.0.0
USER docshell
# docshell.toml is read from here, and the data folder lies beside it.
WORKDIR /site
EXPOSE 3333
CMD ["docshell", "serve"]
