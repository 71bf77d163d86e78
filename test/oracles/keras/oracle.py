"""Trains models with Keras 2 and 3, saves each in both formats, and records what Keras computes.

Usage: oracle.py FOLDER [CASE or FILE.h5]...   With no case named, all are made. The results go to FOLDER/index.json.
"""

import gc
import json
import os
import re
import sys
import traceback
from pathlib import Path

# With oneDNN's kernels, TensorFlow corrupts its heap on these convolutions.
os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"
# Little of what TensorFlow makes is garbage, and it is slow to search.
gc.disable()

import keras
import numpy as np
import tensorflow as tf
import tf_keras
from cases import CASES, normal
from tf_keras.src.layers.rnn import gru_lstm_utils

# Keras 2 traces each LSTM and GRU again for cuDNN, with its gradients. Neither format holds any of that.
gru_lstm_utils.function_register = lambda *_, **__: None


def described(array):
    array = np.asarray(array)
    return {"type": str(array.dtype), "shape": array.shape, "data": array.ravel().astype(float).tolist()}


def call(model, arrays, training=False):
    tensors = [tf.constant(array) for array in arrays]
    given = dict(zip(["left", "right"], tensors)) if model.name == "nested" else tensors if tensors[1:] else tensors[0]
    return tf.nest.flatten(model(given, training=training))


def train(model, arrays):
    """Moves every weight off its starting value, which is often 0 or 1, and takes a step downhill."""
    for weight in model.weights:
        if "float" in str(weight.dtype) and not re.search("(^|/)(mean|variance)", weight.name):
            noise = normal(*weight.shape) if len(weight.shape) else 0.3
            weight.assign(weight * (1 + 0.1 * noise) if "variance" in weight.name else weight + 0.2 * noise)
    # A CPU has no gradient for a dilated convolution, and augmentation has no weights.
    if model.name in ("maps", "sequences", "augmented"):
        return
    with tf.GradientTape() as tape:
        loss = sum(tf.reduce_mean(tf.tanh(y)) for y in call(model, arrays, True) if y.dtype == tf.float32)
    for weight, slope in zip(model.trainable_weights, tape.gradient(loss, model.trainable_weights)):
        if slope is not None:
            weight.assign_sub(0.05 * tf.convert_to_tensor(slope))


def calibrate(model, arrays):
    """Without fitted statistics, the signal dies out in a deep network, and any translation would pass."""
    for layer in model.layers:
        if hasattr(layer, "moving_mean"):
            layer.momentum = 0.0
    call(model, arrays, True)


def record(model, tries):
    return [{"inputs": [*map(described, arrays)], "outputs": [*map(described, call(model, arrays))]} for arrays in tries]


def made(folder, name, K):
    K.utils.set_random_seed(1)
    model, tries = CASES[name](K)
    setattr(model, "name" if K is keras else "_name", name)
    (calibrate if name[0].isupper() else train)(model, tries[0])
    # Keras 3 cannot write some of its random layers to an .h5.
    extensions = ("keras",) if name == "augmented" else ("h5", "keras")
    files = [f"{name}-{3 if K is keras else 2}.{extension}" for extension in extensions]
    for file in files:
        model.save(folder / file)
    return {"files": files, "runs": record(model, tries)}


def found(path):
    """Old files, read by Keras 2. It knows Keras 1's weights, but not its options."""
    L = tf_keras.layers
    if path.endswith("bidirectional_lstm_tensorflow_1.h5"):
        lstm = L.LSTM(10, return_sequences=True, recurrent_activation="hard_sigmoid")
        model = tf_keras.Sequential([L.Bidirectional(lstm, input_shape=(4, 10))])
        model.load_weights(path)
    else:
        model = tf_keras.models.load_model(path, compile=False)
    if "_cf_" in path:
        # TensorFlow has no channels-first convolution on a CPU, so Keras 3 does it, by transposing.
        config = {key: value for key, value in model.layers[0].get_config().items() if "_initializer" not in key}
        shape = config.pop("batch_input_shape")[1:]
        weights, model = model.get_weights(), keras.Sequential([keras.Input(shape), keras.layers.Conv1D(**config)])
        model.set_weights(weights)
    x = normal(2, *model.input_shape[1:])
    return {"files": [path], "runs": record(model, [[abs(x) % 4 if "embedding" in path else x]])}


def refused(folder):
    L = keras.layers

    class Doubled(L.Layer):
        def call(self, x):
            return 2 * x

    keras.Sequential([keras.Input((2,)), L.Lambda(keras.activations.relu, name="mine"), Doubled(name="twice")]).save(folder / "custom.keras")
    model = keras.Sequential([keras.Input((3, 2), batch_size=1), L.LSTM(1, stateful=True, name="memory")])
    model.save(folder / "stateful.h5")
    model.save_weights(folder / "only.weights.h5")


def attempt(label, work, *arguments):
    try:
        results.append(work(*arguments))
    except Exception:
        results.append({"files": [label], "error": traceback.format_exc()[-1500:]})


folder, names, results = Path(sys.argv[1]), sys.argv[2:], []
folder.mkdir(parents=True, exist_ok=True)
refused(folder)
for name in names:
    if name.endswith(".h5"):
        attempt(name, found, name)
for name in [name for name in names if name in CASES] or CASES:
    for K in (tf_keras, keras):
        attempt(f"{name} of {K.__name__}", made, folder, name, K)
(folder / "index.json").write_text(json.dumps(results))
# Taking the graphs apart would take seconds.
os._exit(0)
