"""Scores batches in the Node process that all the tasks of an executor share.

This module travels with each task, so it keeps no state.
"""

import pyarrow as pa

from .node import Connection

MOST_RESTARTS = 100


class Scorer(Connection):
    def __init__(self, settings: dict, request: dict):
        super().__init__("spark-executor", settings)
        self._request = request
        self._deaths = 0

    def score(self, batch: pa.RecordBatch) -> pa.Table:
        """The outputs and then the errors, for each row. A row that kills Node twice running is a bad row."""
        self._deaths = 0
        return self._isolate(batch, tries=2)

    def _isolate(self, batch: pa.RecordBatch, tries: int) -> pa.Table:
        for _ in range(tries):
            try:
                return self._exchange(batch)
            except ConnectionError:
                self._deaths += 1
        if batch.num_rows == 0 or self._deaths > MOST_RESTARTS:
            raise self.keeps_stopping()
        empty = self._isolate(batch.slice(0, 0), tries=2)
        if batch.num_rows == 1:
            *outputs, errors = empty.schema.types
            error = {"code": "worker-failed", "message": "This row stopped the Node process. See the executor's stderr."}
            return pa.table([*(pa.nulls(1, each) for each in outputs), pa.array([error], errors)], schema=empty.schema)
        half = batch.num_rows // 2
        parts = [batch.slice(0, half), batch.slice(half)]
        return pa.concat_tables(self._isolate(part, tries=2 if part.num_rows == 1 else 1) for part in parts)

    def _exchange(self, batch: pa.RecordBatch) -> pa.Table:
        _, results = self.exchange(self._request, to_stream(batch))
        return pa.ipc.open_stream(pa.py_buffer(results)).read_all()


def to_stream(batch: pa.RecordBatch) -> pa.Buffer:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, batch.schema) as writer:
        writer.write_batch(batch)
    return sink.getvalue()


def without_dense_wrapper(column: pa.Array) -> pa.Array:
    """Spark's vectors are structs. When all are dense, their values alone are quicker to read."""
    if not pa.types.is_struct(column.type) or [field.name for field in column.type] != ["type", "size", "indices", "values"]:
        return column
    _, _, indices, values = column.flatten()
    return values if indices.null_count == len(column) else column


def describe(settings: dict, request: dict, schema: pa.Schema) -> pa.Schema:
    with Scorer(settings, request) as scorer:
        return scorer.score(pa.RecordBatch.from_pylist([], schema)).schema


def score_batches(batches, settings: dict, request: dict, sent: list, taken: list, schema: pa.Schema):
    """Sends the columns at the places `sent`, and appends the results at the places `taken`."""
    with Scorer(settings, request) as scorer:
        for batch in batches:
            if batch.num_rows == 0:
                continue
            inputs = [without_dense_wrapper(batch.column(place)) for place in sent]
            results = scorer.score(pa.RecordBatch.from_arrays(inputs, [schema.names[place] for place in sent]))
            types = schema.types[batch.num_columns :]
            added = [results.column(place).combine_chunks().cast(each) for place, each in zip(taken, types)]
            yield pa.RecordBatch.from_arrays([*batch.columns, *added], schema.names)
