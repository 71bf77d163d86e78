from functools import partial

from pyspark.ml import Model
from pyspark.ml.linalg import VectorUDT
from pyspark.ml.util import MLReadable, MLWritable
from pyspark.sql import DataFrame
from pyspark.sql.types import DoubleType, StringType, StructField, StructType

from .columns import arrow_schema, kind_of
from .params import ClassifierParams, NetworkParams, require_new, with_accessors
from .predict import predict_batches
from .storage import ModelReader, ModelWriter, write_bytes

SETTABLE = ["featuresCol", "featuresCols", "predictionCol", "handleInvalid", "command", "idleSeconds"]


class NetworkModel(Model, NetworkParams, MLReadable, MLWritable):
    _network: dict
    _weights: bytes
    _onnx: bytes

    @property
    def numFeatures(self) -> int:
        """The network's inputs, with one for each category."""
        return self._network["encoding"]["width"]

    @property
    def ignoredCols(self) -> list:
        """Text columns that were left out, since their values hardly repeat."""
        return self._network["encoding"]["ignored"]

    @property
    def epochs(self) -> int:
        """The passes that ran."""
        return self._network["stopping"]["epoch"]

    @property
    def metrics(self):
        """On the held-out rows, or None."""
        return self._network.get("metrics")

    def saveOnnx(self, path: str, overwrite: bool = False):
        """Writes an ordinary ONNX file, to any file system that Spark has."""
        write_bytes(str(path), self._onnx, overwrite)

    def write(self) -> ModelWriter:
        return ModelWriter(self)

    @classmethod
    def read(cls) -> ModelReader:
        return ModelReader(cls)

    def _outputs(self) -> dict:
        """The columns to add, by their Params. As in Spark, an empty name leaves one out."""
        names = [name for name in ["rawPredictionCol", "probabilityCol", "predictionCol"] if self.hasParam(name)]
        return {name: self.getOrDefault(name) for name in names if self.getOrDefault(name)}

    def _classes(self):
        return None

    def _transform(self, dataset: DataFrame) -> DataFrame:
        network, given, outputs = self._network, self._features(), self._outputs()
        if len(given) != len(network["features"]):
            raise ValueError(f"The model takes a column for each of: {', '.join(network['features'])}.")
        require_new(list(outputs.values()), dataset.columns, "the Param for it, such as predictionCol")
        by_name = dict(zip(network["features"], zip(given, network["kinds"])))
        used = [by_name[column["name"]] for column in network["encoding"]["columns"]]
        for name, kind in used:
            kind_of(dataset, name, kind)
        prediction = StringType() if network["hasTextLabels"] else DoubleType()
        added = [StructField(name, prediction if key == "predictionCol" else VectorUDT()) for key, name in outputs.items()]
        schema = StructType(dataset.schema.fields + added)
        request = {
            "do": "predict",
            "encoding": network["encoding"],
            "settings": network["settings"],
            "keepsInvalid": self.getOrDefault("handleInvalid") == "keep",
        }
        predict = partial(
            predict_batches,
            process=self._process(),
            request=request,
            weights=self._weights,
            sent=[dataset.columns.index(name) for name, _ in used],
            classes=self._classes(),
            outputs=list(outputs),
            schema=arrow_schema(dataset, schema.fields),
        )
        return dataset.mapInArrow(predict, schema)


@with_accessors(*SETTABLE, "probabilityCol", "rawPredictionCol")
class InferloomClassificationModel(NetworkModel, ClassifierParams):
    """What InferloomClassifier fits."""

    @property
    def labels(self) -> list:
        """The prediction that each probability stands for."""
        known = self._network["encoding"]["target"]["labels"]
        if self._network["hasTextLabels"]:
            return list(known)
        return [float(index) for index in range(max(int(known[-1]) + 1, self._network["declaredClasses"]))]

    @property
    def numClasses(self) -> int:
        return len(self.labels)

    def _classes(self) -> dict:
        """With the place of each of the network's outputs among the labels. An index that no row had has no output."""
        known = self._network["encoding"]["target"]["labels"]
        places = range(len(known)) if self._network["hasTextLabels"] else map(int, known)
        return {"labels": self.labels, "places": list(places)}


@with_accessors(*SETTABLE)
class InferloomRegressionModel(NetworkModel):
    """What InferloomRegressor fits."""
