"""Trains networks in Spark ML pipelines, and scores DataFrames with inferloom's. See docs/guides/spark.md."""

from pyspark import cloudpickle

from . import executor, node, predict, tasks
from .estimators import InferloomClassifier, InferloomRegressor
from .models import InferloomClassificationModel, InferloomRegressionModel
from .transformer import InferloomTransformer

# The executors then need no copy of this package.
for _module in (executor, node, predict, tasks):
    cloudpickle.register_pickle_by_value(_module)

__all__ = [
    "InferloomClassificationModel",
    "InferloomClassifier",
    "InferloomRegressionModel",
    "InferloomRegressor",
    "InferloomTransformer",
]
