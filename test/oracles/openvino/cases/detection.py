import numpy as np
import openvino.opset1 as ops1
import openvino.opset13 as ops

from .case import PICTURE, case, f32, floats, i64

size = lambda x: ops.slice(ops.shape_of(x), [2], [4], [1])
VARIANCE = [0.1, 0.15, 0.2, 0.25]


def priors(op, attributes, **options):
    build = lambda grid, picture: op(size(grid), size(picture), {"offset": 0.4, **attributes})
    inputs, resized = [floats(1, 1, 3, 4), floats(1, 1, 30, 50)], [floats(1, 1, 5, 2), floats(1, 1, 64, 40)]
    case(f"{op.__module__.split('.')[1]} {op.__name__} {attributes}", build, *inputs, free=PICTURE, resized=resized, **options)


USUAL = {"min_size": [8.0, 14.0], "max_size": [12.0, 20.0], "aspect_ratio": [2.0, 1.0, 3.0], "scale_all_sizes": True}
priors(ops1.prior_box, {**USUAL, "flip": True, "variance": VARIANCE})
priors(ops1.prior_box, {**USUAL, "clip": True, "step": 9.0, "variance": [0.3]})
priors(ops.prior_box, {**USUAL, "min_max_aspect_ratios_order": False})
MXNET = {"min_size": [0.2, 0.4], "aspect_ratio": [1.0, 2.0], "scale_all_sizes": False}
priors(ops.prior_box, {**MXNET, "step": 0.3})
priors(ops.prior_box, MXNET, edit=lambda xml: xml.replace('step="0"', 'step="-1"'))
DENSE = {"fixed_size": [16.0, 32.0], "density": [2.0, 1.0], "step": 12.0, "scale_all_sizes": True}
priors(ops.prior_box, {**DENSE, "fixed_ratio": [2.0]})
priors(ops.prior_box, {**DENSE, "aspect_ratio": [2.0], "flip": True})
CLUSTERS = {"width": [9.0, 20.0, 31.0], "height": [14.0, 8.0, 40.0]}
priors(ops.prior_box_clustered, {**CLUSTERS, "clip": False, "variance": VARIANCE})
priors(ops.prior_box_clustered, {**CLUSTERS, "clip": True, "step": 11.0})
priors(ops.prior_box_clustered, {**CLUSTERS, "clip": False, "step_w": 7.0, "step_h": 12.0, "variance": [0.2]})

COUNT, CLASSES = 40, 4


def detections(changes, op=ops.detection_output, images=2, prior_sets=1, is_refined=False, spread=1):
    attributes = {
        "code_type": "caffe.PriorBoxParameter.CENTER_SIZE",
        "confidence_threshold": 0.3,
        "keep_top_k": [30],
        "nms_threshold": 0.4,
        "normalized": True,
        "top_k": 20,
        **changes,
    }
    near = floats(prior_sets, 1, COUNT, 2, least=-0.1, most=0.7)
    boxes = np.concatenate([near, near + floats(*near.shape, least=0.2, most=0.5)], 3)
    if not attributes["normalized"]:
        boxes = np.concatenate([boxes[..., :1] * 0, boxes * f32([200, 100, 200, 100])], 3)
    if not attributes.get("variance_encoded_in_target"):
        boxes = np.concatenate([boxes, floats(*boxes.shape, least=0.1, most=0.2)], 1)
    sets = 1 if attributes.get("share_location", True) else CLASSES
    offsets = lambda: floats(images, COUNT * sets * 4, least=-spread, most=spread)
    inputs = [offsets(), floats(images, COUNT * CLASSES, least=0, most=1), boxes.reshape(*boxes.shape[:2], -1)]
    if is_refined:
        inputs += [floats(images, COUNT * 2, least=0, most=1), offsets()]
    name = f"detection_output {changes}, {images} images, {prior_sets} sets of priors, spread {spread}"
    case(name, lambda a, b, c, *more: op(a, b, c, attributes, *more), *inputs, free=(0, 2))


for changes in [
    {},
    {"keep_top_k": [200]},
    {"keep_top_k": [-1]},
    {"keep_top_k": [-1], "top_k": -1},
    {"keep_top_k": [3], "top_k": 400},
    {"confidence_threshold": 1.5},
    {"background_label_id": 1},
    {"background_label_id": -1},
    {"clip_before_nms": True},
    {"clip_after_nms": True},
    {"share_location": False},
    {"decrease_label_id": True},
    {"variance_encoded_in_target": True},
    {"code_type": "caffe.PriorBoxParameter.CORNER"},
    {"normalized": False, "input_width": 200, "input_height": 100, "variance_encoded_in_target": True},
]:
    detections(changes)
detections({"code_type": "caffe.PriorBoxParameter.CORNER"}, spread=4)
detections({"num_classes": CLASSES}, op=ops1.detection_output, images=1)
detections({}, images=3, prior_sets=3)
detections({"objectness_score": 0.4}, is_refined=True, images=1)

ANCHORS = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]
case("region_yolo of version 2", lambda x: ops.region_yolo(x, 4, 3, 3, True, [], 1, 3, ANCHORS), floats(2, 24, 3, 4), free=PICTURE)
case("region_yolo of version 3", lambda x: ops.region_yolo(x, 4, 3, 3, False, [0, 2], 1, 3, ANCHORS), floats(2, 16, 3, 4), free=PICTURE)

for encoding, sorts in [("corner", True), ("center", False)]:
    limits = [ops.constant(i64(5)), ops.constant(f32([0.3])), ops.constant(f32([0.4]))]
    build = lambda a, b, e=encoding, s=sorts, limits=limits: ops.non_max_suppression(a, b, *limits, box_encoding=e, sort_result_descending=s)
    case(f"non_max_suppression {encoding}", build, floats(2, 20, 4, least=0, most=1), floats(2, 3, 20, least=0, most=1), free=(0, 1))
