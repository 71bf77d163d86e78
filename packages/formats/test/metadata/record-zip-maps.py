"""Writes recorded/: two default exports of skl2onnx, and what scikit-learn itself predicts. Needs both packages."""

import json
from pathlib import Path

import numpy as np
from skl2onnx import to_onnx
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

folder = Path(__file__).parent / "recorded"
kinds = np.arange(60) % 3
features = (np.random.default_rng(0).normal(size=(60, 4)) + kinds[:, None]).round(2).astype("f4")
rows = features[:3]
models = {}
for name, model, classes in [
    ("logistic", LogisticRegression(), ["oak", "elm", "ash"]),
    ("forest", RandomForestClassifier(2, max_depth=2, random_state=0), [25, 5, 15]),
]:
    model.fit(features, np.array(classes)[kinds])
    (folder / f"{name}.onnx").write_bytes(to_onnx(model, rows, name=name).SerializeToString())
    models[name] = {
        "classes": model.classes_.astype(str).tolist(),
        "predicted": model.predict(rows).astype(str).tolist(),
        "probabilities": model.predict_proba(rows).tolist(),
    }
(folder / "zip-maps.json").write_text(json.dumps({"rows": rows.tolist(), "models": models}))
