"""The pictures that a slide can show: a bundled one, or a file in the lesson's folder."""

from functools import lru_cache
from pathlib import Path, PureWindowsPath
from typing import Annotated

from pydantic import AfterValidator
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter

from linearlens import resources
from linearlens.engine.common.errors import LensError
from linearlens.engine.data import read_picture
from linearlens.engine.data.files import File, on_disk
from linearlens.engine.data.pictures import upright_size
from linearlens.gui.painting.pictures import fitted, to_image

# The bundled pictures, each with its credit.
BUNDLED = {"cat": "Photograph: Stefan van der Walt, CC0"}
# A picture is scaled down until neither side is longer than this.
LONGEST_SIDE = 1920
# A picture that is no wider than this is drawn without smoothing.
CRISP_SIDE = 96


def points_outside(name: str) -> bool:
    """Whether a name has a drive, a root or a `..`, and so may lead out of the lesson's folder.

    Only the name is examined, so symbolic links are not followed.
    """
    # Windows path rules treat both kinds of slash as separators, so use them on every system.
    path = PureWindowsPath(name)
    return bool(path.anchor) or ".." in path.parts


def _check_name(name: str) -> str:
    if points_outside(name):
        raise ValueError("a picture must be in the lesson's folder, or in a folder within it")
    return name


PictureName = Annotated[str, AfterValidator(_check_name)]


def bundled_path(name: str) -> Path:
    return resources.FOLDER / "pictures" / f"{name}.png"


def load_picture(name: str, folder: Path | None) -> QImage:
    if name in BUNDLED:
        path = bundled_path(name)
    elif folder is None or not (path := folder / PureWindowsPath(name).as_posix()).is_file():
        known = ", ".join(BUNDLED)
        raise LensError(f"{name!r} is neither a file beside the lesson nor one of: {known}")
    return _decoded(path, path.stat().st_mtime_ns)


def draw_picture(painter: QPainter, rect: QRectF, image: QImage) -> None:
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, image.width() > CRISP_SIDE)
    painter.drawImage(fitted(rect, image.height(), image.width()), image)


@lru_cache(maxsize=16)
def _decoded(path: Path, modified: int) -> QImage:
    """Decode a picture file. `modified` is part of the cache key, so a changed file is reread."""
    return decode_picture(on_disk(path))


def decode_picture(file: File) -> QImage:
    """A picture's pixels, upright and no larger than a slide needs."""
    try:
        sides = upright_size(file)
    except LensError as error:
        raise LensError(f"{file.name} cannot be shown: {error}") from error
    zoom = min(1.0, LONGEST_SIDE / max(sides))
    shape = (*(max(1, round(side * zoom)) for side in sides), 3)
    return to_image(read_picture(file.head(file.size), shape))
