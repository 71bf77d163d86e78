"""What executors do in a fit. Each task is a function of its arguments and its partition, so any can be run again.

This module travels with each task, so it keeps no state. It leaves Arrow to Node, since Spark collects garbage after each
task, and that takes longer for each library that is loaded.
"""

import zlib
from collections import deque

import numpy as np

from .node import Trainer

# The numbers that are encoded before they are dealt out.
DEALT_AT_ONCE = 2**22


def guarded(task, errors=ValueError):
    """Makes an error the task's result. Spark would retry it, and bury it in a Java stack."""

    def run(*args):
        try:
            return [task(*args)]
        except errors as error:
            return [error]
        finally:
            # Spark discards a Python worker that leaves its partition unread.
            deque(args[-1], maxlen=0)

    return run


def ask(process: dict, request: dict, *parts) -> tuple:
    with Trainer(process) as trainer:
        return trainer.ask(request, *parts)


def summarise(process: dict, table: dict, schema: bytes, index: int, batches) -> tuple:
    summary = None
    try:
        with Trainer(process) as trainer:
            for batch in batches:
                summary, _ = trainer.ask({"do": "summarise", **table, "before": summary}, schema, batch)
    except ValueError as error:
        summary = error
    yield 0, (index, summary)


def plan(process: dict, options: dict, keyed) -> tuple:
    summaries = [summary for _, summary in sorted(pair for _, pair in keyed) if summary]
    for summary in summaries:
        if isinstance(summary, Exception):
            raise summary
    return ask(process, {"do": "plan", "options": options, "summaries": summaries})


def deal(process: dict, table: dict, schema: bytes, network: dict, blocks: int, held_out: float, batches):
    """Encodes the rows, and gives each a random key, which chooses its block. The last block is the held-out one.

    The keys are seeded by a batch's content, so it does not matter which task reads it.
    """
    width, seed = network["encoding"]["width"], network["settings"]["seed"] % 2**64
    waiting = []
    with Trainer(process) as trainer:
        for batch in batches:
            start = 0
            while start is not None:
                reply, body = trainer.ask({"do": "encode", **table, **network, "from": start}, schema, batch)
                start, count = reply.get("next"), reply["count"]
                features, targets, weights = np.split(np.frombuffer(body, "f4"), [count * width, count * (width + 1)])
                keys = np.random.default_rng([seed, zlib.crc32(body)]).random(count)
                waiting.append((keys, features.reshape(count, width), targets, weights))
                if sum(piece[1].size for piece in waiting) >= DEALT_AT_ONCE:
                    yield from by_block(waiting, blocks, held_out)
                    waiting = []
    if waiting:
        yield from by_block(waiting, blocks, held_out)


def by_block(pieces: list, blocks: int, held_out: float):
    arrays = [np.concatenate(each) for each in zip(*pieces)]
    places = np.minimum(arrays[0] / (1 - held_out) * blocks, blocks).astype(np.min_scalar_type(blocks))
    order = np.argsort(places, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(places[order])) + 1):
        yield int(places[rows[0]]), [each.take(rows, axis=0) for each in arrays]


def merge(keyed):
    """A block as one piece, with its rows in the order of their keys, whichever tasks dealt them."""
    arrays = [np.concatenate(each) for each in zip(*(piece for _, piece in keyed))]
    if arrays:
        order = np.argsort(arrays[0])
        yield None, [each.take(order, axis=0) for each in arrays]


def parts_of(keyed) -> list:
    """The bytes of a block's features, then targets, then weights, whatever order its pieces came in."""
    pieces = sorted((piece for _, piece in keyed), key=lambda piece: piece[0].tobytes())
    return [each.ravel().view("u1") for arrays in list(zip(*pieces))[1:] for each in arrays]


def with_block(process: dict, request: dict, head: bytes, keyed) -> tuple:
    return ask(process, request, head, *parts_of(keyed))


def train(process: dict, request: dict, state: bytes, index: int, keyed) -> dict:
    """Sums that `add` merges. In doubles, their order does not change the mean."""
    parts = parts_of(keyed)
    if not parts:
        return None
    reply, trained = ask(process, {**request, "worker": index}, state, *parts)
    return {**reply, "state": np.frombuffer(trained, "f4").astype("f8"), "workers": 1}


def add(one, other):
    for each in (one, other):
        if isinstance(each, Exception):
            return each
    return {key: one[key] + other[key] for key in one} if one and other else one or other
