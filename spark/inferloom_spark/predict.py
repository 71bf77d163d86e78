"""A fitted model's columns, on an executor. This module travels with each task, so it keeps no state."""

import numpy as np
import pyarrow as pa

from .executor import to_stream
from .node import Trainer


def predict_batches(batches, process: dict, request: dict, weights: bytes, sent: list, classes, outputs: list, schema: pa.Schema):
    with Trainer(process) as trainer:
        for batch in batches:
            if batch.num_rows == 0:
                continue
            inputs = pa.RecordBatch.from_arrays([batch.column(place) for place in sent], list(map(str, range(len(sent)))))
            _, body = trainer.ask(request, to_stream(inputs), weights)
            # An amount, or each class's log probability. A bad row has NaN.
            values = np.frombuffer(body, "f8").reshape(batch.num_rows, -1)
            types = schema.types[batch.num_columns :]
            added = [column_of(output, values, classes, each) for output, each in zip(outputs, types)]
            yield pa.RecordBatch.from_arrays([*batch.columns, *added], schema.names)


def column_of(output: str, values: np.ndarray, classes, arrow_type: pa.DataType) -> pa.Array:
    is_bad = np.isnan(values[:, 0])
    if not classes:
        return pa.array(values[:, 0], mask=is_bad)
    logs = np.full((len(values), len(classes["labels"])), -np.inf)
    logs[:, classes["places"]] = values
    if output == "predictionCol":
        return pa.array(classes["labels"], arrow_type).take(pa.array(logs.argmax(1), mask=is_bad))
    return dense_vectors(np.exp(logs) if output == "probabilityCol" else logs, is_bad, arrow_type)


def dense_vectors(rows: np.ndarray, is_null: np.ndarray, arrow_type: pa.StructType) -> pa.Array:
    count, width = rows.shape
    _, size, indices, values = arrow_type
    lists = pa.ListArray.from_arrays(np.arange(count + 1, dtype="i4") * width, rows.ravel(), type=values.type)
    parts = [pa.array(np.ones(count, "i1")), pa.nulls(count, size.type), pa.nulls(count, indices.type), lists]
    return pa.StructArray.from_arrays(parts, fields=list(arrow_type), mask=pa.array(is_null))
