"""The estimators. Unless it is given numWorkers, a table this small is trained in one task."""

import os
import signal
import threading
from unittest import mock

import numpy as np
import onnxruntime
from pyspark.ml import Pipeline
from pyspark.ml.evaluation import BinaryClassificationEvaluator, RegressionEvaluator
from pyspark.ml.feature import VectorAssembler
from pyspark.ml.linalg import SparseVector, Vectors
from pyspark.ml.tuning import CrossValidator, CrossValidatorModel

from inferloom_spark import InferloomClassifier, InferloomRegressor, fitting, node
from session import HERE, SparkTest, context, logged, spark
from shared import FEATURES, customers, scikit_accuracy

COMMAND = logged("training.log")


def classifier(**params):
    return InferloomClassifier(**{"command": COMMAND, **params})


def numbers(count, *columns, partitions=2):
    """x and y are spread evenly from -1 to 1."""
    rows = spark.range(0, count, numPartitions=partitions)
    return rows.selectExpr("id", "(id * 0.618034D) % 1 * 2 - 1 x", "(id * 0.414214D) % 1 * 2 - 1 y").selectExpr("*", *columns)


class Estimators(SparkTest):
    def test_1_mixed_columns_in_sorted_skewed_and_empty_partitions(self):
        training, testing = customers(6000, 1).sort_values("plan"), customers(3000, 2)
        # Of 12 partitions, which are enough to be coalesced, one has most rows, and half have one row or none.
        bounds = [0, 0, 1, 2, *range(400, 2000, 400), *[2000] * 4, 6000]
        parts = [training.iloc[start:end].to_numpy().tolist() for start, end in zip(bounds, bounds[1:])]
        schema = "age double, spend double, visits long, region string, member boolean, plan string"
        rows = spark.createDataFrame(context.parallelize(parts, len(parts)).flatMap(iter), schema)
        cached = set(context._jsc.getPersistentRDDs())
        model = classifier(featuresCols=FEATURES, labelCol="plan", numWorkers=2, maxIter=12, stepSize=0.01).fit(rows)
        self.assertEqual(set(context._jsc.getPersistentRDDs()), cached)
        self.assertEqual((model.labels, model.numFeatures, model.epochs), (["free", "pro", "team"], 10, 12))
        self.assertAlmostEqual(model.metrics["rows"], 600, delta=80)

        results = model.transform(spark.createDataFrame(testing.to_numpy().tolist(), schema)).collect()
        predictions, probabilities = [row.prediction for row in results], np.array([row.probability for row in results])
        peer = scikit_accuracy(training, testing, "plan", learning_rate_init=0.01, tol=1e-3)
        self.assertGreater(np.mean(testing.plan == predictions), peer - 0.01)
        np.testing.assert_allclose(np.exp([row.rawPrediction for row in results]), probabilities)

        model.saveOnnx(HERE / "plans.onnx")
        feeds = {name: testing[name].to_numpy(object if name == "region" else "f8") for name in FEATURES}
        labels, expected = onnxruntime.InferenceSession(HERE / "plans.onnx").run(["label", "probabilities"], feeds)
        self.assertEqual(predictions, list(labels))
        np.testing.assert_allclose(probabilities, expected, atol=1e-4)
        with self.assertRaises(FileExistsError):
            model.saveOnnx(HERE / "plans.onnx")

    def test_2_a_pipeline_is_cross_validated_and_saved(self):
        rows = numbers(600, *(f"double(id % 6 = {n}) flag{n}" for n in range(6)), "double(x * y > 0) label", partitions=1).cache()
        network = classifier(maxIter=60).setStepSize(0.02)
        assembler = VectorAssembler(inputCols=rows.columns[1:-1], outputCol="features")
        validator = CrossValidator(
            estimator=Pipeline(stages=[assembler, network]),
            estimatorParamMaps=[{network.hiddenLayers: []}, {network.hiddenLayers: [16]}],
            evaluator=BinaryClassificationEvaluator(),
            numFolds=2,
            parallelism=2,
            seed=1,
        )
        fitted = validator.fit(rows)
        # No line separates these classes.
        self.assertLess(fitted.avgMetrics[0], 0.65)
        self.assertGreater(fitted.avgMetrics[1], 0.95)

        fitted.save(str(HERE / "validated"))
        loaded = CrossValidatorModel.load(str(HERE / "validated"))
        results = loaded.transform(rows).collect()
        self.assertIsInstance(results[0].features, SparseVector)
        self.assertEqual(results, fitted.transform(rows).collect())
        model, estimator = loaded.bestModel.stages[1], loaded.getEstimator().getStages()[1]
        self.assertEqual((model.uid, model.getHiddenLayers(), model.numClasses), (network.uid, [16], 2))
        self.assertEqual((estimator.getStepSize(), estimator.getHiddenLayers()), (0.02, None))
        self.assertIn("maxIter: the most passes over the rows (current: 60)", estimator.explainParams())

    def test_3_a_regressor_follows_its_weights(self):
        # Each odd row is 400 too high and weighs three times as much, so the weighted mean is 300 too high.
        rows = numbers(2000, "array(x, y) features", "5000 + 900 * x * y + 400 * (id % 2) label", "1 + 2 * (id % 2) weight")
        model = InferloomRegressor(command=COMMAND, weightCol="weight", hiddenLayers=[32], maxIter=60).fit(rows)
        scored = model.transform(rows).selectExpr("prediction", "5300 + 900 * x * y label")
        self.assertLess(RegressionEvaluator().evaluate(scored), 50)

        vectors = [Vectors.dense(0, 0.5), Vectors.sparse(2, {1: 0.5}), None, Vectors.dense(1, 2, 3), Vectors.dense(0, np.nan)]
        odd = spark.createDataFrame([[each] for each in vectors], ["other"]).coalesce(1)
        kept = model.copy().setFeaturesCol("other").setHandleInvalid("keep").transform(odd)
        dense, sparse, *bad = [row.prediction for row in kept.collect()]
        self.assertEqual([sparse, *bad], [dense, None, None, None])
        self.assertEqual(model.getFeaturesCol(), "features")

    def test_4_an_index_that_no_row_has_keeps_its_place(self):
        rows = numbers(300, "if(x > 0, 3, 1) label", partitions=1)
        model = classifier(featuresCols=["x"], maxIter=40, classWeights={3.0: 1.5}, rawPredictionCol="").fit(rows)
        [row] = model.transform(spark.sql("select 0.9 x")).collect()
        self.assertEqual(list(row.asDict()), ["x", "probability", "prediction"])
        self.assertEqual((row.prediction, row.probability[0], row.probability[2]), (3, 0, 0))
        self.assertGreater(row.probability[3], 0.9)

    def test_5_mistakes_are_one_line_on_the_driver(self):
        rows = numbers(200, "int(x > 0) label", "nullif(id, 150) % 2 gap", "if(id = 7, double('nan'), x) nan", "current_date() day")
        for params, table, message in [
            ({"labelCol": "gap"}, rows, 'the label "gap" is missing'),
            ({"featuresCols": ["nan"]}, rows, 'column "nan" is missing or NaN'),
            ({"featuresCols": ["ragged"]}, rows.selectExpr("*", "array_repeat(x, int(id > 3) + 1) ragged"), "1 numbers in some rows, and 2"),
            ({"stepSize": 1e30, "numWorkers": 2}, rows, 'diverged.*Lower "stepSize"'),
            ({"labelCol": "half"}, rows.selectExpr("*", "label / 2 half"), "0.5, which is no index"),
            ({}, rows.limit(0), "has no rows"),
            ({"maxIter": 0}, rows, "maxIter"),
            ({"command": ["./no-such-node"]}, rows, "no-such-node did not start"),
            ({"featuresCols": ["day"]}, rows, 'Column "day" is date'),
            ({"featuresCols": ["x", "label"]}, rows, "not the label"),
            ({"predictionCol": "y"}, rows, 'already a column "y"'),
        ]:
            with self.subTest(message), self.assertRaisesRegex((ValueError, RuntimeError), rf"\A.*{message}.*\Z"):
                classifier(**{"featuresCols": ["x"], **params}).fit(table)

    def test_6_a_lost_executor_costs_only_its_task(self):
        self.most_failures = 1
        table = HERE / "table.json"
        customers(2000, 3).to_json(table, orient="records", lines=True)
        rows = spark.read.json(str(table), "age double, spend double, plan string")
        network = classifier(featuresCols=["age", "spend"], labelCol="plan", numWorkers=3, maxIter=2, dropout=0.2)
        [executor] = context.parallelize([0], 1).map(lambda _: node.executor_process()).collect()
        judge = fitting.only_result

        def kill_after_an_epoch(*args):
            result = judge(*args)
            if "loss" in result[0] and table.exists():
                # The rows cannot be read again, and the executor takes its next task with it.
                table.unlink()
                os.kill(executor, signal.SIGSTOP)
                threading.Timer(0.5, os.kill, [executor, signal.SIGKILL]).start()
            return result

        # Small blocks, so that an epoch has two rounds.
        with mock.patch.object(fitting, "BLOCK_ROWS", 500):
            unharmed = network.fit(rows)
            with mock.patch.object(fitting, "only_result", kill_after_an_epoch):
                harmed = network.fit(rows)
        self.assertFalse(table.exists())
        self.assertEqual(harmed._onnx, unharmed._onnx)

    def test_7_nothing_was_printed(self):
        self.assertEqual((HERE / "training.log").read_text(), "")
