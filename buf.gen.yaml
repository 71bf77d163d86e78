# `npm run protos` writes NAME_pb.ts beside each NAME.proto.
version: v2
inputs:
  - directory: .
    paths: [apps, packages]
plugins:
  - local: test/node_modules/.bin/protoc-gen-es
    out: .
    opt: target=ts
