"""The stages on a cluster of two executors."""

import contextlib
import json
import os
import shutil
import signal
import time
import unittest
from pathlib import Path

import numpy as np
from PIL import Image
from pyspark.ml import Pipeline, PipelineModel
from pyspark.ml.feature import VectorAssembler
from pyspark.ml.linalg import Vectors

from inferloom_spark import InferloomTransformer
from session import HERE, NODE, SparkTest, logged, spark
from training import Estimators


def stage(config, **params):
    return InferloomTransformer(config=f"env/{config}", command=NODE, **params)


def loads():
    """The process of each load of counted.json."""
    return [int(line) for line in (HERE / "loads").read_text().split()]


def on_executors() -> list:
    """The command of each process that works in an executor's folder. A number would not do, since it may be reused."""
    commands = []
    for process in Path("/proc").iterdir():
        with contextlib.suppress(OSError):
            if process.name.isdigit() and (process / "cwd").readlink().is_relative_to(HERE / "spark/work"):
                commands.append((process / "cmdline").read_text())
    return commands


def nodes() -> list:
    return [command for command in on_executors() if NODE[1] in command]


class Stage(SparkTest):
    def test_1_each_executor_loads_once_and_a_dead_node_is_restarted(self):
        rows = spark.range(0, 6000, numPartitions=12).selectExpr("id", "id a", "id / 2 b", "-1 c", "'' word")
        scored = stage("counted.json", inputCols={"x": ["a", "b", "c"], "word": "word"}).transform(rows)

        def check():
            results = scored.collect()
            self.assertEqual([row.y for row in results], [[2 * i + 1, i + 1, -1] for i in range(6000)])
            return {row.process for row in results}

        first = check()
        self.assertEqual(len(scored.limit(3).collect()), 3)
        self.assertEqual(check(), first)
        self.assertEqual(sorted(loads()), sorted(first))
        self.assertEqual(len(first), 2)
        os.kill(loads()[0], signal.SIGKILL)
        check()
        self.assertEqual(len(loads()), 3)

    def test_2_a_row_that_kills_node_costs_only_itself(self):
        rows = spark.createDataFrame([([1.0, 3.0, 0.0], word) for word in ["", "die"]], "x array<double>, word string")
        results = stage("counted.json", inputCols={"x": "x", "word": "word"}).transform(rows.coalesce(1)).collect()
        self.assertEqual([row.y or row.error.code for row in results], [[3, 7, 1], "worker-failed"])

    def test_3_vectors_and_bad_rows(self):
        vectors = [Vectors.dense(1, 2, 3), None, Vectors.sparse(3, {1: 4}), Vectors.dense(1, 2)]
        rows = spark.createDataFrame(list(enumerate(vectors)), ["id", "features"]).coalesce(1)
        scored = stage("affine.onnx", inputCols="features", outputCols={"y": "out"}, vectorCols=["out"]).transform(rows)
        self.assertEqual(scored.dtypes[1:], [("features", "vector"), ("out", "vector"), ("error", "struct<code:string,message:string>")])
        results = scored.collect()
        self.assertEqual([row.features for row in results], vectors)
        self.assertEqual([row.out for row in results], [Vectors.dense(3, 5, 7), None, Vectors.dense(1, 9, 1), None])
        self.assertIn('"features" is empty', results[1].error.message)
        self.assertIn("this row has [2]", results[3].error.message)

    def test_4_pictures_as_paths_and_as_content(self):
        (HERE / "photos").mkdir()
        for name, colour in [("a b", "blue"), ("b", "red")]:
            Image.new("RGB", (4, 4), colour).save(HERE / f"photos/{name}.png")
        (HERE / "photos/c.png").write_text("No picture")
        files = spark.read.format("binaryFile").load(str(HERE / "photos"))
        for column in ["path", "content"]:
            scored = stage("colours.json", inputCols=column).transform(files)
            self.assertEqual(dict(scored.dtypes)["labels"], "array<struct<label:string,score:double>>")
            results = sorted(scored.collect(), key=lambda row: row.path)
            self.assertEqual([row.error.code if row.error else row.labels[0].label for row in results], ["blue", "red", "invalid-image"])

    def test_5_mistakes_are_named_before_the_job(self):
        self.most_failures = 4
        rows = spark.range(1)
        with self.assertRaisesRegex(Exception, "gone.yaml does not exist"):
            stage("gone.yaml", inputCols="id").transform(rows)
        with self.assertRaisesRegex(Exception, "no-such-node did not start"):
            InferloomTransformer(config="faces", inputCols="id", command=["./no-such-node"]).transform(rows)
        with self.assertRaisesRegex(ValueError, 'no column "ids"'):
            stage("affine.onnx", inputCols="ids").transform(rows)

    def test_6_a_network_fitted_in_dl4j(self):
        recorded = json.loads((HERE / "dense.json").read_text())
        inputs, expected = (np.reshape(each["data"], each["shape"]) for [each] in [recorded["inputs"], recorded["outputs"]])
        rows = spark.createDataFrame(inputs.tolist(), list("abcd"))
        folder = HERE / "dl4j"
        (folder / "auxlib").mkdir(parents=True)
        (folder / "dangling").symlink_to("nowhere")
        network = shutil.copy(HERE / "dense.zip", folder)
        score = InferloomTransformer(config=network, inputCols="features", outputCols={"output": "scores"}, command=logged("printed"))
        Pipeline(stages=[VectorAssembler(inputCols=rows.columns, outputCol="features"), score]).fit(rows).save(str(HERE / "saved"))
        # Listing a folder moves its access time on.
        for each in [folder, folder / "auxlib"]:
            os.utime(each, (0, 1))
        results = PipelineModel.load(str(HERE / "saved")).transform(rows).collect()
        np.testing.assert_allclose([row.scores for row in results], expected, atol=1e-5)
        self.assertEqual((HERE / "printed").read_text(), "")
        self.assertEqual([each.stat().st_atime for each in [folder, folder / "auxlib"]], [0, 0])


class Stopping(unittest.TestCase):
    def test_no_node_is_left_behind(self):
        self.assertTrue(nodes())
        spark.stop()
        deadline = time.time() + 20
        # The lost executor's successor may still be unpacking into a folder that is about to be removed.
        while on_executors() and time.time() < deadline:
            time.sleep(0.1)
        self.assertEqual(nodes(), [])


unittest.main(defaultTest=[each.__name__ for each in [Stage, Estimators, Stopping]], verbosity=2)
