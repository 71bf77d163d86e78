"""For the tests, and for bench/spark/race.py."""

import time

import numpy as np
import pandas as pd
from pyspark.sql import SparkSession

FEATURES = ["age", "spend", "visits", "region", "member"]


def session() -> SparkSession:
    """Once both executors take tasks."""
    spark = SparkSession.builder.getOrCreate()
    spark.sparkContext.setLogLevel("ERROR")
    # The driver counts as one.
    while spark.sparkContext._jsc.sc().getExecutorMemoryStatus().size() < 3:
        time.sleep(0.2)
    # An executor is counted before it has unpacked its archives, but a barrier waits for that.
    spark.sparkContext.parallelize([0, 1], 2).barrier().mapPartitions(list).collect()
    return spark


def customers(count: int, seed: int) -> pd.DataFrame:
    """Unscaled numbers, text and a flag. The label, `plan`, is a noisy function of their products."""
    random = np.random.default_rng(seed)
    age, spend, visits = random.uniform(18, 80, count), random.lognormal(8, 0.6, count), random.poisson(6, count)
    region, member = random.integers(0, 6, count), random.random(count) < 0.3
    older, richer = (age - 49) / 18, (np.log(spend) - 8) / 0.6
    scores = [older * richer, np.array([1, -1, 0.5, 0, -0.5, 1.5])[region] * older, (visits - 6) / 2 * (2 * member - 1)]
    plan = np.argmax(scores + random.normal(0, 0.1, (3, count)), axis=0)
    region, plan = np.array(["north", "south", "east", "west", "Zürich", "東京"])[region], np.array(["free", "pro", "team"])[plan]
    return pd.DataFrame({"age": age, "spend": spend, "visits": visits, "region": region, "member": member, "plan": plan})


def scikit_accuracy(training: pd.DataFrame, testing: pd.DataFrame, label: str, **options) -> float:
    """Of MLPClassifier, on scaled numbers and one-hot text."""
    from sklearn.compose import make_column_transformer
    from sklearn.neural_network import MLPClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    features = training.drop(columns=label)
    texts = list(features.select_dtypes(exclude=["number", "bool"]))
    prepare = make_column_transformer((OneHotEncoder(), texts), remainder=StandardScaler())
    fitted = make_pipeline(prepare, MLPClassifier(random_state=0, **options)).fit(features, training[label])
    return fitted.score(testing.drop(columns=label), testing[label])
