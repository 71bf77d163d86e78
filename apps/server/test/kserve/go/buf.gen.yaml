version: v2
plugins:
  - local: [go, tool, protoc-gen-go]
    out: .
    opt: [module=client, Mgrpc_service.proto=client/inference, Mmodel_config.proto=client/inference]
  - local: [go, tool, protoc-gen-go-grpc]
    out: .
    opt: [module=client, Mgrpc_service.proto=client/inference, Mmodel_config.proto=client/inference]
