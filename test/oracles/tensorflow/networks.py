"""Trains small networks, and saves them in each way that TensorFlow has. Each function makes the case of its name."""

from cases import freeze, normal, np, record_saved, record_session, tf, tokens, write_graph

import keras
import tf_keras

v1 = tf.compat.v1
CASES = {}


def case(function):
    CASES[function.__name__.replace("_", "-")] = function
    return function


def train(model, x, steps=2):
    """Eagerly, since tracing would take longer than the steps. Batch norm takes on the statistics of `x`."""
    for layer in model.layers:
        if hasattr(layer, "momentum"):
            layer.momentum = 0.1
    for _ in range(steps):
        with tf.GradientTape() as tape:
            y = model(x, training=True)
            loss = tf.reduce_mean(tf.square(y - normal(*y.shape)))
        weights = model.trainable_variables
        for weight, slope in zip(weights, tape.gradient(loss, weights)):
            weight.assign_sub(0.05 * tf.convert_to_tensor(slope))
    return model


def small_cnn(k):
    L = k.layers
    x = k.Input((12, 12, 3), name="image")
    y = L.ZeroPadding2D(((0, 1), (0, 1)))(L.Rescaling(0.5, 0.1)(x))
    y = L.ReLU(6.0)(L.BatchNormalization()(L.Conv2D(4, 3, strides=2)(y)))
    z = L.Activation("swish")(L.BatchNormalization()(L.DepthwiseConv2D(3, padding="same")(y)))
    gate = L.Conv2D(4, 1, activation="sigmoid")(L.Reshape((1, 1, 4))(L.GlobalAveragePooling2D()(z)))
    y = L.Concatenate()([L.Add()([y, L.Multiply()([z, gate])]), y])
    y = L.Dropout(0.3)(L.Flatten()(L.MaxPooling2D(3, 2, "same")(y)))
    return train(k.Model(x, L.Dense(5, activation="softmax", name="scores")(y)), normal(8, 12, 12, 3))


def recurrent(k, steps):
    L = k.layers
    x = k.Input((steps,), dtype="int32", name="ids")
    y = L.Embedding(20, 4, mask_zero=True)(x)
    y = L.GRU(3)(L.Bidirectional(L.LSTM(3, return_sequences=True, dropout=0.2))(y))
    return train(k.Model(x, L.Dense(2)(y)), sentences(4, steps or 5), 1)


def sentences(count, steps):
    ids = tokens(19, count, steps) + 1
    ids[0, -2:] = 0
    return ids


def transformer(k):
    L = k.layers
    x = k.Input((None,), dtype="int32", name="ids")
    y = L.Embedding(20, 8)(x)
    y = L.LayerNormalization()(y + L.MultiHeadAttention(2, 4, dropout=0.1)(y, y, use_causal_mask=True))
    y = L.LayerNormalization()(y + L.Dense(8)(L.Dense(16, activation="gelu")(y)))
    return train(k.Model(x, L.Dense(3)(L.GlobalAveragePooling1D()(y))), tokens(20, 4, 6))


PICTURES = [normal(1, 12, 12, 3), normal(2, 12, 12, 3)]
TEXTS = [sentences(1, 4), sentences(3, 7)]


@case
def keras3_cnn(folder):
    small_cnn(keras).export(str(folder), verbose=False)
    record_saved(folder, [{"image": x} for x in PICTURES])


@case
def keras2_cnn(folder):
    small_cnn(tf_keras).save(str(folder))
    record_saved(folder, [{"image": x} for x in PICTURES])


@case
def frozen_cnn(folder):
    freeze(folder, small_cnn(tf_keras), PICTURES)


@case
def keras3_recurrent(folder):
    recurrent(keras, None).export(str(folder), verbose=False)
    record_saved(folder, [{"ids": x} for x in TEXTS])


@case
def keras2_recurrent(folder):
    model = recurrent(tf_keras, None)
    module = tf.Module()
    module.weights = model.weights
    serve = tf.function(lambda ids: model(ids), input_signature=[tf.TensorSpec([None, None], "int32")])
    tf.saved_model.save(module, str(folder), serve)
    record_saved(folder, [{"ids": x} for x in TEXTS])


def plain_lstm():
    L = tf_keras.layers
    layers = [L.Input((None, 3)), L.LSTM(4, return_sequences=True), L.SimpleRNN(2)]
    return train(tf_keras.Sequential(layers), normal(4, 5, 3), 1)


@case
def frozen_while(folder):
    freeze(folder, plain_lstm(), [normal(1, 3, 3), normal(2, 6, 3)], lower_control_flow=False)


@case
def frozen_frames(folder):
    """By default, freezing turns each While into Enter, Merge, Switch and Exit."""
    freeze(folder, plain_lstm(), [normal(1, 5, 3), normal(2, 5, 3)])


