"""Spark prepares the features, DL4J fits a network to them, and inferloom scores with it as the last stage."""

import json
import subprocess
from pathlib import Path

from pyspark.ml import Pipeline, PipelineModel
from pyspark.ml.feature import OneHotEncoder, StandardScaler, StringIndexer, VectorAssembler

from inferloom_spark import InferloomTransformer


def fit(customers, folder: Path, class_path: str, **params):
    """Gives the fitted pipeline, and DL4J's own output for each row. The executors must see `folder` too."""
    prepare = Pipeline(
        stages=[
            StringIndexer(inputCol="region", outputCol="regionIndex"),
            OneHotEncoder(inputCol="regionIndex", outputCol="regionVector"),
            VectorAssembler(inputCols=["age", "spend", "regionVector"], outputCol="assembled"),
            StandardScaler(inputCol="assembled", outputCol="features", withMean=True),
        ]
    ).fit(customers)

    training, network = folder / "training.csv", folder / "network.zip"
    rows = prepare.transform(customers).select("label", "features").collect()
    training.write_text("".join(",".join(map(str, [label, *features])) + "\n" for label, features in rows))
    java = ["java", "-cp", class_path, Path(__file__).with_name("Fit.java"), training, network]
    outputs = json.loads(subprocess.check_output(java, text=True).splitlines()[-1])

    config = {
        "inputs": {"features": "tensor"},
        "models": {"network": str(network)},
        "steps": {
            "run": {"use": "model.run", "with": {"model": "network"}, "in": {"input": "features"}},
            "best": {"use": "tensor.argmax", "in": {"tensor": "run.output"}},
        },
        "outputs": {"probability": "run.output", "prediction": "best.index"},
    }
    score = InferloomTransformer(config=config, inputCols="features", vectorCols=["probability"], **params)
    return PipelineModel([*prepare.stages, score]), outputs
