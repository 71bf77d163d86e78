"""Prints the node cases of ONNX's backend tests, as a line of JSON each."""

import base64
import json
import warnings

import numpy as np
import onnx
from onnx.backend.test.case.node import collect_testcases


def encoded(data):
    return base64.b64encode(data).decode()


def tensor(value):
    """None for a sequence, an optional or strings."""
    if isinstance(value, onnx.TensorProto):
        value = onnx.numpy_helper.to_array(value)
    if not isinstance(value, (np.ndarray, np.generic)) or value.dtype.kind in "OSU":
        return None
    return {"type": value.dtype.name, "shape": value.shape, "bytes": encoded(value.tobytes())}


warnings.simplefilter("ignore")
for case in collect_testcases():
    inputs, outputs = ([tensor(value) for value in values] for values in case.data_sets[0])
    fields = {"name": case.name.removeprefix("test_"), "rtol": case.rtol, "atol": case.atol}
    print(json.dumps({**fields, "model": encoded(case.model.SerializeToString()), "inputs": inputs, "outputs": outputs}))
