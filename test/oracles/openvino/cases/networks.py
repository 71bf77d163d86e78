"""Small networks in the forms that Open Model Zoo's files have, with random weights."""

import re

import numpy as np
import openvino.opset1 as ops

from .case import PICTURE, case, f32, floats, i64, weights, wholes


def as_version_10(xml):
    """Old converters wrote no tensor names, other spellings, and attributes that OpenVINO never reads."""
    xml = re.sub(r' (output_)?names="[^"]*"', "", xml).replace('version="11"', 'version="10"')
    xml = xml.replace(' auto_pad="explicit"', ' output_padding="0,0"').replace(' auto_broadcast="numpy"', "")
    xml = xml.replace('special_zero="true"', 'special_zero="True"').replace('"true"', '"1"').replace('"false"', '"0"')
    return xml.replace(" nms_threshold=", ' eta="1.0" visualize="False" nms_threshold=').replace(", ", ",")


def conv(x, channels, side=3, stride=1, dtype=f32):
    filters = weights(channels, x.get_output_shape(0)[1], side, side).astype(dtype)
    made = ops.convolution(x, filters, [stride] * 2, [side // 2] * 2, [side // 2] * 2, [1, 1])
    return ops.add(made, floats(1, channels, 1, 1).astype(dtype))


def depthwise(x, stride=1):
    return ops.group_convolution(x, weights(x.get_output_shape(0)[1], 1, 1, 3, 3), [stride] * 2, [1, 1], [1, 1], [1, 1])


def ssd(x):
    size = lambda x: ops.strided_slice(ops.convert(ops.shape_of(x), "i32"), i64(2), i64(4), i64(1), [0], [1])
    rows = lambda x: ops.reshape(ops.transpose(x, i64(0, 2, 3, 1)), i64(0, -1), True)
    fine = ops.max_pool(ops.relu(conv(ops.multiply(x, floats(1, 3, 1, 1)), 8, stride=2)), [2, 2], [0, 0], [0, 0], [3, 3], "ceil")
    coarse = ops.clamp(conv(depthwise(fine, 2), 8, 1), 0, 6)
    common = {"offset": 0.5, "variance": [0.1, 0.1, 0.2, 0.2], "clip": False}
    priors = [
        ops.prior_box_clustered(size(fine), size(x), {"width": [6.0, 9.0], "height": [8.0, 14.0], "step": 4.0, **common}),
        ops.prior_box(size(coarse), size(x), {"min_size": [16.0], "max_size": [24.0], "scale_all_sizes": True, **common}),
    ]
    offsets, scores = [ops.concat([rows(conv(grid, 2 * n)) for grid in [fine, coarse]], 1) for n in [4, 3]]
    shares = ops.reshape(ops.softmax(ops.reshape(scores, i64(0, -1, 3), True), 2), i64(0, -1), True)
    attributes = {"num_classes": 3, "keep_top_k": [20], "top_k": 40, "nms_threshold": 0.45, "normalized": True}
    attributes |= {"code_type": "caffe.PriorBoxParameter.CENTER_SIZE", "confidence_threshold": 0.2}
    return ops.detection_output(offsets, shares, ops.concat([ops.unsqueeze(each, i64(0)) for each in priors], 2), attributes)


def embedder(x):
    stem = ops.prelu(conv(x, 8, stride=2), floats(8))
    branch = conv(ops.prelu(depthwise(stem), floats(8)), 8, 1)
    gate = ops.sigmoid(conv(ops.reduce_mean(branch, i64(2, 3), True), 8, 1))
    pooled = ops.reduce_mean(ops.add(stem, ops.multiply(branch, gate)), i64(2, 3), False)
    return ops.add(ops.matmul(pooled, weights(5, 8), False, True), floats(1, 5))


def quantised(x):
    levels = ops.fake_quantize(x, f32(-2), f32(2), f32(-2), f32(2), 256)
    # Wider weights saturate the sums of OpenVINO itself, on x86 without VNNI.
    stored = ops.convert(wholes(8, 3, 3, 3, least=-63, most=63, dtype=np.int8), "f32")
    filters = ops.multiply(ops.subtract(stored, f32(0)), floats(8, 1, 1, 1, least=0.001, most=0.002))
    return ops.relu(ops.convolution(levels, filters, [1, 1], [1, 1], [1, 1], [1, 1]))


x, resized = floats(1, 3, 32, 40), [floats(2, 3, 45, 28)]
for build in [ssd, embedder]:
    case(f"{build.__name__} of version 10", build, x, free=PICTURE, resized=resized, edit=as_version_10)
    case(f"{build.__name__} with FP16 weights", build, x, free=PICTURE, resized=resized, is_half=True)
# OpenVINO runs this one in integers, with a zero point of its own rounding.
case("a quantised convolution", quantised, x, tolerance=2e-2)


def old_types(x):
    made = conv(x, 4, dtype=np.float16)
    return [*ops.split(made, 1, 2).outputs(), ops.shape_of(made), ops.convert(ops.shape_of(x), "u8")]


as_halves = lambda xml: as_version_10(xml).replace('element_type="f32"', 'element_type="f16"')
case("names and types of version 10", lambda x: old_types(ops.convert(x, "f16")), floats(1, 3, 6, 6), edit=as_halves, tolerance=2e-3)
