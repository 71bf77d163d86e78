"""Models that cover the layers. Each is given Keras 2 or 3 as `K`, and gives a model and the inputs to try."""

import numpy as np
import tensorflow as tf

CASES = {}
random = np.random.default_rng(0)


def case(make):
    CASES[make.__name__] = make
    return make


def is3(K):
    return K.__name__ == "keras"


def normal(*shape):
    return random.normal(size=shape).astype("float32")


def each(K, shape, layers, *sizes):
    """Gives one input to every layer, or chain of layers."""
    x = K.Input(shape)
    outputs = []
    for chain in layers:
        y = x
        for layer in chain if isinstance(chain, list) else [chain]:
            y = layer(y)
        outputs += tf.nest.flatten(y)
    return K.Model(x, outputs), [[normal(*size)] for size in sizes or [(3, *shape)]]


# Padding before, after and inside, and a sequence of nothing else.
TOKENS = np.array([[0, 0, 3, 1, 4, 2], [5, 2, 6, 0, 0, 0], [1, 0, 0, 7, 0, 3], [1, 2, 3, 4, 5, 6], [0] * 6], "int32")


@case
def cnn(K):
    L = K.layers
    layers = [K.Input((12, 10, 3), name="picture"), L.Rescaling(0.5, -0.1), L.RandomFlip(), L.ZeroPadding2D(((0, 1), (1, 0)))]
    layers += [L.Conv2D(4, 3, strides=2, padding="same"), L.BatchNormalization(), L.ReLU(6.0), L.MaxPooling2D()]
    layers += [L.Flatten(), L.Dropout(0.2), L.Dense(3, "softmax", name="classes")]
    return K.Sequential(layers), [[normal(2, 12, 10, 3)]]


@case
def text(K):
    L = K.layers
    layers = [K.Input((None,), dtype="int32", name="tokens"), L.Embedding(8, 3, mask_zero=True)]
    layers += [L.Bidirectional(L.LSTM(2, return_sequences=True)), L.GRU(3, name="summary")]
    return K.Sequential(layers), [[TOKENS], [TOKENS[:2, :4]]]


@case
def built_late(K):
    model = K.Sequential([K.layers.Dense(4, "relu"), K.layers.Dense(2, use_bias=False)])
    model(normal(3, 5))
    return model, [[normal(3, 5)]]


@case
def tabular(K):
    """TensorFlow's tutorial on regression, for which Keras 2 saves no input lengths."""
    L, rows = K.layers, normal(9, 5) * 3 + 4
    adapted = L.Normalization()
    adapted.adapt(rows)
    model = K.Sequential([adapted, L.Dense(4, tf.nn.leaky_relu), L.Dense(3, tf.nn.softmax), L.Dense(2, tf.nn.log_softmax)])
    model(rows)
    return model, [[rows]]


@case
def categories(K):
    L = K.layers
    one, several, amount = K.Input((1,), dtype="int32"), K.Input((6,), dtype="int32"), K.Input((1,))
    outputs = [L.CategoryEncoding(8, "one_hot")(one), *(L.CategoryEncoding(8, mode)(several) for mode in ("multi_hot", "count"))]
    outputs += [L.Discretization([-0.5, 0.0, 1.0], output_mode=mode)(amount) for mode in ("int", "one_hot")]
    outputs += [L.Dense(2)(L.Concatenate()([outputs[0], outputs[4]]))]
    return K.Model([one, several, amount], outputs), [[TOKENS[:, :1], TOKENS, np.float32([[-2], [-0.5], [0], [0.9], [7]])]]


@case
def training_only(K):
    L = K.layers
    x = K.Input((6, 6, 3))
    layers = [L.SpatialDropout2D(0.5), L.GaussianNoise(1.0), L.GaussianDropout(0.5), L.AlphaDropout(0.5)]
    y = L.SpatialDropout1D(0.5)(L.Reshape((-1, 2))(L.Dense(2)(x)))
    model = K.Model(x, [y, *(layer(x) for layer in layers)])
    if not is3(K):
        model.add_loss(tf.reduce_mean(tf.square(y)))
        model.add_metric(tf.reduce_mean(y), name="mean")
    return model, [[normal(2, 6, 6, 3)]]


@case
def augmented(K):
    L = K.layers
    names = "Zoom Rotation Contrast Brightness"
    names += " Shear Hue Saturation Sharpness ColorDegeneration Grayscale Invert GaussianBlur Erasing Perspective ElasticTransform" * is3(K)
    layers = [L.RandomTranslation(0.5, 0.5), *(getattr(L, f"Random{name}")(0.5) for name in names.split())]
    if is3(K):
        layers += [L.RandomColorJitter(hue_factor=0.5), L.RandomPosterization(4), L.RandAugment(), L.AugMix(), L.MixUp(), L.CutMix()]
    return each(K, (6, 6, 3), layers)[0], [[abs(normal(2, 6, 6, 3)) * 50]]


