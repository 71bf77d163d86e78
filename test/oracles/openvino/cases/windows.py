import openvino.opset1 as ops1
import openvino.opset13 as ops
import openvino.opset14 as ops14
from openvino.utils.node_factory import NodeFactory

from .case import PICTURE, case, f32, floats, i64, random, weights

PADDINGS = ["explicit", "explicit", "valid", "same_upper", "same_lower"]
pair = lambda least, most: random.integers(least, most, 2, endpoint=True).tolist()
skips = lambda kernel, strides, padding: "same" in padding and any(k < s for k, s in zip(kernel, strides))


def convolutions(index):
    kernel, strides, padding = pair(1, 4), pair(1, 3), PADDINGS[index % 5]
    dilations = pair(1, 2) if index % 2 else [1, 1]
    pads, x = [pair(0, 2), pair(0, 2)], floats(2, 4, *pair(8, 11))
    name = f"{kernel} by {strides}, dilated {dilations}, {padding} {pads}"
    free = (0,) if skips(kernel, strides, padding) or (index % 2 and "same" in padding) else PICTURE
    window = [strides, *pads, dilations, padding]
    case(f"convolution {name}", lambda x: ops.convolution(x, weights(3, 4, *kernel), *window), x, free=free)
    case(f"group_convolution {name}", lambda x: ops.group_convolution(x, weights(2, 3, 2, *kernel), *window), x, free=free)

    size = i64(*[n * stride for n, stride in zip(x.shape[2:], strides)]) if index % 3 == 0 else None
    extra = [int(random.integers(stride)) for stride in strides]
    back = dict(pads_begin=pads[0], pads_end=pads[1], dilations=dilations, auto_pad=padding, output_padding=extra)
    name = f"{name}, and {extra} to {size}"
    free = PICTURE if size is None else (0,)
    for op, shape in [(ops.convolution_backprop_data, (4, 3)), (ops.group_convolution_backprop_data, (2, 2, 3))]:
        filters = weights(*shape, *kernel)
        case(f"{op.__name__} {name}", lambda x, op=op, w=filters: op(x, w, strides, size, **back), x, free=free)


def pools(index):
    kernel, strides, padding = pair(2, 4), pair(1, 3), PADDINGS[index % 5]
    pads, x = [pair(0, 1), pair(0, 1)], floats(2, 3, *pair(6, 11))
    rounding = ["floor", "ceil", "ceil", "ceil_torch"][index % 4]
    name = f"{kernel} by {strides}, {padding} {pads}, {rounding}, on {x.shape[2:]}"
    # On a free size, no window is left that holds only padding.
    may_overshoot = rounding == "ceil" and any(s + pad > k for s, pad, k in zip(strides, pads[1], kernel))
    excludes = index % 3 == 0 and not may_overshoot
    free = (0,) if may_overshoot or skips(kernel, strides, padding) else PICTURE
    if rounding == "ceil_torch":
        maximum = lambda x: [ops14.max_pool(x, strides, [1, 1], *pads, kernel, rounding, padding).output(0)]
    else:
        maximum = lambda x: ops1.max_pool(x, strides, *pads, kernel, rounding, padding)
    average = ops14.avg_pool if rounding == "ceil_torch" else ops1.avg_pool
    case(f"max_pool {name}", maximum, x, free=free)
    case(f"avg_pool {name}, {excludes}", lambda x: average(x, strides, *pads, kernel, excludes, rounding, padding), x, free=free)


for index in range(30):
    convolutions(index)
for index in range(40):
    pools(index)

x = floats(2, 3, 8, 6)
case("convolution in 1D", lambda x: ops.convolution(x, weights(2, 3, 3), [2], [1], [0], [1]), floats(2, 3, 9))
case("convolution in 3D", lambda x: ops.convolution(x, weights(2, 3, 2, 2, 2), *[[1] * 3] * 4), floats(1, 3, 4, 4, 4))
case("dilated max_pool", lambda x: [ops.max_pool(x, [1, 2], [2, 2], [2, 1], [2, 1], [2, 2]).output(0)], x, free=PICTURE)
padded = lambda x: ops.pad(x, i64(0, 0, 1, 1), i64(0, 0, 1, 1), "constant")
case("max_pool after a pad", lambda x: ops1.max_pool(padded(x), [2, 2], [0, 0], [0, 0], [3, 3]), x - 2, free=PICTURE)
case("max_pool that rounds up past the edge", lambda x: ops1.max_pool(x, [2, 2], [0, 0], [0, 0], [1, 1], "ceil"), x)
for size in [(1, 1), (4, 2), (3, 4)]:
    case(f"adaptive_avg_pool {size}", lambda x, size=size: ops.adaptive_avg_pool(x, i64(*size)), x)
for size in [(1, 1), (4, 2)]:
    case(f"adaptive_max_pool {size}", lambda x, size=size: [ops.adaptive_max_pool(x, i64(*size), "i32").output(0)], x)

for a, b, flips in [
    ((2, 3), (4, 3), (False, True)),
    ((3, 2), (3, 4), (True, False)),
    ((2, 5, 2, 3), (5, 4, 3), (False, True)),
    ((3,), (2, 3, 4), (False, False)),
    ((2, 3), (3,), (False, True)),
]:
    case(f"matmul {a} {b} {flips}", lambda a, b, flips=flips: ops.matmul(a, b, *flips), floats(*a), floats(*b))

for mode in ["nearest", "linear", "cubic"]:
    for aligns in [False, True]:
        for size in [(16, 12), (11, 13), (5, 4)]:
            attributes = {"axes": [2, 3], "mode": mode, "align_corners": aligns}
            build = lambda x, size=size, attributes=attributes: ops1.interpolate(x, i64(*size), attributes)
            case(f"interpolate of opset1 {mode} {aligns} {size}", build, x)
for grid in ["half_pixel", "pytorch_half_pixel", "asymmetric", "tf_half_pixel_for_nn", "align_corners"]:
    for mode in ["nearest", "linear", "linear_onnx", "cubic"]:
        options = dict(coordinate_transformation_mode=grid, axes=i64(2, 3))
        build = lambda x, mode=mode, options=options: ops.interpolate(x, i64(13, 5), mode, "sizes", **options)
        case(f"interpolate {mode} {grid}", build, x, free=PICTURE)
for rounding in ["round_prefer_floor", "round_prefer_ceil", "floor", "ceil", "simple"]:
    for scales in [(2, 4), (0.5, 0.8)]:
        options = dict(nearest_mode=rounding, axes=i64(2, 3))
        build = lambda x, s=scales, options=options: ops.interpolate(x, f32(s), "nearest", "scales", **options)
        case(f"interpolate {rounding} by {scales}", build, x, free=PICTURE)
for mode in ["sizes", "scales"]:
    given = [ops.constant(each) for each in [i64(7, 9), f32([0.7, 1.5]), i64(2, 3)]]
    attributes = {"mode": "linear_onnx", "shape_calculation_mode": mode}
    build = lambda x, given=given, a=attributes: NodeFactory("opset4").create("Interpolate", [x, *given], a)
    case(f"interpolate of opset4 by {mode}", build, floats(1, 2, 10, 6))
build = lambda x: ops.interpolate(x, i64(2, 3, 20, 9), "linear_onnx", "sizes", pads_begin=[0, 0, 1, 0], pads_end=[0, 0, 1, 2])
case("interpolate with pads", build, x)
