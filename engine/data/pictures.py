"""Decodes a picture file into a small array of pixels, rotated as its EXIF data says."""

import io
import os
import sys
import threading
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from linearlens.engine.common import checks
from linearlens.engine.common.arrays import Array, Pixels
from linearlens.engine.common.atomic import protect_input
from linearlens.engine.common.errors import LensError
from linearlens.engine.data import limits
from linearlens.engine.data.files import (
    GET_FORMATS,
    Damaged,
    File,
    as_path,
    in_memory,
    on_disk,
    reading,
)
from linearlens.engine.data.shades import opaque, to_pixels, value_range

if TYPE_CHECKING:
    from PIL.Image import Image

PICTURE_SUFFIXES = (
    *(".jpg", ".jpeg", ".jfif", ".png", ".gif", ".bmp", ".tif", ".tiff", ".webp"),
    *(".heic", ".heif", ".avif", ".ppm", ".pgm", ".pbm"),
)
# Pillow knows more formats, but some of them, such as EPS, are programs that it would run.
_FORMATS = ("JPEG", "PNG", "GIF", "BMP", "TIFF", "WEBP", "AVIF", "HEIF", "PPM")
_HEIF_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1")
_NEEDS_HEIF = (
    "this edition cannot read HEIC, so save the pictures as JPEG"
    if getattr(sys, "frozen", False)
    else f"HEIC needs an extra reader: {GET_FORMATS}"
)
# Threads decode in parallel but read one at a time, as a zip's members share one file position.
_ONE_READER = threading.Lock()


class Decoded(NamedTuple):
    # (height, width, 1 or 3): bytes, or the true values of a grey picture of over 8 bits.
    pixels: Array
    # The share of the picture's area that was cropped away.
    cropped: float


def read_picture(
    source: str | os.PathLike[str] | bytes,
    shape: Sequence[int],
    value_range: tuple[float, float] | None = None,
    whole_picture: bool = False,
) -> Pixels:
    """A picture file, or its bytes, as an image folder would load it: uint8 (H, W, C).

    A dataset's `value_range` scales a picture of more than 8 bits as its own were, and
    `whole_picture` fits all of the picture into `shape` instead of cropping it.
    """
    sides = checks.items(shape, "shape")
    if len(sides) == 1:
        raise LensError("This dataset is a table of numbers, so it cannot score a picture.")
    height, width, channels = (
        checks.whole_number(n, "shape", 1, limits.MAX_VALUES)
        for n in checks.items(sides, "shape", 3)
    )
    checks.one_of(channels, "The number of channels", (1, 3))
    limits.check(height * width, limits.MAX_DECODED_PIXELS, "pixels")
    if (
        value_range is not None
        and np.diff(checks.finite_array(value_range, "value_range", (2,))) <= 0
    ):
        raise LensError("value_range must rise from black to white.")
    if isinstance(source, bytes):
        file = in_memory(("the picture",), source)
    else:
        path = as_path(source, "source")
        protect_input(path)
        with reading(path.name):
            file = on_disk(path)
    try:
        pixels = as_bytes(decode(file, height, width, whole_picture).pixels, value_range)
    except LensError as error:
        raise LensError(f"Could not use {file.name}: {error}.") from error
    if channels == 1 and pixels.shape[2] == 3:
        return _to_pixels(_to_image(pixels).convert("L"))
    return np.broadcast_to(pixels, (height, width, channels)).copy()


def as_bytes(values: Array, shades: tuple[float, float] | None = None) -> Pixels:
    """Scale a decoded picture to bytes. `shades` are the values of black and white.

    The picture's own range is used if there are no `shades`, or if its values are unsigned integers
    and `shades` puts white below 255.
    """
    if values.dtype == np.uint8:
        return values
    if shades is None or (values.dtype.kind == "u" and shades[1] < 255):
        shades = value_range(values[None])
    return to_pixels(values[None], shades).reshape(values.shape)


def decode(file: File, height: int, width: int, whole: bool = False) -> Decoded:
    """A picture at this size. The message of a LensError is the reason for skipping the file."""
    from PIL import ImageOps

    with _opened(file) as image:
        # A JPEG decodes several times faster at an eighth of its size.
        image.draft(None, (2 * max(height, width),) * 2)
        if image.width * image.height > limits.MAX_DECODED_PIXELS:
            raise LensError(f"more pixels than the limit of {limits.MAX_DECODED_PIXELS:,}")
        ImageOps.exif_transpose(image, in_place=True)
        cropped = 0.0 if whole else cropped_share((image.height, image.width), (height, width))
        if image.mode.startswith(("I", "F")):
            return Decoded(_fit_high_bit_depth(image, height, width, whole), cropped)
        return Decoded(_to_pixels(_fit(_plain(image), height, width, whole)), cropped)


def cropped_share(shape: Sequence[int], wanted: Sequence[int]) -> float:
    """How much of a picture of one (height, width) is lost by cropping it to the other."""
    ratio = shape[0] * wanted[1] / (shape[1] * wanted[0])
    return 1 - min(ratio, 1 / ratio)


