"""A saved model is Spark's metadata, the weights and the ONNX file, on any file system that Spark has."""

from contextlib import closing

from pyspark.ml.util import DefaultParamsReader, DefaultParamsWriter, MLReader, MLWriter
from pyspark.sql import SparkSession


def locate(path: str) -> tuple:
    spark = SparkSession.active()
    place = spark._jvm.org.apache.hadoop.fs.Path(path)
    return place.getFileSystem(spark._jsparkSession.sessionState().newHadoopConf()), place


def write_bytes(path: str, content: bytes, overwrite: bool = False):
    files, place = locate(path)
    if not overwrite and files.exists(place):
        raise FileExistsError(f"{path} exists. Pass overwrite=True to replace it.")
    with closing(files.create(place, overwrite)) as stream:
        stream.write(bytearray(content))


def read_bytes(path: str) -> bytes:
    files, place = locate(path)
    with closing(files.open(place)) as stream:
        return bytes(SparkSession.active()._jvm.org.apache.commons.io.IOUtils.toByteArray(stream))


class ModelWriter(MLWriter):
    def __init__(self, model):
        super().__init__()
        self._model = model

    def saveImpl(self, path: str):
        DefaultParamsWriter.saveMetadata(self._model, path, self.sc, {"network": self._model._network})
        write_bytes(f"{path}/weights.bin", self._model._weights)
        write_bytes(f"{path}/model.onnx", self._model._onnx)


class ModelReader(MLReader):
    def __init__(self, model_class):
        super().__init__()
        self._class = model_class

    def load(self, path: str):
        metadata = DefaultParamsReader.loadMetadata(path, self.sc, f"{self._class.__module__}.{self._class.__name__}")
        model = self._class()._resetUid(metadata["uid"])
        DefaultParamsReader.getAndSetParams(model, metadata)
        model._network = metadata["network"]
        model._weights, model._onnx = read_bytes(f"{path}/weights.bin"), read_bytes(f"{path}/model.onnx")
        return model
