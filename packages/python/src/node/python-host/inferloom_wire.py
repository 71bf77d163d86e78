"""Frames, and the binary form of values that is in them: JSON, and then the bytes of each array that it names."""
import json
import math
import struct
import sys
from collections.abc import Mapping

MARK = b"ILM1"
LARGEST_EXACT = 2**53 - 1
# JavaScript holds these in arrays of another type.
HELD_AS = {"float16": "float32", "bool": "uint8"}


class Mismatch(Exception):
    """A value is not what it has to be. The message says how, after the value's name."""


class Image:
    """Marks an array of [height, width, 3] bytes as an image."""

    def __init__(self, pixels):
        self.pixels = pixels


class Vector:
    """Marks an array as a bare list of float32."""

    def __init__(self, values):
        self.values = values


def numpy():
    import numpy

    return numpy


def read_frame(stream):
    prefix = stream.read(8)
    if len(prefix) < 8:
        return None
    frame = bytearray(int.from_bytes(prefix, "little"))
    return frame if stream.readinto(frame) == len(frame) else None


def write_frame(stream, parts):
    stream.write(sum(map(len, parts)).to_bytes(8, "little"))
    stream.writelines(parts)
    stream.flush()


def decode(frame):
    """Arrays are views of the frame, and may be modified."""
    (length,) = struct.unpack_from("<I", frame, 4)
    at = 8 + length + -length % 8
    received = []

    def take(size):
        nonlocal at
        run = memoryview(frame)[at : at + size]
        at += size + -size % 8
        return run

    def record(members):
        members = {key: visit(member) for key, member in members.items()}
        if members.keys() != {"type", "shape", "data"} or not isinstance(members["shape"], list):
            return members
        name, shape, data = members["type"], members["shape"], members["data"]
        if name == "string":
            return numpy().array(data, dtype=object).reshape(shape)
        if isinstance(data, bytearray):
            data = numpy().frombuffer(data, "uint8")
        return data.astype(name, copy=False).reshape(shape) if hasattr(data, "dtype") else members

    def visit(node):
        if isinstance(node, list):
            return [visit(item) for item in node]
        if not isinstance(node, dict):
            return node
        tag, value = node.get("$"), node.get("value")
        if tag is None or tag == "record":
            return record(value if tag else node)
        if tag == "undefined":
            return None
        if tag in ("number", "bigint"):
            return float(value) if tag == "number" else int(value)
        if tag == "same":
            return received[value].copy()
        if tag == "planes":
            return planes(**visit(value))
        if tag == "image":
            shape = value["height"], value["width"], 3
            made = numpy().frombuffer(take(math.prod(shape)), "uint8").reshape(shape)
        elif tag == "uint8":
            made = bytearray(take(node["length"]))
        else:
            made = numpy().frombuffer(take(node["length"] * numpy().dtype(tag).itemsize), tag)
        received.append(made)
        return made

    return visit(json.loads(frame[8 : 8 + length]))


def planes(recipe, images):
    """A float tensor that was sent as its source images. A table gives exactly JavaScript's roundings."""
    np = numpy()
    tensor = np.empty((len(images), 3, *images[0].shape[:2]), "float32")
    for plane, (channel, mean, scale) in enumerate(zip(recipe["bytes"], recipe["mean"], recipe["scale"])):
        levels = ((np.arange(256.0) - mean) / scale).astype("float32")
        for index, image in enumerate(images):
            tensor[index, plane] = levels[image[:, :, channel]]
    return tensor


def encode(root):
    """Gives the parts of a frame. Arrays are not copied, where they are contiguous and of a type that is sent."""
    np = sys.modules.get("numpy")
    buffers = []

    def send(array, name):
        buffers.append(np.ascontiguousarray(array, name).reshape(-1).view("uint8").data)
        return {"$": name, "length": array.size}

    def tensor(array):
        name, shape = array.dtype.name, list(array.shape)
        if array.dtype.kind in "OUT" and all(isinstance(item, str) for item in array.flat):
            return {"type": "string", "shape": shape, "data": array.ravel().tolist()}
        if array.dtype.kind not in "biuf" or array.dtype.itemsize > 8:
            raise Mismatch(f"holds an array of {name}, which no tensor can")
        return {"type": name, "shape": shape, "data": send(array, HELD_AS.get(name, name))}

    def visit(value):
        if value is None or isinstance(value, (str, bool)):
            return value
        if isinstance(value, int):
            return value if abs(value) <= LARGEST_EXACT else big(value)
        if isinstance(value, float):
            return value if math.isfinite(value) else {"$": "number", "value": json.dumps(value)}
        if isinstance(value, (list, tuple)):
            return [visit(item) for item in value]
        if isinstance(value, Mapping):
            members = {str(key): visit(member) for key, member in value.items()}
            return {"$": "record", "value": members} if "$" in members else members
        if isinstance(value, (bytes, bytearray)):
            buffers.append(bytes(value))
            return {"$": "uint8", "length": len(value)}
        if isinstance(value, Image):
            height, width, _ = value.pixels.shape
            send(value.pixels, "uint8")
            return {"$": "image", "value": {"width": width, "height": height}}
        if isinstance(value, Vector):
            return send(value.values, "float32")
        if np and isinstance(value, np.ndarray):
            return tensor(value)
        if np and isinstance(value, (np.bool_, np.integer, np.floating)):
            return visit(float(value) if isinstance(value, np.floating) else value.item())
        raise Mismatch(f"holds a {type(value).__name__}, which cannot leave Python")

    header = json.dumps(visit(root), separators=(",", ":")).encode()
    parts = [MARK, struct.pack("<I", len(header))]
    for buffer in [header, *buffers]:
        parts += buffer, bytes(-len(buffer) % 8)
    return parts


def big(integer):
    if integer.bit_length() > 128:
        raise Mismatch("holds an integer of over 128 bits")
    return {"$": "bigint", "value": str(int(integer))}
