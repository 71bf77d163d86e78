"""Each family of operators is a frozen graph with an output for each use, once with fixed lengths and once with free."""

from cases import normal, np, record_session, tf, write_graph

v1, raw = tf.compat.v1, tf.raw_ops
CASES = {}


def family(*shapes):
    """The function takes a tensor. The lengths in which the shapes differ are free in the second case."""

    def register(function):
        def build(folder, used):
            declared = [lengths[0] if len(set(lengths)) == 1 else None for lengths in zip(*used)]
            with tf.Graph().as_default(), v1.Session() as session:
                uses = function(v1.placeholder("float32", declared, "x"))
                parts = [(name, at, part) for name, use in uses.items() for at, part in enumerate(tf.nest.flatten(use))]
                fetches = [tf.identity(part, f"out/{name}_{at}").op.name for name, at, part in parts]
                write_graph(folder, session.graph.as_graph_def())
                feeds = [{"x": normal(*shape)} for shape in used]
                record_session(folder, "frozen.pb", session, feeds, fetches, graph={"fetches": fetches})

        CASES[f"{function.__name__}-fixed"] = lambda folder: build(folder, shapes[-1:])
        CASES[f"{function.__name__}-free"] = lambda folder: build(folder, shapes)

    return register


def whole(x, type="int32"):
    return tf.cast(x * 5, type)


