from pyspark import keyword_only
from pyspark.ml import Estimator
from pyspark.ml.util import DefaultParamsReadable, DefaultParamsWritable
from pyspark.sql import DataFrame

from .columns import declared_classes, kind_of, select
from .fitting import fit
from .models import InferloomClassificationModel, InferloomRegressionModel
from .params import SETTINGS, ClassifierParams, NetworkParams, require_new, with_accessors

# Each index up to the largest has a place in every row's probabilities.
MAX_INDEX = 9999


class NetworkEstimator(Estimator, NetworkParams, DefaultParamsReadable, DefaultParamsWritable):
    @keyword_only
    def __init__(self, **params):
        super().__init__()
        self.setParams(**params)

    def setParams(self, **params):
        return self._set(**params)

    def _fit(self, dataset: DataFrame):
        features, label, weight = self._features(), self.getLabelCol(), self.getWeightCol()
        if not features or len({*features, label}) <= len(features):
            raise ValueError(f'The features must be one or more different columns, and not the label "{label}".')
        workers = self.getNumWorkers()
        if workers is not None and workers < 1:
            raise ValueError("numWorkers must be 1 or more.")
        kinds = [kind_of(dataset, name, "vectors", "numbers", "text") for name in features]
        has_text_labels = kind_of(dataset, label, *self._label_kinds) == "text"
        if weight:
            kind_of(dataset, weight, "numbers")
        model = self._copyValues(self._model_class())._resetUid(self.uid)
        require_new(list(model._outputs().values()), dataset.columns, "the Param for it, such as predictionCol")

        given = {setting: name for name, setting in SETTINGS.items() if self.hasParam(name) and self.isDefined(name)}
        options = {"task": self._task, **{setting: self.getOrDefault(name) for setting, name in given.items()}}
        rows = select(dataset, [*features, label, *([weight] if weight else [])])
        table = {"features": features, "label": label, "weight": weight or None}
        check = check_indices if self._task == "classification" and not has_text_labels else lambda _: None
        network, model._weights, model._onnx = fit(rows, table, options, self._process(), workers, check)
        model._network = {
            **network,
            "features": features,
            "kinds": kinds,
            "hasTextLabels": has_text_labels,
            "declaredClasses": declared_classes(dataset, label),
        }
        return model


def check_indices(target: dict):
    for label in target["labels"]:
        if not label.isdigit() or int(label) > MAX_INDEX:
            raise ValueError(
                f'The label "{target["name"]}" has {label}, which is no index from 0 to {MAX_INDEX}. '
                "Cast it to a string, use StringIndexer, or use InferloomRegressor."
            )


@with_accessors()
class InferloomClassifier(NetworkEstimator, ClassifierParams):
    """Trains a dense network on the executors, for labels that are indices or text.

    >>> InferloomClassifier(featuresCols=["age", "region"], labelCol="plan").fit(customers)
    """

    _task, _label_kinds, _model_class = "classification", ["numbers", "text"], InferloomClassificationModel


@with_accessors()
class InferloomRegressor(NetworkEstimator):
    """Trains a dense network on the executors, for a label that is an amount.

    >>> InferloomRegressor(featuresCol="features", labelCol="price").fit(houses)
    """

    _task, _label_kinds, _model_class = "regression", ["numbers"], InferloomRegressionModel
