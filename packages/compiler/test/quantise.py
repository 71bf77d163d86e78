"""Writes int8 copies of a model in each form that ONNX Runtime's own tool has: quantise.py MODEL FOLDER."""

import sys

import numpy
import onnxruntime
from onnxruntime.quantization import CalibrationDataReader, QuantFormat, QuantType, quantize_static

FORMS = {
    "qdq-int8": {},
    "qdq-uint8-per-channel": {"activation_type": QuantType.QUInt8, "per_channel": True},
    "qdq-7-bit": {"activation_type": QuantType.QUInt8, "per_channel": True, "reduce_range": True},
    "qdq-uint8-weights": {"activation_type": QuantType.QUInt8, "weight_type": QuantType.QUInt8},
    "operators": {"activation_type": QuantType.QUInt8, "per_channel": True, "quant_format": QuantFormat.QOperator},
}


class Noise(CalibrationDataReader):
    def __init__(self, port):
        random = numpy.random.default_rng(1)
        shape = [1, *port.shape[1:]]
        self.samples = ({port.name: random.uniform(0, 1, shape).astype("float32")} for _ in range(4))

    def get_next(self):
        return next(self.samples, None)


model, folder = sys.argv[1:]
(port,) = onnxruntime.InferenceSession(model).get_inputs()
for name, options in FORMS.items():
    quantize_static(model, f"{folder}/{name}.onnx", Noise(port), **options)
