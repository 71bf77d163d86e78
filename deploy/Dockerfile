# From the repository's root:
#   docker build -f deploy/Dockerfile -t inferloom .
#   docker build -f deploy/Dockerfile -t inferloom:cuda --target cuda .
#   docker build -f deploy/Dockerfile -t inferloom:python --target python .

# onnxruntime-node needs glibc, so not Alpine.
ARG NODE_IMAGE=node:24-bookworm-slim
# The provider that onnxruntime-node 1.31 fetches links CUDA 13, though its README says 12.
ARG CUDA_IMAGE=nvidia/cuda:13.0.2-cudnn-runtime-ubuntu24.04

FROM ${NODE_IMAGE} AS packed
WORKDIR /source
COPY . .
RUN npm pack --pack-destination /tmp

FROM ${NODE_IMAGE} AS installed
WORKDIR /opt/inferloom
COPY --from=packed /tmp/inferloom-*.tgz inferloom.tgz
# Without scripts, onnxruntime-node does not fetch CUDA's provider. Its binaries for other platforms are 250 MB.
RUN npm install --prefix . --ignore-scripts --no-audit --no-fund ./inferloom.tgz onnxruntime-node@1.31.1 \
 && find node_modules/onnxruntime-node/bin/napi-v6 -mindepth 2 -maxdepth 2 \
      ! -path "*/linux/$(node -p process.arch)" -exec rm -r {} + \
 && rm inferloom.tgz

FROM installed AS installed-cuda
RUN node node_modules/onnxruntime-node/script/install.js --onnxruntime-node-install

FROM ${CUDA_IMAGE} AS cuda
COPY --from=installed /usr/local/bin/node /usr/local/bin/node
COPY --from=installed-cuda /opt/inferloom /opt/inferloom
ENV PATH=/opt/inferloom/node_modules/.bin:$PATH INFERLOOM_CACHE=/cache INFERLOOM_HOST=0.0.0.0 HEALTH_PORT=8080
RUN install -d -o 1000 -g 1000 /cache
USER 1000:1000
VOLUME /cache
WORKDIR /config
EXPOSE 8080 8081
HEALTHCHECK --interval=10s --start-period=5m \
  CMD ["node", "-e", "process.env.NODE_TLS_REJECT_UNAUTHORIZED = 0; const get = (scheme) => fetch(`${scheme}://127.0.0.1:${process.env.HEALTH_PORT}/v2/health/ready`); get('http').catch(() => get('https')).then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["inferloom"]
CMD ["serve", "-c", "faces", "--host", "0.0.0.0", "--port", "8080", "--grpc-port", "8081", "--backend", "cuda"]

FROM ${NODE_IMAGE} AS runtime
COPY --from=installed /opt/inferloom /opt/inferloom
ENV PATH=/opt/inferloom/node_modules/.bin:$PATH INFERLOOM_CACHE=/cache INFERLOOM_HOST=0.0.0.0 HEALTH_PORT=8080
RUN install -d -o 1000 -g 1000 /cache
USER 1000:1000
VOLUME /cache
WORKDIR /config
EXPOSE 8080 8081
HEALTHCHECK --interval=10s --start-period=5m \
  CMD ["node", "-e", "process.env.NODE_TLS_REJECT_UNAUTHORIZED = 0; const get = (scheme) => fetch(`${scheme}://127.0.0.1:${process.env.HEALTH_PORT}/v2/health/ready`); get('http').catch(() => get('https')).then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["inferloom"]
CMD ["serve", "-c", "faces", "--host", "0.0.0.0", "--port", "8080", "--grpc-port", "8081"]

FROM runtime AS python
ARG PYTHON_PACKAGES=numpy
USER root
RUN apt-get update && apt-get install -y --no-install-recommends python3-venv && rm -r /var/lib/apt/lists \
 && python3 -m venv /opt/python && /opt/python/bin/pip install --no-cache-dir ${PYTHON_PACKAGES}
ENV PATH=/opt/python/bin:$PATH
USER 1000:1000

# The last, so it is the default.
FROM runtime AS cpu
