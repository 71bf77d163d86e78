"""Talks to the Node process that all the tasks of an executor share.

This module travels with each task, so it keeps no state and imports nothing else of the package.
"""

import fcntl
import hashlib
import json
import os
import socket
import struct
import subprocess
import threading

import pyarrow as pa
from pyspark import SparkFiles

MOST_RESTARTS = 100
LENGTHS = "<II"


class Scorer:
    """One task's connection."""

    def __init__(self, settings: dict, request: dict):
        self._settings = settings
        self._request = json.dumps(request).encode()
        self._socket = None
        self._deaths = 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._hang_up()

    def score(self, batch: pa.RecordBatch) -> pa.Table:
        """The outputs and then the errors, for each row. A row that kills Node twice running is a bad row."""
        self._deaths = 0
        return self._isolate(batch, tries=2)

    def _isolate(self, batch: pa.RecordBatch, tries: int) -> pa.Table:
        for _ in range(tries):
            try:
                return self._exchange(batch)
            except ConnectionError:
                self._hang_up()
                self._deaths += 1
        if batch.num_rows == 0 or self._deaths > MOST_RESTARTS:
            raise RuntimeError(
                f"inferloom (worker-failed): {self._settings['command']} keeps stopping. See the executor's stderr."
            )
        empty = self._isolate(batch.slice(0, 0), tries=2)
        if batch.num_rows == 1:
            *outputs, errors = empty.schema.types
            error = {"code": "worker-failed", "message": "This row stopped the Node process. See the executor's stderr."}
            return pa.table([*(pa.nulls(1, each) for each in outputs), pa.array([error], errors)], schema=empty.schema)
        half = batch.num_rows // 2
        parts = [batch.slice(0, half), batch.slice(half)]
        return pa.concat_tables(self._isolate(part, tries=2 if part.num_rows == 1 else 1) for part in parts)

    def _exchange(self, batch: pa.RecordBatch) -> pa.Table:
        sink = pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, batch.schema) as writer:
            writer.write_batch(batch)
        rows = sink.getvalue()
        self._socket = self._socket or connect(self._settings)
        self._socket.sendall(struct.pack(LENGTHS, len(self._request), rows.size) + self._request)
        self._socket.sendall(rows)
        reply, results = (self._receive(length) for length in struct.unpack(LENGTHS, self._receive(8)))
        error = json.loads(reply).get("error")
        if error:
            raise ValueError(f"inferloom ({error['code']}): {error['message']}")
        return pa.ipc.open_stream(pa.py_buffer(results)).read_all()

    def _receive(self, length: int) -> bytearray:
        received = bytearray(length)
        rest = memoryview(received)
        while rest:
            count = self._socket.recv_into(rest)
            if count == 0:
                raise ConnectionError("Node hung up.")
            rest = rest[count:]
        return received

    def _hang_up(self):
        if self._socket:
            self._socket.close()
        self._socket = None


def connect(settings: dict) -> socket.socket:
    """Connects to this executor's Node process for these settings, which it starts if there is none."""
    owner = executor_process()
    folder = private_folder()
    key = json.dumps([settings, SparkFiles.getRootDirectory()], sort_keys=True)
    path = os.path.join(folder, f"{owner}-{hashlib.sha256(key.encode()).hexdigest()[:20]}")
    lock = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        connection = socket.socket(socket.AF_UNIX)
        if connection.connect_ex(path) == 0:
            return connection
        connection.close()
        if os.path.exists(path):
            os.unlink(path)
        # Listening here lets tasks connect at once, and wait in the socket's queue while Node starts.
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(path)
            listener.listen(socket.SOMAXCONN)
            connection = socket.socket(socket.AF_UNIX)
            connection.connect(path)
            start_node({**settings, "path": path, "descriptor": listener.fileno(), "owner": owner})
        return connection
    finally:
        os.close(lock)


def start_node(settings: dict):
    command = [*settings.pop("command"), "spark-executor", json.dumps(settings)]
    try:
        node = subprocess.Popen(
            command,
            cwd=SparkFiles.getRootDirectory(),
            stdin=subprocess.DEVNULL,
            # What a step prints goes to the executor's log.
            stdout=2,
            pass_fds=[settings["descriptor"]],
        )
    except OSError as error:
        os.unlink(settings["path"])
        raise RuntimeError(
            f"inferloom (worker-failed): {command[0]} did not start on {socket.gethostname()}: {error.strerror}. "
            'Install it on the executors, or set "command".'
        ) from None
    threading.Thread(target=node.wait, daemon=True).start()


def private_folder() -> str:
    # Spark's own folders have paths too long for a socket.
    folder = f"/tmp/inferloom-spark-{os.getuid()}"
    os.makedirs(folder, mode=0o700, exist_ok=True)
    status = os.lstat(folder)
    if status.st_uid != os.getuid() or status.st_mode & 0o077:
        raise RuntimeError(f"inferloom (file-error): {folder} is open to another user. Remove it.")
    return folder


def executor_process() -> int:
    """The JVM's process id. Spark's Python daemon usually stands between it and this worker."""
    process = os.getppid()
    while process > 1:
        if os.path.exists("/proc/self/stat"):
            with open(f"/proc/{process}/stat") as file:
                name, _, rest = file.read().partition("(")[2].rpartition(") ")
            parent = rest.split()[1]
        else:
            parent, name = subprocess.check_output(["ps", "-o", "ppid=,comm=", "-p", str(process)], text=True).split(None, 1)
        if os.path.basename(name.strip()) == "java":
            break
        process = int(parent)
    # In a container the JVM may be the first process.
    return max(process, 1)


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
