# From the repository's root: docker build -f deploy/Dockerfile --target cpu -t textmill .
# The targets are cpu (the default), gpu, beam and dataflow.

# Beam's launcher must match the lock's apache-beam.
FROM apache/beam_python3.11_sdk:2.79.0 AS beam-launcher

FROM python:3.11-slim-trixie AS build
RUN apt-get update \
    && apt-get install -y --no-install-recommends g++ \
    && rm -rf /var/lib/apt/lists/* \
    && pip install --no-cache-dir uv==0.14.0 \
    && python -m venv /opt/textmill
ENV VIRTUAL_ENV=/opt/textmill UV_NO_CACHE=1
WORKDIR /src
COPY pyproject.toml requirements.lock ./
# As constraints, the lock fixes every version and adds none of the development tools.
RUN uv pip install --constraints requirements.lock -r pyproject.toml --extra platforms --extra pretrained
COPY README.md ./
COPY textmill textmill
RUN uv pip install --no-deps .

FROM build AS build-gpu
COPY deploy/cuda.lock ./
RUN uv pip install --no-deps -r cuda.lock

FROM python:3.11-slim-trixie AS runtime
# A new volume takes its owner from the folder that it is mounted on.
# Kubeflow's launcher keeps artifacts in the last three.
RUN useradd --create-home --uid 1000 textmill \
    && install -d -o textmill -g textmill /workspace /workspace/serving /gcs /minio /s3
ENV PATH=/opt/textmill/bin:$PATH
USER 1000:1000
WORKDIR /home/textmill
ENTRYPOINT ["textmill"]
CMD ["--help"]

# The host supplies the driver, and the CUDA libraries are wheels.
FROM runtime AS gpu
COPY --from=build-gpu /opt/textmill /opt/textmill
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility \
    LD_LIBRARY_PATH=/usr/local/nvidia/lib64

FROM runtime AS plain
COPY --from=build /opt/textmill /opt/textmill

FROM plain AS beam
COPY --from=beam-launcher /opt/apache/beam /opt/apache/beam
# Otherwise the launcher makes a new virtual environment, which lacks textmill.
ENV RUN_PYTHON_SDK_IN_DEFAULT_ENVIRONMENT=1
ENTRYPOINT ["/opt/apache/beam/boot"]

# Dataflow has the launcher write to folders that it mounts as root.
FROM beam AS dataflow
USER root

FROM plain AS cpu
