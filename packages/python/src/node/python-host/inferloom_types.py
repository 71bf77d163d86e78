"""Converts a variable to the type that the step declares for it."""
import numbers

from inferloom_wire import LARGEST_EXACT, Image, Mismatch, Vector, numpy

ARRAY_TYPES = ("tensor", "image", "vector")


def convert_input(value, declared):
    if declared.endswith("[]"):
        return [convert_input(item, declared[:-2]) for item in value]
    return CONVERTERS[declared](value) if declared in ("number", "integer", "bytes") else value


def convert_output(value, declared):
    if not declared.endswith("[]"):
        return CONVERTERS[declared](value)
    if isinstance(value, (list, tuple, range)) or getattr(value, "ndim", 0) > 0:
        return [convert_output(item, declared[:-2]) for item in value]
    raise mismatch(value, "a list")


def mismatch(value, wanted):
    if hasattr(value, "dtype") and hasattr(value, "shape"):
        return Mismatch(f"is an array of {value.dtype} {list(value.shape)}, not {wanted}")
    shown = repr(value)[:60] if value is None or isinstance(value, (str, numbers.Number)) else None
    return Mismatch(f"is {shown or 'a ' + type(value).__name__}, not {wanted}")


def scalar(value, kind, wanted):
    """An array of one element is accepted as that element."""
    if hasattr(value, "item") and all(length == 1 for length in getattr(value, "shape", ())):
        value = value.item()
    if isinstance(value, kind):
        return value
    raise mismatch(value, wanted)


def to_integer(value):
    number = scalar(value, numbers.Real, "an integer")
    if abs(number) <= LARGEST_EXACT and number == int(number):
        return int(number)
    raise mismatch(number, "an integer below 2^53")


def to_array(value):
    try:
        array = numpy().asarray(value)
    except (ValueError, TypeError, RuntimeError) as error:
        raise mismatch(value, f"a tensor ({error})") from None
    if array.dtype != object or all(isinstance(item, str) for item in array.flat):
        return array
    raise mismatch(value, "a tensor of numbers or of text")


def to_vector(value):
    array = to_array(value)
    if array.ndim == 1 and array.dtype.kind in "biuf":
        return Vector(array)
    raise mismatch(array, "a vector: numbers in one dimension")


def to_image(value):
    is_pillow = hasattr(value, "getbands")
    array = to_array(value.convert("RGB") if is_pillow else value)
    pixels = array[:, :, None] if array.ndim == 2 else array
    if pixels.dtype != "uint8" or pixels.ndim != 3 or pixels.shape[2] not in (1, 3) or pixels.size == 0:
        raise mismatch(array, "an image: uint8 [height, width, 3] or [height, width]")
    return Image(numpy().broadcast_to(pixels, (*pixels.shape[:2], 3)))


CONVERTERS = {
    "tensor": to_array,
    "image": to_image,
    "vector": to_vector,
    "number": lambda value: float(scalar(value, numbers.Real, "a number")),
    "integer": to_integer,
    "string": lambda value: scalar(value, str, "text"),
    "boolean": lambda value: scalar(value, bool, "True or False"),
    "bytes": lambda value: bytes(scalar(value, (bytes, bytearray), "bytes")),
    "json": lambda value: value,
}
