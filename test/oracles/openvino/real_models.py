"""Makes IR files of two real networks: real_models.py FOLDER DETECTOR.onnx RESNET.onnx"""

import sys
from pathlib import Path

from oracle import ov

import openvino.opset13 as ops
from openvino.preprocess import PrePostProcessor

# The sides of the detector's priors on each of its four grids, in pixels.
SIDES = [[10.0, 16.0, 24.0], [32.0, 48.0], [64.0, 96.0], [128.0, 192.0, 256.0]]
VARIANCE = [0.1, 0.1, 0.2, 0.2]


def finish(output, source, names, mean, scale):
    """Like Open Model Zoo's models, the result takes BGR from 0 to 255."""
    model = ov.Model([output.output(0)], source.get_parameters())
    steps = PrePostProcessor(model)
    steps.input().tensor().set_layout(ov.Layout("NCHW"))
    steps.input().preprocess().reverse_channels().mean(mean).scale(scale)
    model = steps.build()
    model.input().tensor.set_names({names[0]})
    model.output().tensor.set_names({names[1]})
    return model


def detector(path):
    """Ultra-Light-Fast-Generic-Face-Detector, with its own decoding replaced by priors and a DetectionOutput."""
    source = ov.convert_model(path)
    named = {name: output for node in source.get_ops() for output in node.outputs() for name in output.names}
    size = lambda x: ops.slice(ops.shape_of(x), [2], [4], [1])
    picture = size(source.get_parameters()[0])
    # Each head is a convolution, then a transpose and a reshape.
    offsets = named["460"]
    grids = [head.node.input_value(0).node.input_value(0) for head in offsets.node.input_values()]
    common = {"offset": 0.5, "variance": VARIANCE}
    priors = [
        ops.prior_box(size(grid), picture, {"min_size": sides, "scale_all_sizes": True, **common})
        if level % 2
        else ops.prior_box_clustered(size(grid), picture, {"width": sides, "height": sides, "clip": False, **common})
        for level, (grid, sides) in enumerate(zip(grids, SIDES))
    ]
    found = ops.detection_output(
        ops.reshape(offsets, [0, -1], True),
        ops.reshape(named["scores"], [0, -1], True),
        ops.unsqueeze(ops.concat(priors, 1), [0]),
        {
            "code_type": "caffe.PriorBoxParameter.CENTER_SIZE",
            "confidence_threshold": 0.1,
            "keep_top_k": [200],
            "nms_threshold": 0.3,
            "normalized": True,
            "top_k": 400,
        },
    )
    model = finish(found, source, ["input", "output"], 127.0, 128.0)
    model.reshape([1, 3, 300, 300])
    return model


def embedder(path):
    """ResNet-18 without its classifier."""
    source = ov.convert_model(path, input=[1, 3, 112, 112])
    classifier = next(node for node in source.get_ordered_ops() if node.get_type_name() == "MatMul")
    features = classifier.input_value(0).node
    return finish(features, source, ["input.1", "338"], [123.675, 116.28, 103.53], [58.395, 57.12, 57.375])


folder, detector_path, resnet_path = map(Path, sys.argv[1:])
for name, model in {"detector": detector(detector_path), "embedder": embedder(resnet_path)}.items():
    for suffix, is_half in {"": False, "-fp16": True}.items():
        ov.save_model(model, folder / f"{name}{suffix}" / "1" / f"{name}.xml", compress_to_fp16=is_half)
