"""What the scripts beside this one share: a case is a folder with a model and what TensorFlow gave for it."""

import json
import os
from pathlib import Path

os.environ.update(TF_CPP_MIN_LOG_LEVEL="3", TF_ENABLE_ONEDNN_OPTS="0")

import numpy as np
import tensorflow as tf
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

random = np.random.default_rng(7)


def normal(*shape):
    return random.normal(size=shape).astype("float32")


def tokens(below, *shape):
    return random.integers(0, below, shape).astype("int32")


def describe(tensors):
    arrays = {name: np.asarray(tensor) for name, tensor in tensors.items()}
    return {
        name: {"type": array.dtype.name, "shape": array.shape, "data": [float(f"{x:.9g}") for x in array.flat]}
        for name, array in arrays.items()
    }


def record(folder, source, runs, **settings):
    """`runs` pairs inputs with outputs, each by name. The settings are those of a model in a config."""
    runs = [{"inputs": describe(inputs), "outputs": describe(outputs)} for inputs, outputs in runs]
    case = {"model": {"source": source, **settings}, "runs": runs}
    Path(folder, "case.json").write_text(json.dumps(case, separators=(",", ":")))


def write_graph(folder, graph_def):
    Path(folder).mkdir(parents=True, exist_ok=True)
    Path(folder, "frozen.pb").write_bytes(graph_def.SerializeToString())


def spec_of(batches):
    """An axis is free where the batches differ."""
    shapes = zip(*(batch.shape for batch in batches))
    return tf.TensorSpec([lengths[0] if len(set(lengths)) == 1 else None for lengths in shapes], batches[0].dtype)


def freeze(folder, function, batches, lower_control_flow=True):
    """Freezes a function of one tensor as TensorFlow 2 does."""
    traced = tf.function(lambda x: function(x), autograph=False).get_concrete_function(spec_of(batches))
    frozen = convert_variables_to_constants_v2(traced, lower_control_flow=lower_control_flow)
    write_graph(folder, frozen.graph.as_graph_def())
    names = [output.op.name for output in frozen.outputs]
    record(folder, "frozen.pb", [({"x": x}, dict(zip(names, tf.nest.flatten(traced(x))))) for x in batches])


def record_saved(folder, feeds, signature="serving_default", **settings):
    """Loads a SavedModel back, and runs a signature of it."""
    loaded = tf.saved_model.load(str(folder))
    function = loaded.signatures[signature]
    runs = [(each, function(**{name: tf.constant(x) for name, x in each.items()})) for each in feeds]
    record(folder, ".", runs, **settings)


def record_session(folder, source, session, feeds, fetches, **settings):
    tensor = lambda name: name if ":" in name else f"{name}:0"
    run = lambda each: session.run({name: tensor(name) for name in fetches}, {tensor(k): v for k, v in each.items()})
    record(folder, source, [(each, run(each)) for each in feeds], **settings)
