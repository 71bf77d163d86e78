"""Which columns the trainer takes, and how it gets them."""

from inspect import signature

import pyarrow as pa
from pyspark import RDD
from pyspark.ml.linalg import VectorUDT
from pyspark.serializers import NoOpSerializer
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import to_arrow_schema
from pyspark.sql.types import ArrayType, BooleanType, NumericType, StringType, StructType

from .params import require


def kind_of(dataset: DataFrame, name: str, *kinds: str) -> str:
    """One of `kinds`, which are among "numbers", "text" and "vectors"."""
    require([name], dataset.columns, "The DataFrame has no column")
    own = dataset.schema[name].dataType
    found = {
        "numbers": isinstance(own, (NumericType, BooleanType)),
        "text": isinstance(own, StringType),
        "vectors": isinstance(own, VectorUDT) or isinstance(own, ArrayType) and isinstance(own.elementType, NumericType),
    }
    for kind in kinds:
        if found[kind]:
            return kind
    raise ValueError(f'Column "{name}" is {own.simpleString()}, and must hold {" or ".join(kinds)}. Cast it.')


def select(dataset: DataFrame, names: list) -> DataFrame:
    return dataset.select(*(dataset["`" + name.replace("`", "``") + "`"].alias(f"c{place}") for place, name in enumerate(names)))


def arrow_schema(dataset: DataFrame, fields: list) -> pa.Schema:
    """As Spark would write these fields. Spark 3.5 takes neither option, and later ones need them."""
    options = {"timezone": "UTC", "prefers_large_types": dataset.sparkSession._jconf.arrowUseLargeVarTypes()}
    known = signature(to_arrow_schema).parameters
    return to_arrow_schema(StructType(fields), **{name: value for name, value in options.items() if name in known})


def arrow_batches(dataset: DataFrame) -> RDD:
    """The bytes of each Arrow batch, with no schema. mapInArrow would take each through Python and back."""
    return RDD(dataset._jdf.toArrowBatchRdd().toJavaRDD(), dataset.sparkSession.sparkContext, NoOpSerializer())


def declared_classes(dataset: DataFrame, name: str) -> int:
    """StringIndexer says how many classes there are, even if a fold lacks some."""
    attribute = dataset.schema[name].metadata.get("ml_attr", {})
    return attribute.get("num_vals") or len(attribute.get("vals", []))
