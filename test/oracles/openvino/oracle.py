"""Saves models as IR, and records what the real OpenVINO gives for them."""

import base64
import json
import sys
from pathlib import Path

# Importing OpenVINO reports itself to a server, unless this module cannot be imported.
sys.modules["openvino_telemetry"] = None

import numpy as np
import openvino as ov

core = ov.Core()
# Otherwise some processors compute in 16 bits.
EXACT = {"INFERENCE_PRECISION_HINT": "f32", "EXECUTION_MODE_HINT": "ACCURACY", "INFERENCE_NUM_THREADS": 1}


def pack(array):
    if array.dtype.kind == "U":
        return {"type": "string", "shape": array.shape, "data": array.ravel().tolist()}
    held = array.astype(np.float32) if array.dtype == np.float16 else array
    return {"type": array.dtype.name, "shape": array.shape, "data": base64.b64encode(held.tobytes()).decode()}


def unpack(tensor):
    if tensor["type"] == "string":
        return np.array(tensor["data"]).reshape(tensor["shape"])
    return np.frombuffer(base64.b64decode(tensor["data"]), tensor["type"]).reshape(tensor["shape"]).copy()


def describe(port):
    shape = [dim.get_length() if dim.is_static else None for dim in port.partial_shape]
    return {"name": port.any_name, "aliases": sorted(port.names - {port.any_name}), "shape": shape}


def record(path, runs, reshape=False):
    """Runs each list of inputs in turn, on one request. With `reshape`, the model first takes the inputs' shapes."""
    model = core.read_model(path)
    if reshape:
        model.reshape({index: list(array.shape) for index, array in enumerate(runs[0])})
    request = core.compile_model(model, "CPU", EXACT).create_infer_request()
    recorded = []
    for arrays in runs:
        results = request.infer(list(arrays))
        recorded.append(
            {
                "inputs": {port.any_name: pack(array) for port, array in zip(model.inputs, arrays)},
                "outputs": {port.any_name: pack(results[index]) for index, port in enumerate(model.outputs)},
            }
        )
    return {
        "path": str(path),
        "inputs": [describe(port) for port in model.inputs],
        "outputs": [describe(port) for port in model.outputs],
        "runs": recorded,
    }


if __name__ == "__main__":
    requests = json.load(sys.stdin)
    answers = [
        record(Path(each["path"]), [[unpack(tensor) for tensor in run] for run in each["runs"]], each.get("reshape"))
        for each in requests
    ]
    json.dump(answers, sys.stdout)