def crop_notes(shares: Sequence[float]) -> tuple[str, ...]:
    """A sentence for the summary, if cropping took a noticeable share of any picture."""
    average = f"{np.mean(shares):.0%}"
    most = f"{max(shares):.0%}"
    if max(shares) < 0.02:
        return ()
    amount = f"{most} of each picture" if average == most else f"{average} on average, up to {most}"
    return (f"Cropped away {amount}; the whole picture can be fitted instead.",)


def upright_size(file: File) -> tuple[int, int]:
    """A picture's (height, width) once it is turned upright, read from its header alone."""
    from PIL import ExifTags

    with _opened(file) as image:
        turned = "exif" in image.info and image.getexif().get(ExifTags.Base.Orientation, 1) > 4
        return image.size if turned else (image.height, image.width)


def resize(pixels: Pixels, size: int, whole: bool = False) -> Pixels:
    return _to_pixels(_fit(_to_image(pixels), size, size, whole))


@cache
def _formats() -> tuple[str, ...]:
    from PIL import Image

    Image.init()
    Image.MAX_IMAGE_PIXELS = limits.MAX_PICTURE_PIXELS
    with suppress(ImportError):  # It comes with the `formats` extra.
        import pillow_heif

        pillow_heif.register_heif_opener()
    return tuple(name for name in _FORMATS if name in Image.OPEN)


def _check_file_size(file: File) -> None:
    if not file.size:
        raise LensError("empty file")
    if file.size > limits.MAX_PICTURE_BYTES:
        raise LensError(f"more bytes than the limit of {limits.MAX_PICTURE_BYTES:,}")


@contextmanager
def _opened(file: File) -> Iterator["Image"]:
    from PIL import Image, UnidentifiedImageError

    formats = _formats()
    too_large = f"more pixels than the limit of {limits.MAX_PICTURE_PIXELS:,}"
    _check_file_size(file)
    try:
        with _ONE_READER:
            content = file.head(file.size)
        with Image.open(io.BytesIO(content), formats=formats) as image:
            if image.width * image.height > limits.MAX_PICTURE_PIXELS:
                raise LensError(too_large)
            yield image
    except LensError:
        raise
    except UnidentifiedImageError as error:
        if "HEIF" not in formats and content[4:8] == b"ftyp" and content[8:12] in _HEIF_BRANDS:
            raise LensError(_NEEDS_HEIF) from error
        raise LensError("not a picture in a known format") from error
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise LensError(too_large) from error
    except (zipfile.BadZipFile, zlib.error) as error:
        raise Damaged(f"The archive is damaged, at {file.path}.") from error
    except (PermissionError, FileNotFoundError, IsADirectoryError) as error:
        raise LensError(str(error.strerror).lower()) from error
    except Exception as error:  # Each decoder has errors of its own for a damaged file.
        raise LensError("cut off or damaged") from error


def _fit_high_bit_depth(image: "Image", height: int, width: int, whole: bool) -> Array:
    """Resize a grey picture of over 8 bits. Pillow's conversion to bytes would clip it to white."""
    from PIL import Image

    values = np.nan_to_num(np.asarray(image, np.float32), posinf=0, neginf=0)
    if "transparency" in image.info:
        values[values == image.info["transparency"]] = 65535
    fitted = np.asarray(_fit(Image.fromarray(values), height, width, whole))[..., None]
    fitted = fitted.clip(values.min(), values.max())
    fits_16_bits = image.mode != "F" and values.min() >= 0 and values.max() <= 65535
    return fitted.round().astype(np.uint16) if fits_16_bits else fitted


def _plain(image: "Image") -> "Image":
    """The image converted to eight-bit grey or RGB, with no transparency."""
    from PIL import Image

    mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
    if image.has_transparency_data:
        image = Image.fromarray(opaque(np.asarray(image.convert("RGBA"))))
    return image if image.mode == mode else image.convert(mode)


def _fit(image: "Image", height: int, width: int, whole: bool) -> "Image":
    """The picture at this size, never squashed: its centre, or all of it between black bars."""
    from PIL import Image

    if whole:
        scale = min(width / image.width, height / image.height)
        size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
        fitted = Image.new(image.mode, (width, height))
        corner = (width - size[0]) // 2, (height - size[1]) // 2
        fitted.paste(image.resize(size, Image.Resampling.BICUBIC, reducing_gap=3.0), corner)
        return fitted
    scale = min(image.width / width, image.height / height)
    left = max(0.0, (image.width - scale * width) / 2)
    top = max(0.0, (image.height - scale * height) / 2)
    box = (left, top, image.width - left, image.height - top)
    return image.resize((width, height), Image.Resampling.BICUBIC, box, 3.0)


def _to_image(pixels: Pixels) -> "Image":
    from PIL import Image

    return Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels)


def _to_pixels(image: "Image") -> Pixels:
    return np.array(image, np.uint8).reshape(image.height, image.width, -1)