@case
def keras3_transformer(folder):
    transformer(keras).export(str(folder), verbose=False)
    record_saved(folder, [{"ids": x} for x in TEXTS])


@case
def frozen_transformer(folder):
    freeze(folder, transformer(tf_keras), TEXTS)


def application(make):
    def build(folder):
        model = make(weights=None, input_shape=(64, 64, 3), classes=10, classifier_activation=None)
        for layer in model.layers:
            if hasattr(layer, "momentum"):
                layer.momentum = 0.0
        model(100 * normal(8, 64, 64, 3), training=True)
        freeze(folder, model, [100 * normal(1, 64, 64, 3), 100 * normal(2, 64, 64, 3)])

    return build


CASES["mobilenet-v3"] = application(tf_keras.applications.MobileNetV3Small)
CASES["efficientnet-b0"] = application(keras.applications.EfficientNetB0)


@case
def signatures(folder):
    module = tf.Module()
    module.table, module.count = tf.Variable(normal(6, 3)), tf.Variable(4, dtype="int64")
    module.half = tf.Variable(normal(3).astype("float16"))
    spec = [tf.TensorSpec([None], "int32", "ids"), tf.TensorSpec([], "bool", "doubled")]

    @tf.function(input_signature=spec, autograph=False)
    def look_up(ids, doubled):
        rows = tf.gather(module.table, ids) + tf.cast(module.half, "float32")
        return {"rows": tf.cond(doubled, lambda: rows * 2, lambda: rows), "count": module.count + 1}

    other = tf.function(lambda ids: {"ids": -ids}, input_signature=spec[:1], autograph=False)

    @tf.function(input_signature=spec[:1], autograph=False)
    def counting(ids):
        return {"same": ids + 0, "calls": module.count.assign_add(1)}

    tf.saved_model.save(module, str(folder), {"serving_default": other, "look_up": look_up, "counting": counting})
    feeds = [{"ids": tokens(6, 3), "doubled": np.array(doubled)} for doubled in (True, False)]
    record_saved(folder, feeds, "look_up", graph={"signature": "look_up"})


def fit(session, output, feed):
    step = v1.train.GradientDescentOptimizer(0.05).minimize(tf.reduce_mean(tf.square(output - 0.3)))
    session.run(v1.global_variables_initializer())
    for _ in range(3):
        session.run(step, feed)


def v1_cnn(session, use_resource):
    x = v1.placeholder("float32", [None, 12, 12, 3], "image")
    training = v1.placeholder_with_default(False, [], "training")
    weight = lambda name, values, **more: v1.get_variable(name, initializer=values, use_resource=use_resource, **more)
    y = tf.nn.conv2d(x, weight("filters", normal(3, 3, 3, 4)), 2, "SAME")
    scale, offset = weight("scale", normal(4)), weight("offset", normal(4))
    moments = [weight("mean", normal(4), trainable=False), weight("variance", 1 + normal(4) ** 2, trainable=False)]
    norm = lambda *moments, **more: v1.nn.fused_batch_norm(y, scale, offset, *moments, **more)[0]
    z = tf.nn.relu(tf.cond(training, norm, lambda: norm(*moments, is_training=False)))
    z = tf.reshape(tf.nn.avg_pool2d(z, 2, 2, "VALID"), [-1, 36])
    kept = tf.cond(training, lambda: tf.nn.dropout(z, 0.5), lambda: z)
    kept = v1.nn.dropout(kept, rate=v1.placeholder_with_default(0.0, [], "rate"))
    scores = tf.nn.softmax(tf.matmul(kept, weight("matrix", 0.1 * normal(36, 5))), name="scores")
    fit(session, scores, {x: normal(8, 12, 12, 3), training: True})
    return x, scores


def in_session(build):
    """As TensorFlow 1 built graphs: with Switch and Merge, not functions."""

    def run(folder):
        v1.disable_control_flow_v2()
        with tf.Graph().as_default(), v1.Session() as session:
            build(folder, session)
        v1.enable_control_flow_v2()

    run.__name__ = build.__name__
    return case(run)


def freeze_session(folder, session, *outputs):
    write_graph(folder, v1.graph_util.convert_variables_to_constants(session, session.graph_def, list(outputs)))


@in_session
def tf1_frozen(folder, session):
    v1_cnn(session, False)
    freeze_session(folder, session, "scores")
    record_session(folder, "frozen.pb", session, [{"image": x} for x in PICTURES], ["scores"])


def save_session(folder, session, x, y, tags=("serve",)):
    builder = v1.saved_model.Builder(str(folder))
    signature = v1.saved_model.predict_signature_def({x.op.name: x}, {y.op.name: y})
    builder.add_meta_graph_and_variables(session, list(tags), {"serving_default": signature})
    return builder