@case
def activations(K):
    L = K.layers
    names = "relu elu selu gelu sigmoid hard_sigmoid tanh softplus softsign exponential swish mish softmax linear".split()
    names += "relu6 leaky_relu silu hard_silu log_softmax log_sigmoid hard_tanh".split() if is3(K) else []
    layers = [L.ReLU(1.0, 0.1, 0.3), L.ReLU(negative_slope=0.2), L.ReLU(0.5, 0.2), L.LeakyReLU(0.05), L.ELU(0.7), L.PReLU()]
    layers += [L.PReLU(shared_axes=[1]), L.Softmax(1), L.Softmax([1, 2]), L.Dense(2, L.LeakyReLU(0.1))]
    layers += [] if is3(K) else [L.ThresholdedReLU(0.4)]
    return each(K, (4, 5), [L.Activation(name) for name in names] + layers)


@case
def maps(K):
    L = K.layers
    layers = [L.Conv2D(6, (3, 2), groups=2, padding="same"), L.Conv2D(2, 2, dilation_rate=2, padding="same")]
    layers += [L.Conv2D(2, 3, (2, 3), use_bias=False), L.DepthwiseConv2D(3, 2, "same", depth_multiplier=2)]
    layers += [L.SeparableConv2D(3, 2, depth_multiplier=2, activation="tanh"), L.Dense(3), L.Conv2DTranspose(2, 2, 3)]
    layers += [L.Conv2DTranspose(2, size, 2, padding) for size in (1, 3, 4) for padding in ("same", "valid")]
    layers += [L.Conv2DTranspose(2, 3, 2, padding, output_padding=extra) for extra in (0, 1) for padding in ("same", "valid")]
    layers += [Pool(3, 2, padding) for Pool in (L.MaxPooling2D, L.AveragePooling2D) for padding in ("same", "valid")]
    layers += [L.GlobalAveragePooling2D(), L.GlobalMaxPooling2D(keepdims=True), L.ZeroPadding2D((1, 2))]
    layers += [L.Cropping2D(((1, 0), (2, 1))), L.UpSampling2D((2, 3)), L.UpSampling2D(interpolation="bilinear")]
    layers += [L.Resizing(5, 11, interpolation=name) for name in ("bilinear", "nearest")] + [L.Resizing(18, 16, "nearest")]
    layers += [[L.Conv2D(4, 1), norm, L.Conv2D(2, 1)] for norm in (L.GroupNormalization(2), L.LayerNormalization(), L.PReLU())]
    return each(K, (9, 8, 4), layers + [L.CenterCrop(4, 5), [L.Conv2D(2, 3), L.Permute((2, 1, 3)), L.Flatten(), L.Dense(2)]])


@case
def any_size(K):
    L = K.layers
    x = K.Input((None, None, 3))
    skip = L.Conv2D(4, 3, padding="same", activation="relu")(x)
    low = L.Conv2D(4, 3, 2, "same")(L.MaxPooling2D()(skip))
    up = L.Conv2DTranspose(2, 3, 2, "same")(L.UpSampling2D()(low))
    y = L.Conv2D(2, 1, activation="softmax")(L.Concatenate()([up, skip]))
    return K.Model(x, y), [[normal(1, 8, 12, 3)], [normal(2, 4, 4, 3)]]


@case
def volumes(K):
    L = K.layers
    layers = [L.Conv3D(2, 2, 2, "same"), L.Conv3DTranspose(2, 2, 2), L.MaxPooling3D(), L.AveragePooling3D(2, 1, "same")]
    layers += [L.GlobalAveragePooling3D(), L.ZeroPadding3D(1), L.Cropping3D((1, 0, 1)), L.UpSampling3D((1, 2, 2))]
    layers += [[L.TimeDistributed(L.Conv2D(2, 2)), L.TimeDistributed(L.Flatten()), L.LSTM(2)]]
    return each(K, (4, 5, 3, 2), layers)


