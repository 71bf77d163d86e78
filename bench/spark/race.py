"""The driver of bench/spark.ts. It writes its tables to tables.json."""

import itertools
import json
import resource
import sys
import time
import warnings
from pathlib import Path
from unittest import mock

import numpy as np
import pyarrow as pa
from pyspark.ml.classification import MultilayerPerceptronClassifier
from pyspark.ml.functions import array_to_vector

from inferloom_spark import InferloomClassifier, fitting
from shared import customers, scikit_accuracy, session

JOB = json.loads(sys.argv[1])
LAYERS, BATCH_SIZE, STEP_SIZE = [20, 64, 32, 5], 256, 0.003
GOALS = [0.8, 0.9, 0.95]
spark = session()
jvm = spark.sparkContext._jvm


def generate(count: int, seed: int):
    """Cached rows of standard normal features, which need no scaling. A fixed random network gives the labels."""

    def rows_for(batches):
        teacher = np.random.default_rng(0)
        first, second = teacher.normal(0, 0.4, (LAYERS[0], 24)), teacher.normal(0, 1, (24, LAYERS[-1]))
        for batch in batches:
            features = np.random.default_rng([seed, batch[0][0].as_py()]).normal(size=(len(batch), LAYERS[0]))
            lists = pa.ListArray.from_arrays(np.arange(len(batch) + 1, dtype="i4") * LAYERS[0], features.ravel())
            yield pa.record_batch([lists, (np.tanh(features @ first) @ second).argmax(1).astype("f8")], ["features", "label"])

    rows = spark.range(0, count, numPartitions=2).mapInArrow(rows_for, "features array<double>, label double")
    rows = rows.withColumn("features", array_to_vector("features")).cache()
    rows.count()
    return rows


def accuracy_of(model, rows, label="label") -> float:
    return model.transform(rows).selectExpr(f"avg(int(prediction = {label}))").first()[0]


def timed(work) -> tuple:
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def ours(epochs: int):
    shape = {"hiddenLayers": LAYERS[1:-1], "batchSize": BATCH_SIZE, "stepSize": STEP_SIZE}
    return InferloomClassifier(command=JOB["command"], numWorkers=2, maxIter=epochs, **shape)


def refits(estimator_for, counts, rows):
    """An estimator cannot be stopped at an accuracy, so it is fitted afresh with more and more iterations."""
    for count in counts:
        model, seconds = timed(lambda: estimator_for(count).fit(rows))
        yield count, seconds, accuracy_of(model, TESTING)


def inferloom(rows):
    return refits(ours, itertools.chain(range(1, 8), (2**power for power in itertools.count(3))), rows)


def perceptron(rows):
    counts = (2**power for power in itertools.count(2))
    return refits(lambda count: MultilayerPerceptronClassifier(layers=LAYERS, maxIter=count, seed=1), counts, rows)


def dl4j(rows):
    network, total = timed(lambda: jvm.Dl4jOnSpark(spark.sparkContext._jsc, rows._jdf, LAYERS, BATCH_SIZE, STEP_SIZE))
    try:
        for epoch in itertools.count(1):
            total += timed(network.fitEpoch)[1]
            yield epoch, total, network.accuracy(TESTING._jdf)
    finally:
        network.close()


def attempts_of(name: str, contender) -> list:
    """Until it reaches every goal, or another attempt would likely pass the limit."""
    # On all the rows, so that the JVMs have compiled each contender's code alike.
    warming = contender(ROWS)
    next(warming), warming.close()
    attempts, start = [], time.perf_counter()
    for count, seconds, accuracy in contender(ROWS):
        print(f"{name}: maxIter {count}, {seconds:.1f} s, {accuracy:.2%}", flush=True)
        attempts.append((seconds, accuracy))
        coming = 0 if contender is dl4j else 1.5 * seconds
        if accuracy >= GOALS[-1] or time.perf_counter() - start + coming > JOB["limit"]:
            return attempts


def time_to(goal: float, attempts: list, skips: bool) -> tuple:
    """The seconds, and whether they are only a lower bound. One that `skips` iterations is credited with its last miss."""
    misses = list(itertools.takewhile(lambda attempt: attempt[1] < goal, attempts))
    if misses and (skips or misses == attempts):
        return misses[-1][0], True
    return attempts[len(misses)][0], False


