"""Adds metadata to a model as TFLite's MetadataPopulator does, by the slots of metadata_schema.fbs."""

import io
import zipfile

import flatbuffers
import numpy as np
from tensorflow.lite.python import schema_py_generated as schema
from tensorflow.lite.tools import flatbuffer_utils

NORMALIZATION_OPTIONS, TENSOR_AXIS_LABELS = 1, 2


def describe(mean, deviation):
    builder = flatbuffers.Builder()

    def table(offsets, codes={}):
        builder.StartObject(8)
        for slot, offset in offsets.items():
            builder.PrependUOffsetTRelativeSlot(slot, offset, 0)
        for slot, code in codes.items():
            builder.PrependUint8Slot(slot, code, 0)
        return builder.EndObject()

    def only(item):
        builder.StartVector(4, 1, 4)
        builder.PrependUOffsetTRelative(item)
        return builder.EndVector()

    floats = lambda numbers: builder.CreateNumpyVector(np.float32(numbers))
    unit = table({1: table({0: floats(mean), 1: floats(deviation)})}, {0: NORMALIZATION_OPTIONS})
    file = table({0: builder.CreateString("names.txt")}, {2: TENSOR_AXIS_LABELS})
    subgraph = table({2: only(table({4: only(unit)})), 3: only(table({6: only(file)}))})
    builder.Finish(table({3: only(subgraph)}), b"M001")
    return builder.Output()


def with_metadata(model, mean, deviation, labels):
    parsed = flatbuffer_utils.convert_bytearray_to_object(model)
    buffer, entry = schema.BufferT(), schema.MetadataT()
    buffer.data = np.frombuffer(describe(mean, deviation), np.uint8)
    entry.name, entry.buffer = "TFLITE_METADATA", len(parsed.buffers)
    parsed.buffers.append(buffer)
    parsed.metadata.append(entry)
    file = io.BytesIO(flatbuffer_utils.convert_object_to_bytearray(parsed))
    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr(zipfile.ZipInfo("names.txt"), "\n".join(labels))
    return file.getvalue()
