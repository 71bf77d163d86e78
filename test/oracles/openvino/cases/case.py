from dataclasses import dataclass
from typing import Callable

import numpy as np

CASES = []
random = np.random.default_rng(1)


@dataclass
class Case:
    name: str
    # Makes a node, or a list of them, from a Parameter for each input.
    build: Callable
    inputs: tuple
    # The axes that a second translation leaves free.
    free: tuple = (0,)
    # Inputs of other shapes, to which the saved model is reshaped.
    resized: list = None
    is_half: bool = False
    # Rewrites the saved XML, before OpenVINO reads it.
    edit: Callable = None
    tolerance: float = 2e-5


def case(name, build, *inputs, **options):
    CASES.append(Case(name, build, inputs, **options))


def floats(*shape, least=-2, most=2):
    return random.uniform(least, most, shape).astype(np.float32)


def weights(*shape):
    return floats(*shape) / np.float32(np.sqrt(np.prod(shape[1:])))


def wholes(*shape, least=-9, most=9, dtype=np.int32):
    return random.integers(least, most, shape, endpoint=True).astype(dtype)


def i64(*numbers):
    return np.array(numbers, np.int64)


f32 = np.float32
PICTURE = (0, 2, 3)