@case
def sequences(K):
    L = K.layers
    layers = [L.Conv1D(2, 3, padding="causal", dilation_rate=2), L.Conv1D(2, 2, 2, "same"), L.Conv1DTranspose(2, 3, 2)]
    layers += [L.SeparableConv1D(2, 3), L.DepthwiseConv1D(2), L.MaxPooling1D(), L.AveragePooling1D(3, 2, "same")]
    layers += [L.GlobalMaxPooling1D(), L.ZeroPadding1D((1, 2)), L.Cropping1D((2, 0)), L.UpSampling1D(3), L.Reshape((-1, 2))]
    first = {"data_format": "channels_first"}
    layers += [L.Flatten(**first), L.GlobalAveragePooling1D(**first), [L.Flatten(), L.RepeatVector(2)]]
    layers += [L.EinsumDense("abc,cde->abde", (None, 2, 3), "relu", "de"), L.EinsumDense("...x,xy->...y", 3, bias_axes="y")]
    layers += [L.EinsumDense("abc,bd->adc", (2, 4), bias_axes="d")]
    return each(K, (7, 4), layers)


@case
def norms(K):
    L = K.layers
    adapted = [L.Normalization(), L.Normalization(axis=None), L.Normalization(axis=(1, 2), invert=True)]
    for layer in adapted:
        layer.adapt(normal(9, 3, 4) * 2 + 1)
    layers = [L.BatchNormalization(1, scale=False), L.BatchNormalization(center=False), L.LayerNormalization([1, 2])]
    layers += [L.LayerNormalization(scale=False), L.LayerNormalization(center=False), L.GroupNormalization(-1)]
    layers += [L.UnitNormalization(), L.Normalization(mean=[1.0, 2, 3, 4], variance=[4.0, 3, 2, 1]), L.Rescaling([1.0, 2, 3, 4])]
    return each(K, (3, 4), adapted + layers + ([L.RMSNormalization()] if is3(K) else []))


def recurrent_layers(K):
    L = K.layers
    both = {"return_sequences": True, "return_state": True}
    layers = [L.LSTM(3, **both), L.GRU(3, **both), L.SimpleRNN(3, **both), L.GRU(2, reset_after=False, go_backwards=True, **both)]
    layers += [L.LSTM(2, "relu", "hard_sigmoid", use_bias=False), L.SimpleRNN(2, "relu"), L.SimpleRNN(2, None)]
    layers += [L.GRU(2, "linear", "hard_sigmoid"), L.LSTM(2, "elu", "hard_sigmoid"), L.RNN(L.LSTMCell(2))]
    layers += [L.Bidirectional(L.GRU(2), mode) for mode in ("sum", "ave")]
    layers += [L.Bidirectional(L.SimpleRNN(2, return_sequences=True), "mul")]
    return layers + [[L.LSTM(2, return_sequences=True), L.TimeDistributed(L.Dense(2)), L.GRU(2)]]


@case
def recurrent(K):
    apart = K.layers.Bidirectional(K.layers.LSTM(2, return_sequences=True, return_state=True), None)
    return each(K, (None, 4), recurrent_layers(K) + [apart], (3, 5, 4), (1, 2, 4))


@case
def masked(K):
    L = K.layers
    tokens = K.Input((6,), dtype="int32")
    x = L.Dropout(0.1)(L.Embedding(8, 4, mask_zero=True)(tokens))
    other = L.Masking(0.0)(L.ReLU()(L.Embedding(8, 4)(tokens)))
    outputs = [K.Sequential(chain)(x) if isinstance(chain, list) else chain(x) for chain in recurrent_layers(K)]
    outputs += [L.GRU(2)(merge([x, other])) for merge in (L.Add(), L.Multiply(), L.Maximum(), L.Concatenate(), L.Concatenate(1))]
    return K.Model(tokens, tf.nest.flatten(outputs)), [[TOKENS]]


@case
def translator(K):
    L = K.layers
    source, target = K.Input((None,), name="source"), K.Input((None,), name="target")
    embed = L.Embedding(8, 4, mask_zero=True)
    memory, *state = L.LSTM(3, return_sequences=True, return_state=True)(embed(source))
    y = L.LSTM(3, return_sequences=True)(embed(target), initial_state=state)
    outputs = [y, L.Bidirectional(L.GRU(3))(embed(target), initial_state=state), L.GlobalAveragePooling1D()(y)]
    outputs += [L.Attention(use_scale=True)([y, memory]), L.Attention(score_mode="concat")([y, memory])]
    outputs += [*L.AdditiveAttention()([y, y], use_causal_mask=True, return_attention_scores=True)]
    # Keras 3.16 hands no mask on from a recurrent layer, so these take theirs from the embedding.
    a, b = embed(source), embed(target)
    outputs += [L.Attention()([a, b]), L.GlobalAveragePooling1D()(a)]
    return K.Model([source, target], outputs), [[TOKENS[:4].astype("float32"), TOKENS[:4, 1:].astype("float32")]]


