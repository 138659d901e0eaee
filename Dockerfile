# torch's wheels bring CUDA's libraries, so the base need only expose the driver.
FROM nvidia/cuda:13.0.1-base-ubuntu24.04

# torch.compile needs the compiler.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends g++ libcairo2 python3-dev python3-venv \
    && rm -rf /var/lib/apt/lists/*

ENV PATH=/opt/venv/bin:$PATH HAID_HOME=/haid HF_HOME=/haid/huggingface NUMBA_CACHE_DIR=/haid/numba
WORKDIR /app
COPY --chown=1000:1000 . .

# pyproject.toml has the versions.
RUN python3 -m venv /opt/venv \
    && /opt/venv/bin/pip install --no-cache-dir --editable ".[study]" \
    && mkdir -p /haid \
    && chown 1000:1000 /app /haid

# Ubuntu's own first user.
USER 1000:1000
VOLUME ["/haid", "/app/results", "/app/book"]
ENTRYPOINT ["haid"]
CMD ["run", "--help"]
