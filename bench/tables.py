"""For bench/tables.ts: `make FOLDER ROWS`, `score MODEL TABLE RESULTS [CHUNK]`, `compare A B` and `measure COMMAND…`."""

import json
import sys

FEATURES = 20


def make(folder, rows):
    import numpy as np
    import onnx
    import pandas as pd
    from onnx import helper, numpy_helper

    random = np.random.default_rng(1)
    widths, nodes, weights, last = [FEATURES, 64, 32, 3], [], [], "features"
    for layer, shape in enumerate(zip(widths, widths[1:])):
        weights.append(numpy_helper.from_array((random.normal(size=shape) / shape[0] ** 0.5).astype("f4"), f"w{layer}"))
        nodes.append(helper.make_node("MatMul", [last, f"w{layer}"], [f"z{layer}"]))
        last = "p" if layer == 2 else f"a{layer}"
        nodes.append(helper.make_node("Softmax" if layer == 2 else "Relu", [f"z{layer}"], [last]))
    ports = [[helper.make_tensor_value_info(name, 1, ["n", width])] for name, width in [("features", FEATURES), ("p", 3)]]
    graph = helper.make_graph(nodes, "classifier", *ports, weights)
    onnx.save(helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)]), f"{folder}/model.onnx")

    values = random.normal(size=(50_000, FEATURES)).round(4)
    repeats = int(rows) // len(values)
    np.save(f"{folder}/table.npy", np.tile(values.astype("f4"), (repeats, 1)))
    header, body = pd.DataFrame(values).add_prefix("x").to_csv(index_label="id").split("\n", 1)
    with open(f"{folder}/table.csv", "w") as file:
        file.writelines([header, "\n", *[body] * repeats])


def score(model, table, results, chunk=None):
    import numpy as np
    import onnxruntime
    import pandas as pd

    session = onnxruntime.InferenceSession(model)
    if table.endswith(".npy"):
        frames = [pd.DataFrame(np.load(table))]
    else:
        frames = pd.read_csv(table, index_col="id", chunksize=int(chunk)) if chunk else [pd.read_csv(table, index_col="id")]
    with open(results, "w") as file:
        for index, frame in enumerate(frames):
            [scores] = session.run(None, {"features": frame.to_numpy("f4")})
            pd.DataFrame(scores, frame.index).add_prefix("p_").to_csv(file, header=index == 0, index=table.endswith(".csv"))


def compare(*files):
    import pandas as pd

    ours, theirs = (pd.read_csv(file).filter(like="p_").to_numpy() for file in files)
    print(abs(ours - theirs).max())


def measure(*command):
    import resource
    import subprocess
    import time

    start = time.perf_counter()
    subprocess.run(command, check=True)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(json.dumps({"seconds": time.perf_counter() - start, "cpu": usage.ru_utime + usage.ru_stime, "bytes": peak}))


{"make": make, "score": score, "compare": compare, "measure": measure}[sys.argv[1]](*sys.argv[2:])
