"""Converts tiny models with random weights, and records what LiteRT's interpreter gives for them.

    .cache/tensorflow/bin/python test/oracles/tflite/make.py test/oracles/tflite/recorded [NAME...]
"""

import json
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent / "tensorflow"))

from cases import normal, np, record, spec_of, tf, tokens
from metadata import with_metadata
from networks import cnn, encoder, operators, plain_cnn, sparse, teachable_machine, tf_keras

COLOURS = [[255, 0, 0], [20, 200, 90], [128, 128, 250]]


def converter_of(function, **specs):
    traced = tf.function(function, autograph=False).get_concrete_function(**specs)
    return tf.lite.TFLiteConverter.from_concrete_functions([traced], tf.Module())


def quantised(converter, samples=None, ports=None, types=(), operators=None):
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.target_spec.supported_types = list(types)
    if samples is not None:
        converter.representative_dataset = lambda: ([each] for each in samples)
        converter.target_spec.supported_ops = [operators or tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
    if ports:
        converter.inference_input_type = converter.inference_output_type = ports
    return converter


def run(model, inputs, signature=None):
    interpreter = tf.lite.Interpreter(model_content=model)
    if interpreter.get_signature_list():
        return interpreter.get_signature_runner(signature)(**inputs)
    for port in interpreter.get_input_details():
        interpreter.resize_tensor_input(port["index"], inputs[port["name"]].shape)
    interpreter.allocate_tensors()
    for port in interpreter.get_input_details():
        interpreter.set_tensor(port["index"], inputs[port["name"]])
    interpreter.invoke()
    return {port["name"]: interpreter.get_tensor(port["index"]) for port in interpreter.get_output_details()}


def save(folder, converter, feeds, **graph):
    model = converter.convert()
    (folder / "model.tflite").write_bytes(model)
    runs = [(each, run(model, each, graph.get("signature"))) for each in feeds]
    record(folder, "model.tflite", runs, **({"graph": graph} if graph else {}))


def plain(folder, function, *feeds, prepare=lambda converter: converter):
    specs = {name: spec_of([each[name] for each in feeds]) for name in feeds[0]}
    save(folder, prepare(converter_of(function, **specs)), feeds)


def pictures(*shape):
    return {"x": normal(*shape, 3).round(2)}


def static(folder, ports=None, operators=None):
    # The converter has no hard swish in 16 bits.
    converter = converter_of(cnn(has_swish=not operators), x=tf.TensorSpec([1, 12, 10, 3]))
    quantised(converter, [normal(1, 12, 10, 3) for _ in range(20)], ports, operators=operators)
    x = (tokens(256, 1, 12, 10, 3) + ports.min).astype(ports.name) if ports else pictures(1, 12, 10)["x"]
    save(folder, converter, [{"x": x}])


def first_uint8(folder):
    """As TensorFlow 1 quantised: the weights are uint8 too, with a zero point."""
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        x = tf.compat.v1.placeholder("float32", [1, 8, 6, 3], "x")
        converter = tf.compat.v1.lite.TFLiteConverter.from_session(session, [x], [tf.identity(plain_cnn()(x), "y")])
    converter.inference_type = tf.uint8
    converter.quantized_input_stats, converter.default_ranges_stats = {"x": (128, 128)}, (-3, 4)
    save(folder, converter, [{"x": tokens(256, 1, 8, 6, 3).astype("uint8")}])


def texts():
    masks = [[[1, 1, 1, 1, 1]], [[1, 1, 1, 1, 1, 1, 1], [1, 1, 1, 1, 0, 0, 0]]]
    return [{"ids": tokens(40, *np.shape(mask)), "mask": np.int32(mask)} for mask in masks]


def pruned(converter):
    converter.optimizations = [tf.lite.Optimize.EXPERIMENTAL_SPARSITY]
    return converter


def signatures(folder):
    module, weights = tf.Module(), normal(3, 2)
    spec = tf.TensorSpec([None, 3])
    both = {
        "serving_default": tf.function(lambda x: {"scores": x @ weights}).get_concrete_function(spec),
        "compare": tf.function(lambda a, b: {"gap": tf.abs(a - b), "sum": a + b}).get_concrete_function(spec, spec),
    }
    with tempfile.TemporaryDirectory() as saved:
        tf.saved_model.save(module, saved, both)
        converter = tf.lite.TFLiteConverter.from_saved_model(saved)
        save(folder, converter, [{"a": normal(2, 3), "b": normal(2, 3)}], signature="compare")


def lstm(folder):
    layers = tf_keras.layers
    x = tf_keras.Input([6], batch_size=1, dtype="int32", name="ids")
    steps = layers.Bidirectional(layers.LSTM(3, return_sequences=True))(layers.Embedding(20, 4)(x) * 20)
    model = tf_keras.Model(x, layers.LSTM(2, name="last")(steps))
    save(folder, tf.lite.TFLiteConverter.from_keras_model(model), [{"ids": tokens(20, 1, 6)}])


def classifiers(folder):
    """Teachable Machine's two exports, and an int8 one with metadata. `scores.json` is for pictures of one colour."""
    network = teachable_machine()
    pixels = [np.full([1, 224, 224, 3], colour, "float32") for colour in COLOURS]
    samples = [each / 127.5 - 1 for each in [*pixels, pixels[0] * 0]]
    convert = lambda: tf.lite.TFLiteConverter.from_keras_model(network)
    mean, deviation = [100, 110, 120], [160, 150, 140]
    models = {
        "model_unquant.tflite": (convert().convert(), lambda x: x / 127 - 1),
        "model.tflite": (quantised(convert(), samples, tf.uint8).convert(), lambda x: x / 127.5 - 1),
        "described.tflite": (
            with_metadata(quantised(convert(), samples, tf.int8).convert(), mean, deviation, ["ant", "bee", "cow"]),
            lambda x: (x - mean) / deviation,
        ),
    }
    scores = {}
    for name, (model, normalise) in models.items():
        (folder / name).write_bytes(model)
        interpreter = tf.lite.Interpreter(model_content=model)
        [given], [taken] = interpreter.get_input_details(), interpreter.get_output_details()
        scores[name] = []
        for colour, picture in zip(COLOURS, pixels):
            x, (scale, zero) = normalise(picture), given["quantization"]
            if scale:
                x = np.clip(np.round(x / scale + zero), np.iinfo(given["dtype"]).min, np.iinfo(given["dtype"]).max)
            [y] = run(model, {"sequential_1_input": x.astype(given["dtype"])}).values()
            scale, zero = taken["quantization"]
            scores[name].append({"colour": colour, "scores": ((y[0].astype(float) - zero) * (scale or 1)).tolist()})
    (folder / "labels.txt").write_text("0 Cat\n1 Dog\n2 Class 3\n")
    (folder / "scores.json").write_text(json.dumps(scores, separators=(",", ":")))


CASES = {
    "cnn": lambda folder: plain(folder, cnn(), pictures(1, 12, 10), pictures(2, 12, 10)),
    "cnn-float16": lambda folder: plain(folder, cnn(), pictures(1, 12, 10), prepare=lambda c: quantised(c, types=[tf.float16])),
    "cnn-dynamic": lambda folder: plain(folder, cnn(), pictures(1, 12, 10), prepare=quantised),
    "cnn-int8": lambda folder: static(folder, tf.int8),
    "cnn-uint8": lambda folder: static(folder, tf.uint8),
    "cnn-uint8-weights": first_uint8,
    "cnn-int8-float-ports": static,
    "cnn-int16": lambda folder: static(folder, operators=tf.lite.OpsSet.EXPERIMENTAL_TFLITE_BUILTINS_ACTIVATIONS_INT16_WEIGHTS_INT8),
    "cnn-sparse": lambda folder: plain(folder, sparse(), pictures(1, 4, 4), prepare=pruned),
    "free-size": lambda folder: plain(folder, cnn(is_free=True), pictures(1, 8, 12), pictures(2, 7, 5)),
    "encoder": lambda folder: plain(folder, encoder(), *texts()),
    "encoder-dynamic": lambda folder: plain(folder, encoder(), *texts(), prepare=quantised),
    "operators": lambda folder: plain(folder, operators, {"x": normal(1, 2, 4, 4).round(2), "i": tokens(4, 3)}),
    "signatures": signatures,
    "lstm": lstm,
    "classifiers": classifiers,
}

for name in sys.argv[2:] or CASES:
    folder = Path(sys.argv[1], name)
    folder.mkdir(parents=True, exist_ok=True)
    CASES[name](folder)
