"""The driver's part of a fit. It holds only the encoding and the weights.

The rows are read once, summarised, encoded, and shuffled into cached blocks, each of them a random sample. In a round, each
worker trains on one block from the same state, and Spark averages the states.
"""

import math
import re
from contextlib import ExitStack
from functools import partial

from pyspark import RDD, StorageLevel
from pyspark.sql import DataFrame

from . import tasks
from .columns import arrow_batches, arrow_schema
from .params import SETTINGS

# With fewer, a round costs more than a further worker saves.
WORKER_ROWS = 50_000
# A block must fit in memory, and workers must not drift far apart in a round.
BLOCK_NUMBERS, BLOCK_ROWS = 2**24, 2**18
# Below this in all, a round's results go to the driver with no stage between.
DIRECT_BYTES = 2**24


def fit(rows: DataFrame, table: dict, options: dict, process: dict, workers, check_target) -> tuple:
    """Gives the network's description, its weights and its ONNX file. `rows` has the columns that `table` names."""
    context = rows.sparkSession.sparkContext
    cores = max(workers or 1, context.defaultParallelism)
    # This finds a wrong Param or command before any row is read, and starts the Node processes side by side.
    check = tasks.guarded(lambda _: tasks.ask(process, {"do": "check", "options": options}), (ValueError, RuntimeError))
    for result in context.parallelize([], cores).mapPartitions(check).collect():
        checked(result)

    with ExitStack() as cleanup:
        schema = arrow_schema(rows, rows.schema.fields).serialize().to_pybytes()
        source = arrow_batches(rows)
        batches = source.coalesce(4 * cores).persist(StorageLevel(True, True, False, True))
        cleanup.callback(batches.unpersist)
        summaries = batches.mapPartitionsWithIndex(partial(tasks.summarise, process, table, schema))
        plan, state = only_result(summaries.partitionBy(1, int), partial(tasks.plan, process, options))
        network, count = plan["network"], plan["rows"]
        check_target(network["encoding"]["target"])

        block_rows = min(BLOCK_ROWS, BLOCK_NUMBERS // network["encoding"]["width"])
        workers = workers or max(1, min(cores, count // min(WORKER_ROWS, block_rows)))
        is_local = workers == 1 and count <= block_rows
        held_out = 0 if is_local else min(network["settings"]["validation"], block_rows / count)
        total = workers * math.ceil(count * (1 - held_out) / (workers * block_rows))
        dealt = batches.mapPartitions(partial(tasks.deal, process, {**table, "meanWeight": plan["meanWeight"]}, schema, network, total, held_out))
        blocks = dealt.partitionBy(total + (not is_local), int)
        cleanup.callback(blocks.cleanShuffleDependencies)
        # Spark coalesces partitions by where they lie, which must not change the result.
        if source.getNumPartitions() > 4 * cores:
            blocks = blocks.mapPartitions(tasks.merge)
        if is_local:
            report, weights = only_result(blocks, partial(tasks.with_block, process, {"do": "fit", **network}, b""))
        else:
            # With a second copy, a lost executor takes no block with it. The driver counts as one.
            copies = 2 if context._jsc.sc().getExecutorMemoryStatus().size() > 2 else 1
            cleanup.callback(blocks.persist(StorageLevel(True, True, False, True, copies)).unpersist)
            blocks._jrdd.count()
            batches.unpersist()
            report, weights = in_rounds(blocks, workers, process, plan, bytes(state))
    _, onnx = only_result(context.parallelize([], 1), lambda _: tasks.ask(process, {"do": "export", **network}, weights))
    return {**network, **report}, bytes(weights), bytes(onnx)


def in_rounds(blocks: RDD, workers: int, process: dict, plan: dict, state: bytes) -> tuple:
    """`state` is the weights, and then Adam's two arrays."""
    last = blocks.getNumPartitions() - 1
    rounds = [only_partitions(blocks, range(start, start + workers)) for start in range(0, last, workers)]
    held_out = only_partitions(blocks, [last])
    depth = 1 if workers * len(state) < DIRECT_BYTES else 2
    network, stopping, steps = plan["network"], plan["stopping"], 0
    while not stopping["isDone"]:
        loss = weight = 0
        for each in rounds:
            request = {"do": "train", **network, "stopping": stopping, "steps": steps}
            trained = each.mapPartitionsWithIndex(tasks.guarded(partial(tasks.train, process, request, state)))
            sums = checked(trained.treeAggregate(None, tasks.add, tasks.add, depth))
            if sums:
                state = (sums["state"] / sums["workers"]).astype("f4").tobytes()
                steps, loss, weight = sums["steps"] // sums["workers"], loss + sums["loss"], weight + sums["weight"]
        if not weight:
            raise ValueError("No row is left to train on. Lower validationFraction.")
        weights = state[: len(state) // 3]
        request = {"do": "judge", **network, "stopping": stopping, "loss": loss / weight}
        judged, _ = only_result(held_out, partial(tasks.with_block, process, request, weights))
        stopping = judged["stopping"]
        if stopping["isBest"]:
            best, metrics = weights, judged.get("metrics")
    return {"stopping": stopping, "metrics": metrics}, best


def only_partitions(rdd: RDD, indices) -> RDD:
    """A view that runs no task for the others. PySpark has no call for it. A Scala set is a predicate."""
    jvm = rdd.context._jvm
    pruned = jvm.org.apache.spark.rdd.PartitionPruningRDD.create(rdd._jrdd.rdd(), jvm.PythonUtils.toSeq(list(indices)).toSet())
    return RDD(pruned.toJavaRDD(), rdd.context, rdd._jrdd_deserializer)


def only_result(rdd: RDD, task):
    [result] = rdd.mapPartitions(tasks.guarded(task)).collect()
    return checked(result)


def checked(result):
    """Raises a task's error, with the Params' names for the trainer's settings."""
    if not isinstance(result, Exception):
        return result
    message = str(result)
    # An error in the rows quotes columns, which may have those names too.
    for name, setting in {} if "(invalid-input)" in message else SETTINGS.items():
        message = re.sub(f'"{setting}\\b', f'"{name}', message)
    raise type(result)(message)
