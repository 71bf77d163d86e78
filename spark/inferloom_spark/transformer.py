import json
import os
from functools import partial

from pyspark import keyword_only
from pyspark.ml import Transformer
from pyspark.ml.functions import array_to_vector
from pyspark.ml.linalg import VectorUDT
from pyspark.ml.param import TypeConverters
from pyspark.ml.util import DefaultParamsReadable, DefaultParamsWritable
from pyspark.sql import DataFrame, functions
from pyspark.sql.pandas.types import from_arrow_type
from pyspark.sql.types import ArrayType, StructField, StructType

from . import executor
from .columns import arrow_schema
from .params import param, require, require_new


def to_config(value):
    return value if isinstance(value, dict) else os.fspath(value)


def to_columns(value) -> dict:
    """Column names by input. The name "" stands for the only input."""
    named = value if isinstance(value, dict) else {"": value}
    return {name: [each] if isinstance(each, str) else TypeConverters.toListString(each) for name, each in named.items()}


class InferloomTransformer(Transformer, DefaultParamsReadable, DefaultParamsWritable):
    """Adds a pipeline's outputs to a DataFrame, and a column that says why a row has none.

    >>> InferloomTransformer(config="models/iris.yaml", inputCols="features").transform(flowers)
    """

    config = param("config", "a config or a model, as the executors see it; a preset's name; or a config as a dict", to_config)
    inputCols = param("inputCols", "the column or columns of the only input, or a dict of them by input", to_columns)
    outputCols = param("outputCols", "a column name for each output that is wanted; by default all, by their own names", dict)
    vectorCols = param("vectorCols", "the added columns that should be ML vectors", TypeConverters.toListString)
    errorCol = param("errorCol", "the column for a bad row's code and message", TypeConverters.toString)
    missingValue = param("missingValue", "what null stands for where a number is needed", TypeConverters.toFloat)
    batchSize = param("batchSize", "the most rows that go to a model at once", TypeConverters.toInt)
    options = param("options", "those of createPipeline, such as backend, threads, models and mirror", dict)
    command = param("command", "what starts inferloom on an executor", TypeConverters.toListString)
    idleSeconds = param("idleSeconds", "how long an unused Node process keeps its models", TypeConverters.toFloat)

    @keyword_only
    def __init__(self, **params):
        super().__init__()
        self._setDefault(vectorCols=[], errorCol="error", options={}, command=["inferloom"], idleSeconds=1800.0)
        self.setParams(**params)

    def setParams(self, **params) -> "InferloomTransformer":
        return self._set(**params)

    def _value(self, name: str):
        return self.getOrDefault(name) if self.isDefined(name) else None

    def _transform(self, dataset: DataFrame) -> DataFrame:
        settings, request, sent = self._settings(dataset), *self._request(dataset)
        inputs = arrow_schema(dataset, [dataset.schema.fields[place] for place in sent])
        # An executor is asked, so the driver needs neither Node nor the models, and the load is not wasted.
        probe = dataset.sparkSession.sparkContext.parallelize([inputs], 1)
        [described] = probe.map(partial(executor.describe, settings, request)).collect()

        outputs = described.names[:-1]
        names = self._value("outputCols") or {name: name for name in outputs}
        require(names, outputs, "The pipeline has no output")
        taken = [*map(outputs.index, names), len(outputs)]
        added = [*names.values(), self._value("errorCol")]
        require_new(added, dataset.columns, "outputCols or errorCol")
        require(self._value("vectorCols"), added[:-1], "The stage adds no column")
        fields = [StructField(name, from_arrow_type(described.types[place])) for name, place in zip(added, taken)]
        schema = StructType(dataset.schema.fields + fields)
        written = arrow_schema(dataset, schema.fields)
        score = partial(executor.score_batches, settings=settings, request=request, sent=sent, taken=taken, schema=written)
        scored = dataset.mapInArrow(score, schema)
        for name in self._value("vectorCols"):
            column = scored[f"`{name}`"]
            scored = scored.withColumn(name, functions.when(column.isNotNull(), array_to_vector(column)))
        return scored

    def _settings(self, dataset: DataFrame) -> dict:
        if not self.isDefined("config") or not self.isDefined("inputCols"):
            raise ValueError('Set "config" and "inputCols".')
        settings = {name: self._value(name) for name in ["config", "options", "command", "idleSeconds"]}
        cores = dataset.sparkSession.sparkContext.getConf().get("spark.executor.cores")
        if cores:
            settings["options"] = {"threads": int(cores), **settings["options"]}
        return settings

    def _request(self, dataset: DataFrame) -> tuple:
        """What goes with each batch, and the places of the columns to send."""
        columns = self._value("inputCols")
        names = list(dict.fromkeys(name for each in columns.values() for name in each))
        require(names, dataset.columns, "The DataFrame has no column")
        missing, batch = self._value("missingValue"), self._value("batchSize")
        if batch is not None and batch < 1:
            raise ValueError("batchSize must be 1 or more.")
        request = {
            "columns": columns,
            "lists": [name for name in names if isinstance(dataset.schema[name].dataType, (ArrayType, VectorUDT))],
            # As text, since JSON has no NaN.
            "missing": None if missing is None else json.dumps(missing),
            "batch": batch,
        }
        return request, [dataset.columns.index(name) for name in names]
