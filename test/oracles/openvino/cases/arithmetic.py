import numpy as np
import openvino.opset1 as ops1
import openvino.opset2 as ops2
import openvino.opset13 as ops
import openvino.opset16 as ops16

from .case import PICTURE, case, f32, floats, i64, wholes

for name in "add subtract multiply divide maximum minimum squared_difference floor_mod mod".split():
    op = getattr(ops, name)
    case(name, op, floats(2, 3, 4), floats(3, 1, least=0.5))
    case(f"{name} of integers", op, wholes(2, 6), np.int32([1, -2, 3, -4, 5, 7]))
    case(f"{name}, folded", lambda x, op=op: ops.add(x, op(wholes(6), np.int32([1, -2, 3, -4, 5, 7]))), wholes(2, 6))
for name in "equal not_equal less less_equal greater greater_equal".split():
    case(name, getattr(ops, name), wholes(4, 5, least=0, most=2, dtype=f32), wholes(5, least=0, most=2, dtype=f32))
truths = lambda *shape: floats(*shape) > 0
for name in "logical_and logical_or logical_xor".split():
    case(name, getattr(ops, name), truths(3, 4), truths(4))
case("logical_not", ops.logical_not, truths(3, 4))
case("select", ops.select, truths(3, 1), floats(3, 4), floats(4))
case("power", ops.power, floats(2, 3, least=0.1), floats(3))
case("add of bytes", ops.add, wholes(4, 9, least=0, most=255, dtype=np.uint8), wholes(9, least=0, most=255, dtype=np.uint8))
for mode in ["half_to_even", "half_away_from_zero"]:
    case(f"round {mode}", lambda x, mode=mode: ops.round(x, mode), np.arange(-3, 3, 0.25, f32))
for target in "i32 i64 u8 i8 boolean".split():
    case(f"convert to {target}", lambda x, target=target: ops.convert(x, target), floats(3, 9, least=-300, most=300))
case("convert from bytes", lambda x: ops.convert(x, "f32"), wholes(2, 5, least=0, most=255, dtype=np.uint8))
case("convert_like", lambda x: ops.convert_like(x, f32(1)), wholes(2, 5))
case("identity", ops16.identity, floats(2, 3))
case("halves in and out", lambda x: ops.add(x, np.float16(0.5)), floats(2, 3).astype(np.float16), tolerance=1e-3)
case("constants saved as halves", lambda x: ops.multiply(x, floats(40)), floats(2, 40), is_half=True)

for name in """abs sign exp erf sin cos atan tanh sigmoid negative relu softplus softsign
               hsigmoid hswish swish mish floor ceiling""".split():
    case(name, getattr(ops, name), floats(2, 20, least=-5, most=5))
for name in ["sqrt", "log"]:
    case(name, getattr(ops, name), floats(2, 5, least=0.1))
case("swish with beta", lambda x: ops.swish(x, f32(0.7)), floats(2, 5))
case("elu", lambda x: ops.elu(x, 0.7), floats(2, 5))
case("selu", lambda x: ops.selu(x, f32([1.6]), f32([1.1])), floats(2, 5))
case("hard_sigmoid", lambda x: ops.hard_sigmoid(x, f32(0.4), f32(0.3)), floats(2, 9))
case("clamp", lambda x: ops.clamp(x, -0.5, 1), floats(2, 9))
case("clamp of integers", lambda x: ops.clamp(x, -2.5, 4.5), wholes(2, 9))
case("gelu of opset2", ops2.gelu, floats(2, 9))
for mode in ["erf", "tanh"]:
    case(f"gelu {mode}", lambda x, mode=mode: ops.gelu(x, mode), floats(2, 9))
for shape in [(3,), (1,), (1, 3, 1, 1), (4,)]:
    case(f"prelu {shape}", lambda x, shape=shape: ops.prelu(x, floats(*shape)), floats(2, 3, 3, 4))
case("softmax of opset1", lambda x: ops1.softmax(x, 1), floats(2, 3, 4))
case("softmax", lambda x: ops.softmax(x, -1), floats(2, 3, 4))
case("log_softmax", lambda x: ops.log_softmax(x, 1), floats(2, 3, 4))

for name in "mean sum max min prod l1 l2".split():
    for axes, keeps in [((2, 3), False), ((-3,), True)]:
        op = getattr(ops, f"reduce_{name}")
        case(f"reduce_{name} {axes}", lambda x, o=op, a=axes, k=keeps: o(x, i64(*a), k), floats(2, 3, 2, 4), free=PICTURE)
for op in [ops.reduce_logical_and, ops.reduce_logical_or]:
    case(op.__name__, lambda x, op=op: op(x, i64(1)), truths(9, 2))
for mode, sort in [("max", "value"), ("min", "index")]:
    case(f"topk {mode} {sort}", lambda x, m=mode, s=sort: ops.topk(x, 3, 1, m, s), floats(2, 7, 2), free=(0, 1))
case("cum_sum", lambda x: ops.cum_sum(x, np.int64(1), True, True), floats(2, 5))

image = floats(2, 6, 5, 4)
statistics = [floats(6), floats(6), floats(6), floats(6, least=0.1)]
case("batch_norm_inference", lambda x: ops.batch_norm_inference(x, *statistics, 1e-3), image)
for across in [False, True]:
    case(f"mvn of opset2 {across}", lambda x, across=across: ops2.mvn(x, across, True, 0.1), image, free=PICTURE)
for scales, mode in [(True, "inside_sqrt"), (True, "outside_sqrt"), (False, "inside_sqrt")]:
    case(f"mvn {scales} {mode}", lambda x, s=scales, m=mode: ops.mvn(x, i64(2, 3), s, 0.1, m), image, free=PICTURE)
for mode in ["add", "max"]:
    case(f"normalize_l2 {mode}", lambda x, mode=mode: ops.normalize_l2(x, i64(1), 7.0, mode), image)
case("group_normalization", lambda x: ops.group_normalization(x, floats(6), floats(6), 2, 0.1), image, free=PICTURE)
case("grn", lambda x: ops.grn(x, 0.3), image)
for axes in [(1,), (2, 3)]:
    case(f"lrn {axes}", lambda x, axes=axes: ops.lrn(x, i64(*axes), 0.3, 0.75, 2, 3), image)

low, high = floats(1, 6, 1, 1, most=-0.5), floats(1, 6, 1, 1, least=0.5)
case("fake_quantize", lambda x: ops.fake_quantize(x, low, high, low, high, 256), image)
case("fake_quantize to two levels", lambda x: ops.fake_quantize(x, low, high, f32(-1), f32(1), 2), image)
case("fake_quantize to given limits", lambda x, low: ops.fake_quantize(x, low, high, low, high, 16), image, low)
case("fake_quantize, folded", lambda x: ops.add(x, ops.fake_quantize(image, low, high, f32(0), f32(9), 16)), image)