@case
def transformer(K):
    L = K.layers
    tokens, grid = K.Input((None,), dtype="int32"), K.Input((2, 3, 4))
    x = L.Embedding(8, 4, mask_zero=True)(tokens)
    plain = L.Embedding(8, 4)(tokens)
    y = L.LayerNormalization()(L.Add()([x, L.MultiHeadAttention(2, 3)(x, x, use_causal_mask=True)]))
    outputs = [y, L.GlobalAveragePooling1D()(y), L.MultiHeadAttention(2, 3, dropout=0.1)(x, x), L.MultiHeadAttention(2, 2)(grid, grid)]
    outputs += L.MultiHeadAttention(2, 3, 5, use_bias=False, output_shape=(3,))(plain, y, key=plain, return_attention_scores=True)
    outputs += [L.MultiHeadAttention(1, 2)(query=plain, value=L.Reshape((6, 4))(grid))]
    return K.Model([tokens, grid], outputs), [[TOKENS[:4], normal(4, 2, 3, 4)]]


@case
def merges(K):
    L = K.layers
    a, b, c = K.Input((3, 4)), K.Input((3, 4)), K.Input((4,))
    outputs = [Merge()([a, b, c]) for Merge in (L.Add, L.Multiply, L.Average, L.Maximum, L.Minimum)]
    outputs += [L.Subtract()([a, b]), L.Concatenate(1)([a, b]), L.Dot(1)([a, b]), L.Dot(2, normalize=True)([a, b])]
    outputs += [L.Dot((2, 1))([a, c]), L.Dot((1, 2))([c, a]), L.Dot(-1)([c, c])]
    return K.Model([a, b, c], outputs), [[normal(2, 3, 4), normal(2, 3, 4), normal(2, 4)]]


@case
def nested(K):
    L = K.layers
    x = K.Input((4,))
    frozen = L.Dense(4, trainable=False)(L.BatchNormalization()(L.Dense(4)(x)))
    tower = K.Model(x, [L.Dense(4)(L.BatchNormalization()(frozen)), frozen], name="tower")
    head = K.Sequential([K.Input((4,)), L.BatchNormalization(), K.Sequential([L.Dense(4)]), L.Dense(4)], name="head")
    head.trainable = False
    left, right, shared = K.Input((4,), name="left"), K.Input((4,), name="right"), L.Dense(4, name="größe" if is3(K) else "size")
    first, second = tower(shared(shared(left))), tower(right)
    outputs = {"sum": L.Add()([head(first[0]), head(second[1])]), "second": second[0], "first": first[1]}
    return K.Model({"left": left, "right": right}, outputs), [[normal(2, 4), normal(2, 4)]]


@case
def operations(K):
    x = K.Input((4, 6))
    y = K.layers.Dense(6)(x)
    outputs = [x + y, 2 - y, y * 0.5 / (x * x + 1), -y, abs(y) ** 1.5, y[:, 0], y[..., 1:5:2] if is3(K) else y[:, :, 1:5:2], y[:, None, ::-1, -1], y > 0]
    if is3(K):
        ops = K.ops
        outputs += [ops.mean(y, 1), ops.sum(y, (1, 2), True), ops.max(y, -1), ops.concatenate([x, y], 1), ops.pad(y, [[0, 0], [1, 2], [0, 1]])]
        outputs += [ops.transpose(y, (0, 2, 1)) @ x, ops.reshape(y, (-1, 8, 3)), ops.gelu(y), ops.clip(y, -0.2, 0.3), *ops.split(y, [1, 4], 2)]
    else:
        ops = tf
        outputs += [tf.reduce_mean(y, 1), tf.reduce_sum(y, (1, 2), True), tf.concat([x, y], 1), tf.pad(y, [[0, 0], [1, 2], [0, 1]])]
        outputs += [tf.matmul(y, x, transpose_a=True), tf.reshape(y, (tf.shape(y)[0], 8, 3)), tf.nn.gelu(y), tf.nn.relu6(y)]
        outputs += [tf.clip_by_value(y, -0.2, 0.3), *tf.split(y, [1, -1, 2], 2), tf.math.l2_normalize(y, -1), tf.transpose(y, (0, 2, 1))]
    outputs += [ops.stack([x, y], -1), ops.squeeze(ops.expand_dims(y, 1), 1), ops.where(x > 0, x, y), ops.argmax(y, -1)]
    outputs += [ops.cast(y * 3, "int32"), ops.sqrt(ops.square(y) + 1), ops.maximum(y, 0.1), *ops.split(y, 2, 1)]
    return K.Model(x, outputs), [[normal(2, 4, 6)]]


def application(name):
    def make(K):
        model = getattr(K.applications, name)(weights=None, input_shape=(64, 64, 3), classes=10, classifier_activation=None)
        return model, [[normal(4, 64, 64, 3) * 60 + 120]]

    CASES[name] = make


application("MobileNetV3Small")
application("EfficientNetB0")
