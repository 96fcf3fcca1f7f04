# One image for every node, so that all have the same code and tools. This file has never been built.
# Its context is a folder with vectorark's wheel and constraints.txt. In vectorark's checkout:
#
#     pip wheel --no-deps --wheel-dir dist . && cp constraints.txt dist/
#     docker build --file pipelines/Dockerfile --tag vectorark:0.3.0 dist
FROM python:3.11-slim-bookworm

# DVC needs git, and KubeRay's health probes need wget.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends git openssh-client wget \
    && rm -rf /var/lib/apt/lists/* \
    && git config --system --add safe.directory /project

# PyPI's torch brings its own CUDA libraries. ray[default] adds the job server and the autoscaler.
COPY constraints.txt vectorark-*.whl /opt/dist/
RUN set -- /opt/dist/vectorark-*.whl \
    && pip install --no-cache-dir --constraint /opt/dist/constraints.txt "$1[train]" "ray[default]"

ENV RAY_USAGE_STATS_ENABLED=0 \
    HF_HUB_DISABLE_TELEMETRY=1 \
    HF_UPDATE_DOWNLOAD_COUNTS=0

RUN useradd --create-home --uid 1000 vectorark
USER 1000
WORKDIR /home/vectorark