@in_session
def tf1_saved(folder, session):
    """With its training operators still in it, and a second graph."""
    builder = save_session(folder, session, *v1_cnn(session, False), ["eval", "cpu"])
    builder.add_meta_graph(["train"])
    builder.save()
    feeds = [{"image": x} for x in PICTURES]
    record_session(folder, "saved_model.pb", session, feeds, ["scores"], graph={"tags": ["cpu", "eval"]})


@in_session
def tf1_resources(folder, session):
    save_session(folder, session, *v1_cnn(session, True)).save()
    record_session(folder, ".", session, [{"image": x} for x in PICTURES], ["scores"])


@in_session
def tf1_recurrent(folder, session):
    """As dynamic_rnn works: a while loop over TensorArrays, with a partitioned embedding table before it."""
    ids = v1.placeholder("int32", [None, None], "ids")
    table = v1.get_variable("table", [20, 3], partitioner=v1.fixed_size_partitioner(2), use_resource=False)
    matrix = v1.get_variable("matrix", initializer=normal(7, 4), use_resource=False)
    x = tf.transpose(tf.gather(tf.convert_to_tensor(table), ids), [1, 0, 2])
    steps = tf.shape(x)[0]
    given = tf.TensorArray("float32", steps).unstack(x)

    def step(time, state, states):
        state = tf.tanh(tf.matmul(tf.concat([given.read(time), state], 1), matrix))
        return time + 1, state, states.write(time, state)

    start = [0, tf.zeros([tf.shape(x)[1], 4]), tf.TensorArray("float32", steps)]
    states = tf.identity(tf.while_loop(lambda time, *_: time < steps, step, start)[2].stack(), "states")
    fit(session, states, {ids: TEXTS[1]})
    save_session(folder, session, ids, states).save()
    record_session(folder, ".", session, [{"ids": x} for x in TEXTS], ["states"])


@in_session
def tf1_bert(folder, session):
    """An encoder in the manner of the first BERT, which an Estimator fed from a dataset."""
    batch, steps, width, heads = 4, 6, 8, 2
    ids, mask, segments = tokens(20, batch, steps), np.sign(sentences(batch, steps)), tokens(2, batch, steps)
    rows = tf.data.Dataset.from_tensors((ids, mask, np.ones(batch, "int32"), np.ones(batch, "int32"), segments))
    fed = v1.data.make_one_shot_iterator(rows.repeat()).get_next()
    weight = lambda *shape: v1.Variable(0.5 * normal(*shape), use_resource=False)
    dense = lambda x, units: tf.nn.bias_add(tf.matmul(x, weight(x.shape[-1], units)), weight(units))

    def norm(x):
        mean, variance = tf.nn.moments(x, [-1], keepdims=True)
        return tf.nn.batch_normalization(x, mean, variance, weight(width), weight(width), 1e-12)

    x = tf.gather(weight(20, width), tf.reshape(tf.expand_dims(fed[0], -1), [-1]))
    x += tf.matmul(tf.one_hot(tf.reshape(fed[4], [-1]), 2), weight(2, width))
    with tf.control_dependencies([v1.assert_less_equal(tf.shape(fed[0])[1], 10)]):
        x = tf.reshape(x, [batch, steps, width]) + tf.slice(weight(10, width), [0, 0], [steps, -1])
    x = tf.reshape(norm(x), [-1, width])
    seen = tf.ones([batch, steps, 1]) * tf.cast(tf.reshape(fed[1], [batch, 1, steps]), "float32")
    split = lambda: tf.transpose(tf.reshape(dense(x, width), [batch, steps, heads, -1]), [0, 2, 1, 3])
    scores = tf.matmul(split(), split(), transpose_b=True) * 0.5 + (1 - tf.expand_dims(seen, 1)) * -10000
    attended = tf.reshape(tf.transpose(tf.matmul(tf.nn.softmax(scores), split()), [0, 2, 1, 3]), [-1, width])
    x = norm(dense(attended, width) + x)
    inner = dense(x, 16)
    inner *= 0.5 * (1 + tf.tanh(np.sqrt(2 / np.pi) * (inner + 0.044715 * tf.pow(inner, 3))))
    x = tf.reshape(norm(dense(inner, width) + x), [batch, steps, width])
    pooled = tf.tanh(dense(tf.squeeze(x[:, 0:1, :], 1), width))
    fit(session, tf.nn.softmax(tf.matmul(pooled, weight(2, width), transpose_b=True), name="loss/Softmax"), {})
    freeze_session(folder, session, "loss/Softmax")
    feed = {"IteratorGetNext:0": ids[::-1], "IteratorGetNext:1": mask, "IteratorGetNext:4": segments}
    graph = {"feeds": list(feed), "fetches": ["loss/Softmax", pooled.name]}
    record_session(folder, "frozen.pb", session, [feed], graph["fetches"], graph=graph)
