"""The functions that make.py converts."""

import tf_keras
from cases import normal, np, tf

nn = tf.nn


def weights(*shape):
    return tf.constant(normal(*shape) / np.sqrt(np.prod(shape[:-1])).astype("float32"))


def cnn(is_free=False, has_swish=True):
    stem, depthwise, wide, gate = weights(3, 3, 3, 8), weights(3, 3, 8, 2), weights(3, 3, 16, 8), weights(1, 1, 8, 8)
    up, dense, bias = weights(3, 3, 2, 16), weights(72, 16), weights(8) / 4

    def network(x):
        stemmed = nn.relu6(nn.conv2d(x, stem, 2, "SAME") + bias)
        y = nn.depthwise_conv2d(stemmed, depthwise * 2, [1] * 4, "SAME")
        y = y * nn.relu6(y + 3) * (1 / 6) if has_swish else y
        y = nn.conv2d(tf.pad(y, [[0, 0], [2, 2], [2, 2], [0, 0]]), wide * 2, 1, "VALID", dilations=2) - bias
        y = y * tf.sigmoid(nn.conv2d(tf.reduce_mean(y, [1, 2], keepdims=True), gate, 1, "SAME")) + stemmed
        pooled = nn.max_pool(y, 2, 2, "SAME")
        if is_free:
            return {"map": tf.image.resize(pooled, tf.shape(x)[1:3] // 2)}
        both = tf.concat([pooled, nn.avg_pool(y, 3, 2, "SAME")], 3)
        return {
            "map": nn.conv2d_transpose(both, up, [tf.shape(x)[0], 6, 5, 2], 2),
            "scores": nn.softmax(tf.reshape(pooled, [-1, 72]) @ dense),
        }

    return network


def sparse():
    """Single weights are zero in the convolution, and blocks of four in the dense layer."""
    first = weights(1, 1, 3, 16)
    second = weights(1, 1, 16, 16) * (normal(1, 1, 16, 16) > 1)
    dense = weights(256, 4) * np.repeat(normal(64, 4) > 0.8, 4, 0)
    return lambda x: {"y": tf.reshape(nn.conv2d(nn.relu(nn.conv2d(x, first, 1, "SAME")), second, 1, "SAME"), [1, 256]) @ dense}


def plain_cnn():
    first, depthwise, last, bias = weights(3, 3, 3, 8) + 0.05, weights(3, 3, 8, 1), weights(1, 1, 8, 8), weights(8)
    stem = lambda x: nn.relu6(nn.conv2d(x, first, 2, "SAME") + bias)
    return lambda x: nn.conv2d(nn.depthwise_conv2d(stem(x), depthwise, [1] * 4, "SAME") + bias, last, 1, "SAME") - bias


def encoder():
    table, attend, expand, head = tf.constant(normal(40, 32)), weights(32, 24), weights(8, 32), weights(32, 32)

    gain, shift = weights(32), weights(32)

    def network(ids, mask):
        x = tf.gather(table, ids)
        split = lambda each: tf.transpose(tf.reshape(each, [tf.shape(ids)[0], -1, 2, 4]), [0, 2, 1, 3])
        query, key, value = map(split, tf.split(x @ attend, 3, -1))
        scores = tf.matmul(query, key, transpose_b=True) / 2 + (tf.expand_dims(tf.expand_dims(tf.cast(mask, tf.float32), 1), 1) - 1) * 1e4
        mixed = tf.reshape(tf.transpose(nn.softmax(scores) @ value, [0, 2, 1, 3]), [tf.shape(ids)[0], -1, 8])
        x = x + nn.gelu(mixed @ expand)
        mean = tf.reduce_mean(x, 2, keepdims=True)
        variance = tf.reduce_mean(tf.math.squared_difference(x, mean), 2, keepdims=True)
        x = nn.batch_normalization(x, mean, variance, shift, gain, 1e-5)
        return {"embedding": nn.l2_normalize(tf.tanh(x[:, 0] @ head), -1)}

    return network


def operators(x, i):
    """`x` is [1,2,4,4], and `i` has three indices below 4."""
    row, size, square = x[0, 0, 0], tf.abs(x[0, 0, 1]) + 0.5, x[0, 1]
    old, pads = tf.compat.v1.image, [[1, 2], [2, 0]]
    unary = [tf.exp, tf.sin, tf.cos, tf.floor, tf.math.ceil, tf.round, tf.sign, tf.negative, tf.square, nn.elu, nn.relu]
    unary += [nn.relu6, nn.log_softmax, lambda y: nn.leaky_relu(y, 0.3), lambda y: nn.gelu(y, True)]
    unary += [lambda y: tf.clip_by_value(y, -1, 1), lambda y: tf.clip_by_value(y, 0, 1)]
    binary = [tf.maximum, tf.minimum, tf.divide, tf.math.floordiv, tf.math.floormod, tf.math.squared_difference]
    compare = [tf.less, tf.less_equal, tf.greater, tf.greater_equal, tf.equal, tf.not_equal]
    reduce = [tf.reduce_sum, tf.reduce_max, tf.reduce_min, tf.reduce_prod]
    blocks = tf.space_to_batch(x, [2, 2], [[1, 1], [0, 2]])
    # The converter cannot make one dilated convolution of this, since the middle is read twice.
    middle = nn.conv2d(tf.space_to_batch(x, [2, 2], [[2, 2], [1, 3]]), weights(2, 2, 4, 1), 1, "VALID")
    return {
        "middle": middle,
        "dilated": tf.batch_to_space(middle, [2, 2], [[0, 1], [0, 2]]),
        "unary": tf.stack([each(row) for each in unary] + [tf.math.log(size), tf.sqrt(size), size**row]),
        "binary": tf.stack([each(row, size) for each in binary] + [tf.add_n([row, size, square[0]])], 1),
        "compare": tf.stack([tf.cast(each(i, i[1]), tf.int32) for each in compare]),
        "logic": tf.reduce_any((square > 1) | ~(square > -1), 0) & tf.reduce_all(square < 1.5, 1),
        "select": tf.where(row > 0, square, size),
        "reduce": tf.concat([each(square, 0, keepdims=True) for each in reduce], 0),
        "arg_max": tf.argmax(square, 1),
        "arg_min": tf.argmin(square, 0, tf.int32),
        "top": tf.math.top_k(square, 2).indices,
        "cumsum": tf.cumsum(square, 1, exclusive=True) + tf.cumsum(square, 0, reverse=True),
        "gather": tf.gather(square, i, axis=1),
        "gather_nd": tf.gather_nd(square, tf.stack([i, i[::-1]], 1)),
        "one_hot": tf.one_hot(i, 4, axis=0),
        "slices": tf.concat([tf.slice(square, [1, 1], [2, -1]), square[::-2, :3], tf.reverse(square, [1])[:, 1:]], 0),
        "split": tf.split(square, [1, 3], 1)[1] + tf.unstack(square, axis=1)[2][:, None],
        "tile": tf.tile(square[:1], [2, 2]),
        "pads": tf.stack([tf.pad(square, pads, "REFLECT"), tf.pad(square, pads, "SYMMETRIC"), tf.pad(square, pads, constant_values=2)]),
        "bilinear": tf.concat([old.resize_bilinear(x[..., :1], [3, 7], *flags) for flags in [(False,), (True,), (False, None, True)]], 3),
        "nearest": tf.concat([old.resize_nearest_neighbor(x[..., :1], [3, 7], *flags) for flags in [(False,), (True,), (False, None, True)]], 3),
        "depth_to_space": nn.depth_to_space(x, 2),
        "space_to_depth": nn.space_to_depth(x, 2),
        "batch_to_space": tf.batch_to_space(tf.tanh(blocks), [2, 2], [[1, 0], [1, 2]]),
        "lrn": nn.local_response_normalization(x, 1, 2.0, 0.5, 0.75),
        "grouped": nn.conv2d(x, weights(1, 2, 2, 6), [1, 1, 2, 1], "VALID"),
        "prelu": nn.relu(x) + -weights(1, 1, 4) * nn.relu(-x),
        "product": tf.matmul(x[0], x[0] + 1, adjoint_a=True),
    }


def teachable_machine():
    """A small network with the names and ports of that site's exports."""
    layers = tf_keras.layers
    spread = tf_keras.initializers.RandomNormal(stddev=0.7, seed=3)
    features = [layers.Conv2D(8, 1, 32, activation="tanh", kernel_initializer=spread), layers.GlobalAveragePooling2D()]
    head = [layers.Dense(3, "softmax", kernel_initializer=spread, name="dense_Dense2")]
    x = tf_keras.Input([224, 224, 3], name="sequential_1_input")
    return tf_keras.Model(x, tf_keras.Sequential(head, "sequential_3")(tf_keras.Sequential(features, "sequential_1")(x)))
