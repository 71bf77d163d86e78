"""Writes the schema that ovmsclient was built from, so that the Go stubs owe nothing to the server's own."""
import re
import sys

from google.protobuf import text_format
from google.protobuf.descriptor_pb2 import FileDescriptorSet
from ovmsclient.tfs_compat.protos.tensorflow_serving.apis import model_service_pb2, prediction_service_pb2

files = FileDescriptorSet()


def add(descriptor):
    if any(file.name == descriptor.name for file in files.file):
        return
    for dependency in descriptor.dependencies:
        add(dependency)
    file = files.file.add()
    descriptor.CopyToProto(file)
    if not file.name.startswith('google/'):
        file.options.go_package = 'client/serving'


add(prediction_service_pb2.DESCRIPTOR)
add(model_service_pb2.DESCRIPTOR)
# ovmsclient renames the packages, so as to load beside TensorFlow, and writes the real names into its calls.
text = re.sub(r'(package: "|"\.)ovmsclient', r'\1tensorflow', text_format.MessageToString(files))
with open(sys.argv[1], 'wb') as file:
    file.write(text_format.Parse(text, FileDescriptorSet()).SerializeToString())
