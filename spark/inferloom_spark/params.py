"""The Params of the estimators and their models. One that is not set takes the trainer's default."""

from pyspark.ml.param import Param, Params, TypeConverters
from pyspark.ml.param.shared import (
    HasFeaturesCol,
    HasLabelCol,
    HasPredictionCol,
    HasProbabilityCol,
    HasRawPredictionCol,
    HasWeightCol,
)

# The trainer's name for each Param.
SETTINGS = {
    "hiddenLayers": "hidden",
    "activation": "activation",
    "dropout": "dropout",
    "stepSize": "learningRate",
    "weightDecay": "weightDecay",
    "batchSize": "batchSize",
    "maxIter": "epochs",
    "patience": "patience",
    "validationFraction": "validation",
    "classWeights": "classWeights",
    "maxCategories": "maxCategories",
    "seed": "seed",
}


def param(name: str, doc: str, converter=None) -> Param:
    return Param(Params._dummy(), name, doc, converter)


def require(names, known: list, complaint: str):
    for name in names:
        if name not in known:
            raise ValueError(f'{complaint} "{name}". Choose among: {", ".join(known)}.')


def require_new(added: list, columns: list, remedy: str):
    for index, name in enumerate(added):
        if name.lower() in map(str.lower, columns + added[:index]):
            raise ValueError(f'There is already a column "{name}". Choose another name with {remedy}.')


def to_class_weights(value):
    """JSON's keys are text, and the trainer calls the class 1.0 "1"."""
    if isinstance(value, str):
        return value
    return {label if isinstance(label, str) else f"{float(label):g}": float(weight) for label, weight in dict(value).items()}


def to_handling(value) -> str:
    require([value], ["error", "keep"], "handleInvalid cannot be")
    return value


def with_accessors(*settable: str):
    """Gives a class Spark's getX for each Param, and setX for those named, or else for all."""

    def add(cls):
        for name in [name for name in dir(cls) if isinstance(getattr(cls, name), Param)]:
            title = name[0].upper() + name[1:]
            setattr(cls, f"get{title}", getter(name))
            if name in settable or not settable:
                setattr(cls, f"set{title}", setter(name))
        return cls

    def getter(name: str):
        return lambda self: self.getOrDefault(name) if self.isDefined(name) else None

    def setter(name: str):
        return lambda self, value: self._set(**{name: value})

    return add


class NetworkParams(HasFeaturesCol, HasLabelCol, HasPredictionCol, HasWeightCol):
    featuresCols = param("featuresCols", "columns of numbers, text or vectors, in place of featuresCol", TypeConverters.toListString)
    hiddenLayers = param("hiddenLayers", "the units of each hidden layer; none for a linear model", TypeConverters.toListInt)
    activation = param("activation", "relu, tanh or sigmoid", TypeConverters.toString)
    dropout = param("dropout", "the share of hidden units that each row drops in training", TypeConverters.toFloat)
    stepSize = param("stepSize", "Adam's first learning rate", TypeConverters.toFloat)
    weightDecay = param("weightDecay", "decoupled, as in AdamW", TypeConverters.toFloat)
    batchSize = param("batchSize", "the rows in one step of one worker", TypeConverters.toInt)
    maxIter = param("maxIter", "the most passes over the rows", TypeConverters.toInt)
    patience = param("patience", "the passes without a better loss that end training; 0 runs them all", TypeConverters.toInt)
    validationFraction = param("validationFraction", "the share of the rows that is held out, to stop on", TypeConverters.toFloat)
    maxCategories = param("maxCategories", "the most categories that a text column keeps", TypeConverters.toInt)
    seed = param("seed", "for the first weights, the order of the rows and dropout", TypeConverters.toInt)
    numWorkers = param("numWorkers", "the tasks that train at once; by default by the rows and cores", TypeConverters.toInt)
    handleInvalid = param("handleInvalid", "for a bad row in transform: error, or keep, which predicts null", to_handling)
    command = param("command", "what starts inferloom on an executor", TypeConverters.toListString)
    idleSeconds = param("idleSeconds", "how long an unused Node process stays", TypeConverters.toFloat)

    def __init__(self):
        super().__init__()
        self._setDefault(seed=0, handleInvalid="error", command=["inferloom"], idleSeconds=300.0)

    def _process(self) -> dict:
        return {name: self.getOrDefault(name) for name in ["command", "idleSeconds"]}

    def _features(self) -> list:
        if not self.isSet("featuresCols"):
            return [self.getOrDefault("featuresCol")]
        if self.isSet("featuresCol"):
            raise ValueError("Set featuresCol or featuresCols, not both.")
        return self.getOrDefault("featuresCols")


class ClassifierParams(NetworkParams, HasProbabilityCol, HasRawPredictionCol):
    classWeights = param("classWeights", "balanced, or a dict of weights by label", to_class_weights)
