version: v2
inputs:
  - directory: src
plugins:
  - local: protoc-gen-es
    out: src
    opt: target=ts