@family((1, 4), (3, 4))
def arithmetic(x):
    y, i, j = normal(4), whole(x), np.int32([3, -2, 4, -5])
    binary = """Add AddV2 Sub Mul Div RealDiv Maximum Minimum FloorDiv FloorMod Mod TruncateMod SquaredDifference Less
        LessEqual Greater GreaterEqual Equal NotEqual""".split()
    return {
        **{op: getattr(raw, op)(x=x, y=y) for op in binary},
        **{f"whole{op}": getattr(raw, op)(x=i, y=j) for op in [*binary, "TruncateDiv"] if op != "RealDiv"},
        "folded": [tf.constant([7, -7, 7, -7]) // j, tf.constant([7, -7, 7, -7]) % j, tf.shape(x)[1] // 3],
        "pow": [tf.abs(x) ** y, x**2],
        "no_nan": [tf.math.divide_no_nan(x, [0.0, 1, 2, 0]), tf.math.multiply_no_nan(1 / (x - x), [0.0, 0, 0, 0])],
        "sum": tf.add_n([x, x * 2, tf.ones_like(x), raw.ZerosLike(x=x), raw.OnesLike(x=x)]),
        "clip": [raw.ClipByValue(t=x, clip_value_min=-0.5, clip_value_max=top) for top in (0.3, tf.abs(x) / 2)],
        "cast": [tf.cast(tf.abs(i), type) for type in ("bool", "uint8", "int8", "int64", "float64")],
        "logic": [(x > 0) & (x < y), (x > 0) | (x < y), ~(x > 0), tf.equal(x > 0, x < y)],
        "select": [tf.where(x > 0, x, y), v1.where(x[:, 0] > 0, x, -x), tf.where(x > 0, x > y, x < y)],
        "odd": [test(tf.math.log(tf.cast(i, "float32"))) for test in (tf.math.is_nan, tf.math.is_inf, tf.math.is_finite)],
    }


@family((1, 6), (3, 6))
def curves(x):
    anywhere = "Abs Neg Sign Exp Expm1 Sin Cos Atan Sinh Cosh Asinh Tanh Erf Erfc Ceil Floor Round Rint Sigmoid Square"
    within_one = "Sqrt Rsqrt Log Log1p Tan Asin Acos Atanh Reciprocal Inv"
    layers = "Relu Relu6 Elu Selu Softplus Softsign LeakyRelu"
    return {
        **{op: getattr(raw, op)(x=x) for op in anywhere.split()},
        **{op: getattr(raw, op)(x=tf.sigmoid(x)) for op in within_one.split()},
        **{op: getattr(raw, op)(features=x * 5) for op in layers.split()},
        "more": [tf.acosh(x * x + 1.5), tf.nn.softmax(x), tf.nn.log_softmax(x), tf.nn.leaky_relu(x, 0.05)],
        "tiny": [tf.math.log1p(x * 1e-6) * 1e6, tf.math.expm1(x * 1e-6) * 1e6],
    }


@family((1, 4, 6), (3, 5, 6))
def shapes(x):
    pairs, shape = [[0, 0], [1, 2], [2, 0]], raw.Shape(input=x)
    return {
        "measures": [shape, raw.Size(input=x), raw.Rank(input=x), raw.ShapeN(input=[x, x[0]], out_type="int64")],
        "reshape": [tf.reshape(x, to) for to in ([-1], [shape[0], -1, 2], [shape[1], shape[0] * 6])],
        "axes": [tf.squeeze(tf.expand_dims(x, -2), [2]), tf.transpose(x, tf.math.invert_permutation([1, 2, 0]))],
        "join": [tf.concat([x, -x], -2), raw.Concat(concat_dim=0, values=[x, x]), tf.stack([x, -x], -1)],
        "unpack": tf.unstack(x, axis=-1),
        "fill": [tf.fill(shape, x[0, 0, 0]), tf.broadcast_to(x[:1], [2, shape[1], 6]), tf.range(2, shape[1] * 3, 2)],
        "broadcast": tf.broadcast_dynamic_shape(shape, [1, 6]),
        "tile": [tf.tile(x, [2, 1, shape[0]]), tf.tile(x[:, :1] > 0, [1, 3, 1])],
        "pad": [tf.pad(x, pairs, mode) for mode in ("CONSTANT", "REFLECT", "SYMMETRIC")],
        "filler": tf.pad(x, [[0, shape[0]], [0, 0], [1, 1]], constant_values=2.5),
    }


@family((2, 4, 6), (3, 6, 6))
def slicing(x):
    n = tf.shape(x)[0]
    return {
        "strided": [x[1], x[:, -1], x[..., 1:-1:2], x[:, ::-1], x[None, 1:, ..., None, 2], x[0, None, 1, 4:1:-2]],
        "computed": [x[n - 1], x[:, :n], x[:, n:, -n], x[:, 100:]],
        "sized": [tf.slice(x, [1, 0, 2], [-1, 2, 3]), tf.slice(x, [0, n - 1, 0], [n, 2, -1])],
        "split": [tf.split(x, 3, -1), tf.split(x, 2, 1), tf.split(x, [1, -1, 2], 2)],
        "reverse": [tf.reverse(x, [0, -1]), tf.reverse_sequence(x, tf.range(n) + 1, 2, 0)],
    }


@family((2, 4, 5), (3, 4, 5))
def gathering(x):
    places = tf.argmax(x, 1, "int32")
    return {
        "gather": [tf.gather(x, [[3, 0]], axis=1), tf.gather(normal(4, 2), places), raw.Gather(params=x, indices=1)],
        "batched": [tf.gather(x, places, axis=axis, batch_dims=1) for axis in (1, 2)],
        "nd": [tf.gather_nd(x, [[1, 2], [0, 3]]), tf.tensor_scatter_nd_update(x, [[1, 2]], normal(1, 5))],
        "one_hot": [tf.one_hot(places - 1, 3), tf.one_hot(places, 4, 5, -1, axis=1)],
        "buckets": [raw.Bucketize(input=tf.round(x), boundaries=[-1.0, 0.0, 0.5])],
        "counts": [tf.math.bincount(places, None, 3, 3, axis=-1, binary_output=once) for once in (False, True)],
        "where": [tf.where(x > 1), tf.boolean_mask(x, x[..., 0] > 0)],
        "band": [tf.linalg.band_part(x, -1, 0), tf.linalg.band_part(x, 1, 2)],
    }


@family((1, 3, 4), (2, 5, 4))
def reduction(x):
    floats = (tf.reduce_sum, tf.reduce_mean, tf.reduce_prod, tf.reduce_max, tf.reduce_min, tf.math.reduce_euclidean_norm)
    return {
        **{f.__name__: [f(x), f(x, [0, -1]), f(x, 1, True)] for f in floats},
        "whole": [tf.reduce_sum(whole(x), 1), tf.reduce_max(whole(x, "int64"), 1), tf.reduce_sum(x, [])],
        "logic": [tf.reduce_any(x > 1, 1), tf.reduce_all(x > -1, -1, True)],
        "places": [tf.argmax(x, -1), tf.argmin(x, 1, "int32"), tf.math.top_k(x, 2)[:]],
        "running": [tf.cumsum(x, 1), tf.cumsum(x, -1, True, True), tf.nn.l2_loss(x)],
    }


@family((1, 3, 4), (2, 5, 4))
def products(x):
    w = normal(4, 2, 3)
    return {
        "plain": [tf.matmul(x[0], x[0], transpose_a=True), tf.matmul(x[0], normal(2, 4), transpose_b=True)],
        "batched": [tf.matmul(x, x, adjoint_a=True), tf.matmul(x, x, adjoint_b=True), tf.matmul(x, normal(1, 4, 2))],
        "einsum": [tf.einsum("abc,cde->abde", x, w), tf.einsum("cde,abc->eb", w, x), tf.einsum("abc->ca", x)],
        "dots": [tf.einsum("...ic,...jc->...ij", x, x), tf.einsum("...c,c->...", x, normal(4)), tf.einsum("abc,abc->ab", x, x)],
        "versions": [raw.BatchMatMul(x=x, y=x, adj_y=True), raw.BatchMatMulV3(x=x, y=x, Tout="float32", adj_x=True)],
        "tensordot": tf.tensordot(x, w, 1),
    }


@family((1, 6, 7, 4), (2, 9, 8, 4))
def windows(x):
    n, w, volume = tf.shape(x), normal(3, 2, 4, 2), tf.stack([x, -x, x * x], 1)
    back = lambda sides, padding: tf.nn.conv2d_transpose(x, normal(3, 3, 2, 4), [n[0], *sides, 2], 2, padding)
    return {
        "conv": [tf.nn.conv2d(x, w, stride, padding) for stride in (1, [2, 1]) for padding in ("SAME", "VALID")],
        "explicit": tf.nn.conv2d(x, w, 1, [[0, 0], [1, 2], [0, 1], [0, 0]]),
        "dilated": [tf.nn.conv2d(x, w, 1, "SAME", dilations=2), tf.nn.atrous_conv2d(x, w, 2, "SAME")],
        "grouped": [tf.nn.conv2d(x, normal(1, 1, 2, 6), 1, "SAME"), tf.nn.depthwise_conv2d(x, w, [1, 2, 2, 1], "SAME")],
        "ranks": [tf.nn.conv1d(x[:, 0], w[:, 0], 2, "SAME"), tf.nn.conv3d(volume, normal(2, 2, 2, 4, 1), [1] * 5, "SAME")],
        "back": [back([n[1] * 2, n[2] * 2 - 1], "SAME"), back([n[1] * 2 + 1, n[2] * 2 + 2], "VALID")],
        "pools": [pool(x, 3, 2, padding) for pool in (tf.nn.max_pool2d, tf.nn.avg_pool2d) for padding in ("SAME", "VALID")],
        "more": [raw.MaxPoolV2(input=x, ksize=[1, 2, 2, 1], strides=[1] * 4, padding="SAME"), tf.nn.avg_pool3d(volume, 2, 1, "VALID")],
        "volumes": [
            tf.nn.max_pool3d(volume, 2, 2, "SAME"),
            tf.nn.conv3d_transpose(volume, normal(2, 2, 2, 1, 4), [n[0], 3, n[1], n[2], 1], 1, "SAME"),
        ],
        "norms": [tf.nn.lrn(x, 1, 2.0, 0.3, 0.75), v1.nn.fused_batch_norm(x, normal(4), normal(4))[0]],
        "first": tf.nn.bias_add(tf.transpose(x, [0, 3, 1, 2]), normal(4), "NCHW"),
    }


@family((1, 2, 4, 4), (2, 4, 6, 4))
def images(x):
    grids = [{}, {"align_corners": True}, {"half_pixel_centers": True}]
    sizes = [[7, 3], tf.shape(x)[1:3] * 2]
    boxes = tf.reshape(x, [-1, 4])
    return {
        "linear": [v1.image.resize_bilinear(x, size, **grid) for size in sizes for grid in grids],
        "nearest": [v1.image.resize_nearest_neighbor(x, size, **grid) for size in sizes for grid in grids],
        "depth": [tf.nn.depth_to_space(x, 2), tf.nn.space_to_depth(x, 2)],
        "boxes": tf.image.non_max_suppression(boxes, tf.sin(boxes[:, 0] * 9), 6, 0.2, -0.5),
    }


@family((1, 3), (4, 3))
def control(x):
    n = tf.shape(x)[0]
    count = lambda body, *start, to=n: tf.while_loop(lambda i, *_: i < to, lambda i, *rest: (i + 1, body(i, *rest)), (0, *start))[1]
    rows = tf.TensorArray("float32", n).unstack(x)
    growing = [tf.TensorShape([]), tf.TensorShape([None, 3])]
    return {
        "cond": tf.cond(x[0, 0] > 0, lambda: tf.cond(x[0, 1] > 0, lambda: x + 1, lambda: x * 2), lambda: -x),
        "nested": count(lambda i, y: count(lambda j, z: tf.tanh(z + x[j]), y, to=i), x),
        "until": tf.while_loop(lambda y: tf.reduce_sum(tf.abs(y)) > 0.5, lambda y: [y / 2], [x]),
        "never": count(lambda i, y: y + 1, x, to=0),
        "growing": tf.while_loop(lambda i, _: i < 2, lambda i, y: [i + 1, tf.concat([y, x], 0)], [0, x], growing)[1],
        "array": [rows.gather([0, 0]), rows.size(), rows.write(0, x[0] * 2).stack()],
        "lists": [tf.map_fn(tf.nn.softmax, x), tf.scan(lambda a, b: a * b + 1, x, reverse=True)],
        "drawn": [v1.nn.dropout(x, rate=x[0, 0] * 0), tf.abs(tf.random.normal(tf.shape(x), seed=1)) < 9],
        "dropout": [v1.nn.dropout(x, rate=v1.placeholder_with_default(0.0, [])), x * tf.floor(1 + tf.random.uniform(tf.shape(x), 0, tf.constant(1.0)))],
    }


@family((1, 3), (2, 3))
def constants(x):
    types = "float16 bfloat16 float64 int8 int16 int64 uint8 uint16 uint32 uint64 bool".split()
    given = lambda values, type, **more: x + tf.cast(tf.constant(np.array(values).astype(tf.as_dtype(type).as_numpy_dtype), **more), "float32")
    return {type: [given([1, 0, 3], type), given(2, type), given([2], type, shape=[1, 1])] for type in types} | {
        "repeated": [x + tf.constant(1.5, shape=[2, 1, 3]), x + v1.constant([1.0, 2.0], shape=[2, 1, 3])]
    }
