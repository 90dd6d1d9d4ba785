"""The most that will be loaded. Readers check these before they spend the memory."""

import math

from linearlens.engine.common.errors import LensError

MAX_EXAMPLES = 1_000_000
MAX_CLASSES = 1_000
MAX_IMAGE_SIZE = 256
MAX_VALUES = MAX_IMAGE_SIZE * MAX_IMAGE_SIZE * 3
# Classes times values. It admits 100 classes of the largest images, or 1,000 of 64 x 64.
MAX_WEIGHTS = 20_000_000
MAX_LOADED_BYTES = 2_000_000_000
# Training statistics are float32, and squares of larger values would overflow.
LARGEST_VALUE = 1e18
MAX_FILES = 500_000
MAX_UNPACKED_BYTES = 8_000_000_000
MAX_TABLE_BYTES = 500_000_000
MAX_PICTURE_BYTES = 250_000_000
MAX_PICTURE_PIXELS = 250_000_000
# A JPEG is decoded at a fraction of its size, so it may be larger than this.
MAX_DECODED_PIXELS = 70_000_000


def check(amount: int, limit: int, what: str, advice: str = "") -> None:
    if amount > limit:
        raise LensError(f"Too many {what}: the limit is {limit:,}. {advice}".strip())


def check_bytes(size: int, advice: str = "") -> None:
    check(size, MAX_LOADED_BYTES, "bytes of data", advice)


def check_table(size: int) -> None:
    check(size, MAX_TABLE_BYTES, "bytes in a table")


def check_size(examples: int, bytes_each: int, advice: str = "") -> None:
    check(examples, MAX_EXAMPLES, "examples", advice)
    check_bytes(examples * bytes_each, advice)


def check_model(classes: int, shape: tuple[int, ...], examples: int = 1) -> None:
    """Refuse a model with too many weights for examples of this shape, and say what would fit."""
    weights = classes * math.prod(shape)
    most_inputs = MAX_WEIGHTS // classes
    if weights <= MAX_WEIGHTS:
        return
    if len(shape) == 3:
        side = math.isqrt(min(most_inputs, MAX_VALUES, MAX_LOADED_BYTES // examples) // shape[2])
        each = f"{shape[1]} × {shape[0]} images"
        fits = f"an image size of {side} or less"
    else:
        each = f"{shape[0]:,} values"
        fits = f"at most {most_inputs:,} values in an example"
    raise LensError(
        f"The model is too large: {classes:,} classes of {each} need {weights:,} weights, and the "
        f"limit is {MAX_WEIGHTS:,}. Choose {fits}, or fewer classes."
    )
