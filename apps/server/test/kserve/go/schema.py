"""Writes the schema that tritonclient was built from, so that the Go stubs owe nothing to the server's own."""
import sys

from google.protobuf.descriptor_pb2 import FileDescriptorSet
from tritonclient.grpc import model_config_pb2, service_pb2

files = FileDescriptorSet()
for module in (model_config_pb2, service_pb2):
    module.DESCRIPTOR.CopyToProto(files.file.add())
with open(sys.argv[1], 'wb') as file:
    file.write(files.SerializeToString())
