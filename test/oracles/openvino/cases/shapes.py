import numpy as np
import openvino.opset1 as ops1
import openvino.opset13 as ops
import openvino.opset15 as ops15

from .case import PICTURE, case, f32, floats, i64, wholes

x = floats(2, 4, 6, 6)
ALL = (0, 1, 2, 3)


def moved(name, build, free=PICTURE):
    """Once on an input, and once on a constant, where the translation does the work itself."""
    case(name, build, x, free=free)
    case(f"{name}, folded", lambda one: [ops.multiply(each, one) for each in build(ops.constant(x)).outputs()], f32([1]))


moved("reshape", lambda x: ops.reshape(x, i64(0, -1, 3), True))
moved("reshape without special zero", lambda x: ops.reshape(x, i64(-1, 4, 9), False))
moved("unsqueeze", lambda x: ops.unsqueeze(x, i64(0, -2)))
moved("squeeze", lambda x: ops.squeeze(ops.unsqueeze(x, i64(1, 3)), i64(-3, 1)))
moved("squeeze of all", lambda x: ops15.squeeze(ops.unsqueeze(x, i64(1, 3))), free=())
moved("transpose", lambda x: ops.transpose(x, i64(0, 3, 1, 2)))
moved("transpose with no order", lambda x: ops.transpose(x, i64()))
moved("concat", lambda x: ops.concat([x, ops.negative(x), x], -2))
moved("split", lambda x: ops.split(x, 2, 3))
moved("variadic_split", lambda x: ops.variadic_split(x, -1, i64(1, 2, 3)))
moved("variadic_split with -1", lambda x: ops.variadic_split(x, 2, i64(1, -1, 2)))
moved("slice", lambda x: ops.slice(x, i64(1, -1), i64(2**63 - 1, -(2**63)), i64(2, -2), i64(2, 3)))
moved("slice without axes", lambda x: ops.slice(x, i64(0, -3), i64(9, -1), i64(1, 1)), free=ALL)
for name, bounds, masks in [
    ("masks", [(0, 1, 5, 1), (0, 3, 0, 0), (1, 1, -2, 2)], [[1, 0, 0, 0], [1, 0, 0, 1]]),
    ("backwards", [(0, 0), (0, 0), (1, -1)], [[1, 1], [1, 1]]),
    ("new axes", [(0, 0, 1, 0), (0, 0, 3, 0), (1,) * 4], [[1, 0, 0, 0], [1, 0, 0, 0], [0, 1, 0, 1]]),
    ("shrunk axes", [(0, -1, 2), (0, 0, 3), (1,) * 3], [[1, 0, 0], [1, 0, 0], [0] * 3, [0, 1, 1]]),
    ("an ellipsis", [(0, 1, 0), (0, 4, 0), (1, 1, 1)], [[0] * 3, [0] * 3, [0, 0, 1], [0] * 3, [1, 0, 0]]),
]:
    moved(f"strided_slice with {name}", lambda x, b=bounds, m=masks: ops.strided_slice(x, *[i64(*each) for each in b], *m))
moved("gather", lambda x: ops.gather(x, np.int32([[0, -1], [2, 2]]), 1))
moved("gather of opset1", lambda x: ops1.gather(x, np.int64(3), -1))
moved("tile", lambda x: ops.tile(x, i64(2, 1, 3)))
moved("broadcast", lambda x: ops.broadcast(x, i64(3, 1, 1, 1, 1), broadcast_spec="BIDIRECTIONAL"))
moved("scatter_update", lambda x: ops.scatter_update(x, i64(3, 0), floats(2, 2, 6, 6), 1), free=())
for mode in ["constant", "edge", "reflect"]:
    case(f"pad {mode}", lambda x, mode=mode: ops.pad(x, i64(0, 0, 1, 2), i64(0, 1, 3, 0), mode, f32(7)), x, free=PICTURE)
case("pad that cuts", lambda x: ops.pad(x, i64(0, 0, -1, 2), i64(0, 0, 1, -2), "constant"), x, free=PICTURE)
case("broadcast of numpy", lambda x: ops.broadcast(x, i64(2, 3, 4)), floats(3, 1))
case("broadcast of axes", lambda x: ops.broadcast(x, i64(2, 3, 4), i64(1), "EXPLICIT"), floats(3))
case("gather in batches", lambda x, i: ops.gather(x, i, 1, 1), x, wholes(2, 3, least=0, most=3))
case("gather_nd", lambda x, i: ops.gather_nd(x, i, 1), x, wholes(2, 3, 2, least=0, most=3))
case("gather_elements", lambda x, i: ops.gather_elements(x, i, 1), x, wholes(2, 3, 6, 6, least=0, most=3))
case("scatter_update of given places", lambda x, i, u: ops.scatter_update(x, i, u, 2), x, i64(4, 1), floats(2, 4, 2, 6))
case("scatter_nd_update", lambda x: ops15.scatter_nd_update(x, np.int32([[0, 1], [1, 3]]), floats(2, 6, 6)), x)

length = lambda x, axis: ops.gather(ops.shape_of(x), np.int64(axis), 0)
case("shape_of", lambda x: [ops1.shape_of(x), ops.shape_of(x, "i32")], x, free=ALL)
case("range", lambda x: ops.range(np.int64(1), length(x, 2), np.int64(2), "f32"), x, free=ALL)
case("range of opset1", lambda x: ops1.range(length(x, 2), np.int64(0), np.int64(-2)), x, free=ALL)


def flatten(x):
    rest = ops.reduce_prod(ops.gather(ops.shape_of(x), i64(1, 2, 3), 0), i64(0), True)
    return ops.reshape(x, ops.concat([ops.unsqueeze(length(x, 0), 0), rest], 0), False)


def enlarge(x):
    size = ops.convert(ops.slice(ops.shape_of(x), [2], [4], [1]), "f32")
    return ops.interpolate(x, ops.convert(ops.floor(ops.multiply(size, f32(1.5))), "i32"), "linear_onnx", "sizes", axes=i64(2, 3))


for build in [flatten, enlarge]:
    case(f"a computed shape: {build.__name__}", build, x, free=PICTURE, resized=[floats(3, 4, 5, 8)])
dense = lambda x: ops.matmul(ops.reshape(x, i64(1, -1), False), floats(5, 12), False, True)
case("a fixed batch before a dense layer", dense, floats(1, 3, 2, 2), resized=[floats(4, 3, 2, 2)])
case("a fixed length of a list", lambda x: ops.reshape(x, i64(6), False), floats(2, 3), resized=[floats(4, 3)])

for mode in ["blocks_first", "depth_first"]:
    case(f"depth_to_space {mode}", lambda x, mode=mode: ops.depth_to_space(x, mode, 2), floats(2, 8, 3, 2), free=PICTURE)
    case(f"space_to_depth {mode}", lambda x, mode=mode: ops.space_to_depth(x, mode, 2), x, free=PICTURE)
case("reorg_yolo", lambda x: ops.reorg_yolo(x, [2]), floats(2, 8, 4, 6), free=PICTURE)
case("shuffle_channels", lambda x: ops.shuffle_channels(x, 1, 2), floats(2, 6, 2, 3), free=PICTURE)
case("space_to_batch", lambda x: ops.space_to_batch(x, i64(1, 1, 2, 3), i64(0, 0, 1, 0), i64(0, 0, 1, 3)), x, free=PICTURE)
build = lambda x: ops.batch_to_space(x, i64(1, 1, 2, 3), i64(0, 0, 1, 0), i64(0, 0, 1, 2))
case("batch_to_space", build, floats(12, 2, 3, 2), free=PICTURE)
