"""Writes each model's float16, static int8 and dynamic int8 copies beside it, with ONNX Runtime's tools: variants.py FILE..."""

import logging
import sys
from pathlib import Path

import numpy as np
import onnx
from onnxruntime import quantization
from onnxruntime.transformers.float16 import convert_float_to_float16

logging.disable(logging.WARNING)


class Noise(quantization.CalibrationDataReader):
    """Ranges from noise serve for timing."""

    def __init__(self, image):
        shape = [dim.dim_value or (160 if axis else 1) for axis, dim in enumerate(image.type.tensor_type.shape.dim)]
        self.samples = iter([{image.name: np.random.default_rng(1).random(shape, np.float32)}])

    def get_next(self):
        return next(self.samples, None)


for path in map(Path, sys.argv[1:]):
    model = onnx.load(path)
    weights = {each.name for each in model.graph.initializer}
    inputs = [each for each in model.graph.input if each.name not in weights]
    del model.graph.input[:]
    model.graph.input.extend(inputs)
    # A scale for each channel needs opset 13.
    if model.opset_import[0].version < 13:
        model = onnx.version_converter.convert_version(model, 13)
    source = path.with_suffix(".source")
    onnx.save(model, source)
    quantization.quantize_static(source, path.with_suffix(".static.onnx"), Noise(inputs[0]), per_channel=True, activation_type=quantization.QuantType.QUInt8)
    quantization.quantize_dynamic(source, path.with_suffix(".dynamic.onnx"), weight_type=quantization.QuantType.QUInt8)
    onnx.save(convert_float_to_float16(model, keep_io_types=True), path.with_suffix(".float16.onnx"))
    source.unlink()
