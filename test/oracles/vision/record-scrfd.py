"""Makes small networks with SCRFD's inputs and outputs, and records what InsightFace decodes from them, for scrfd.test.ts.

Needs insightface. Run: python test/oracles/vision/record-scrfd.py && npm run format
"""
import json
from pathlib import Path

import numpy as np
import onnx
from insightface.model_zoo.scrfd import SCRFD
from onnx import TensorProto, helper, numpy_helper
from PIL import Image

HERE = Path(__file__).parent
PICTURE = HERE / "../../node_modules/@vladmandic/face-api/demo/sample2.jpg"
# A wide part and a tall one, as left, top, width and height.
PARTS = [[300, 100, 901, 533], [500, 200, 333, 701]]
# Each head's width, the spread of its weights, and its bias.
HEADS = [(1, 1.2, -1.9), (4, 0.3, 2.5), (10, 1.0, 0.0)]


def make_network(name, strides, anchors, size=None):
    """With no size, it is as the published files are: any size goes in, but the outputs are declared for 640×640."""
    random = np.random.default_rng(len(strides))
    nodes, weights, outputs = [], [], []
    width, height = size or (640, 640)
    batch = [1] if size else []

    def add(op, inputs, **attributes):
        nodes.append(helper.make_node(op, inputs, [str(400 + len(nodes))], **attributes))
        return nodes[-1].output[0]

    def constant(array):
        weights.append(numpy_helper.from_array(array, f"w{len(weights)}"))
        return weights[-1].name

    levels = [add("AveragePool", ["input.1"], kernel_shape=[s, s], strides=[s, s]) for s in strides]
    for length, spread, bias in HEADS:
        for stride, level in zip(strides, levels):
            filters = random.normal(0, spread / 3, (anchors * length, 3, 3, 3)).astype(np.float32)
            filters = (filters - filters.mean(axis=(2, 3), keepdims=True)) * (2 if size else 1)
            biases = np.full(anchors * length, bias, np.float32)
            head = add("Conv", [level, constant(filters), constant(biases)], pads=[1] * 4)
            head = add("Transpose", [head], perm=[0, 2, 3, 1])
            head = add("Reshape", [head, constant(np.array([*batch, -1, length]))])
            rows = (width // stride) * (height // stride) * anchors
            head = add("Sigmoid", [head]) if length == 1 else head
            outputs.append(helper.make_tensor_value_info(head, TensorProto.FLOAT, [*batch, rows, length]))
    image = helper.make_tensor_value_info("input.1", TensorProto.FLOAT, [1, 3, *((height, width) if size else "??")])
    graph = helper.make_graph(nodes, name, [image], outputs, weights)
    path = HERE / f"recorded/{name}.onnx"
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 11)], ir_version=6), path)
    return path


def detect(path, part):
    left, top, width, height = part
    pixels = np.array(Image.open(PICTURE).convert("RGB").crop((left, top, left + width, top + height)))
    detector = SCRFD(str(path))
    detector.prepare(-1)
    boxes, points = detector.detect(np.ascontiguousarray(pixels[..., ::-1]))
    faces = [" ".join(f"{value:.3f}" for value in [*box, *five.flatten()]) for box, five in zip(boxes, points)]
    return {"model": path.name, "part": part, "faces": faces}


paths = [
    make_network("scrfd-any-size", [8, 16, 32], 2),
    make_network("scrfd-five-levels", [8, 16, 32, 64, 128], 1, (384, 256)),
]
(HERE / "recorded/scrfd.json").write_text(json.dumps([detect(path, part) for path in paths for part in PARTS], indent=2))
