"""scikit-learn and ONNX Runtime, for oracle.test.ts and bench/train.ts. Each command works in the current folder.

python peer.py write NAME ROWS   writes NAME-train.csv and NAME-test.csv, for "digits" or "mixed", and fits nothing
python peer.py fit NAME          writes them, and prints the accuracy of MLPClassifier with its defaults
python peer.py score NAME        checks NAME.onnx, and prints its outputs for the test rows
python peer.py curve NAME SETTINGS ENOUGH   prints MLPClassifier's accuracy after each epoch. SETTINGS is JSON.
python peer.py time NAME SETTINGS EPOCHS    prints the seconds that it takes for so many epochs
"""

import json
import sys
import time

import numpy as np
import pandas as pd

MAX_EPOCHS, MAX_SECONDS = 200, 60


def mixed(rows):
    """Customers, whose class depends on skewed amounts, a timestamp and categories, on their products, and on chance."""
    random = np.random.default_rng(0)
    income, days, age = random.normal(size=rows), random.uniform(-1, 1, rows), random.integers(18, 90, rows)
    plan, region = random.integers(0, 3, rows), random.integers(0, 12, rows)
    score = income * (plan - 1) + np.sin(3 * days) + np.cos(region) * (age - 54) / 20 + random.normal(0, 0.15, rows)
    columns = {
        "income": np.round(np.exp(10.5 + income / 2), 2),
        "joined": (1.7e9 + days * 3e7).astype(int),
        "age": age,
        "plan": np.array(["basic", "family", "pro"])[plan],
        "region": np.char.add("region ", region.astype(str)),
        "version": 3,
        "noise": np.round(random.normal(0, 1000, rows)),
    }
    return pd.DataFrame({**columns, "label": np.array(["leaves", "stays", "upgrades"])[np.digitize(score, [-0.7, 0.7])]})


def write(name, rows=4000):
    from sklearn.datasets import load_digits

    table = load_digits(as_frame=True).frame.rename(columns={"target": "label"}) if name == "digits" else mixed(int(rows))
    test = table.sample(min(len(table) * 3 // 10, 20_000), random_state=0)
    test.to_csv(f"{name}-test.csv", index=False)
    table.drop(test.index).sort_values("label", kind="stable").to_csv(f"{name}-train.csv", index=False)


def prepared(name, part, encoder=None):
    from sklearn.compose import make_column_selector, make_column_transformer
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    table = pd.read_csv(f"{name}-{part}.csv")
    labels = table.pop("label").to_numpy()
    categories = (OneHotEncoder(sparse_output=False), make_column_selector(dtype_exclude="number"))
    encoder = encoder or make_column_transformer(categories, remainder=StandardScaler()).fit(table)
    return encoder.transform(table).astype("float32"), labels, encoder


def fit(name):
    from sklearn.neural_network import MLPClassifier

    write(name)
    features, labels, encoder = prepared(name, "train")
    return MLPClassifier(random_state=0).fit(features, labels).score(*prepared(name, "test", encoder)[:2])


def network_of(settings, **others):
    from sklearn.neural_network import MLPClassifier

    return MLPClassifier(random_state=np.random.RandomState(0), **json.loads(settings), **others)


def curve(name, settings, enough):
    """It ends at an accuracy that is enough, or when a thousand steps and five epochs have brought no better one."""
    features, labels, encoder = prepared(name, "train")
    test_features, test_labels, _ = prepared(name, "test", encoder)
    codes, classes = pd.factorize(labels)
    network, accuracies, start = network_of(settings), [], time.perf_counter()
    patience = max(5, 1000 * json.loads(settings).get("batch_size", 200) / len(codes))
    while len(accuracies) < MAX_EPOCHS and time.perf_counter() - start < MAX_SECONDS:
        network.partial_fit(features, codes, classes=range(len(classes)))
        accuracies.append(np.mean(classes[network.predict(test_features)] == test_labels))
        if accuracies[-1] >= float(enough) or len(accuracies) - np.argmax(accuracies) > patience:
            break
    return accuracies


def timed(name, settings, epochs):
    """Reading and encoding are timed, and starting Python is not. One fit is faster than a partial_fit an epoch."""
    import sklearn.compose  # noqa: F401

    network, start = network_of(settings, max_iter=int(epochs), n_iter_no_change=int(epochs)), time.perf_counter()
    features, labels, _ = prepared(name, "train")
    network.fit(features, pd.factorize(labels)[0])
    return time.perf_counter() - start


def score(name):
    import onnx
    import onnxruntime

    onnx.checker.check_model(f"{name}.onnx", full_check=True)
    session = onnxruntime.InferenceSession(f"{name}.onnx")
    table = pd.read_csv(f"{name}-test.csv")
    types = {"tensor(string)": object, "tensor(double)": float}
    outputs = session.run(None, {port.name: table[port.name].to_numpy(types[port.type]) for port in session.get_inputs()})
    return {port.name: values.tolist() for port, values in zip(session.get_outputs(), outputs)}


command, *arguments = sys.argv[1:]
print(json.dumps({"write": write, "fit": fit, "curve": curve, "time": timed, "score": score}[command](*arguments)))