def race() -> list:
    contenders = {"inferloom": inferloom, "spark": perceptron, "dl4j": dl4j}
    titles = {"inferloom": "InferloomClassifier", "spark": "MultilayerPerceptronClassifier", "dl4j": "DL4J on Spark"}
    results = {name: attempts_of(name, each) for name, each in contenders.items() if name in JOB["only"]}
    table = [[f"On {JOB['rows']:,} rows", "To an accuracy of", "Seconds", "inferloom's share", "Best accuracy"]]
    for goal, (name, attempts) in itertools.product(GOALS, results.items()):
        seconds, is_bound = time_to(goal, attempts, name == "spark")
        own, has_missed = time_to(goal, results.get("inferloom", attempts), False)
        share = "" if has_missed or "inferloom" not in results else f"{'under ' * is_bound}{own / seconds:.2f}"
        best = max(accuracy for _, accuracy in attempts)
        bound = "not reached in " if best < goal else "over " * is_bound
        table.append([titles[name], f"{goal:.0%}", f"{bound}{seconds:.1f}", share, f"{best:.1%}"])
    return table


def growth() -> list:
    """The JVM's figure is the most heap that was live as a job ended. Those collections need a fit of their own."""
    runtime, checked, heaps = jvm.java.lang.Runtime.getRuntime(), fitting.checked, []

    def weigh_heap(result):
        runtime.gc()
        heaps.append(runtime.totalMemory() - runtime.freeMemory())
        return checked(result)

    tenth = generate(JOB["rows"] // 10, 3)
    ours(2).fit(tenth)
    table = [["Rows", "Seconds for 4 passes", "Driver's JVM, MB", "Driver's Python, MB"]]
    for count, rows in [(JOB["rows"] // 10, tenth), (JOB["rows"], ROWS)]:
        heaps.clear()
        with mock.patch.object(fitting, "checked", weigh_heap):
            ours(1).fit(rows)
        _, seconds = timed(lambda: ours(4).fit(rows))
        python = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
        table.append([f"{count:,}", f"{seconds:.1f}", round(max(heaps) / 1e6), round(python)])
        print(*table[-1], flush=True)
    tenth.unpersist()
    return table


def accuracy() -> list:
    from sklearn.datasets import load_digits
    from sklearn.model_selection import StratifiedKFold

    warnings.filterwarnings("ignore", module="sklearn")
    digits = load_digits(as_frame=True).frame
    folds = StratifiedKFold(5, shuffle=True, random_state=0).split(digits, digits.target)
    digit_splits = [(digits.iloc[training], digits.iloc[testing]) for training, testing in folds]
    mixed = [(customers(20_000, 1).sort_values("plan"), customers(20_000, 2))]
    table = [["Accuracy, with default settings", "MLPClassifier", "InferloomClassifier"]]
    for title, splits, label, workers in [
        ("Digits, 5 folds", digit_splits, "target", {}),
        ("Mixed columns, sorted by label, 2 workers", mixed, "plan", {"numWorkers": 2}),
    ]:
        peer, own = [], []
        for training, testing in splits:
            features = [name for name in training if name != label]
            estimator = InferloomClassifier(command=JOB["command"], featuresCols=features, labelCol=label, **workers)
            own.append(accuracy_of(estimator.fit(spark.createDataFrame(training)), spark.createDataFrame(testing), label))
            peer.append(scikit_accuracy(training, testing, label))
        table.append([title, f"{np.mean(peer):.2%}", f"{np.mean(own):.2%}"])
        print(*table[-1], flush=True)
    return table


ROWS, TESTING = generate(JOB["rows"], 1), generate(10_000, 2)
# Growth comes first, since a process's peak memory cannot be reset.
parts = [(growth, {"growth"}), (race, {"inferloom", "spark", "dl4j"}), (accuracy, {"accuracy"})]
Path("tables.json").write_text(json.dumps([part() for part, names in parts if names & set(JOB["only"])]))
spark.stop()
