"""The small picture that stands for each built-in dataset. No large set is loaded to make one."""

from contextlib import suppress
from pathlib import Path
from typing import TypeAlias

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from linearlens.engine.analysis.templates import cifar_templates
from linearlens.engine.common.arrays import Array
from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress
from linearlens.engine.data import BUILTINS, Dataset, cache, is_available, load_dataset
from linearlens.engine.data.previewer import by_class, one_of_each
from linearlens.engine.explain.wording import significant
from linearlens.gui.painting.canvas import CENTRE, draw_class_marker, draw_text
from linearlens.gui.painting.pictures import draw_drawing, draw_pixels, signed_pixels
from linearlens.gui.theme.look import Look

# A few images, or the whole of a set that is small.
Cover: TypeAlias = Array | Dataset

COVER_IMAGES = 8
MOST_POINTS = 1500


def make_covers(progress: Progress) -> dict[str, Cover]:
    covers: dict[str, Cover] = {}
    for name, entry in BUILTINS.items():
        progress(0.0)
        if not entry.needs_download:
            data = load_dataset(name)
            covers[name] = data if entry.make else _images_of(data)
        elif is_available(name):
            with suppress(OSError, ValueError, EOFError):
                covers[name] = np.load(_kept_at(name))
    return covers


def keep_cover(name: str, data: Dataset) -> Array:
    """Return a downloaded set's cover images, and save them in the cache if it can be written."""
    images = _images_of(data)
    with suppress(OSError, LensError), cache.writing(_kept_at(name)) as file:
        np.save(file, images)
    return images


def template_images(look: Look) -> Array:
    trained = cifar_templates()
    rows = trained.params[:, :-1]
    return np.stack([signed_pixels(row.reshape(trained.shape), look.theme) for row in rows])


def draw_cover(painter: QPainter, look: Look, rect: QRectF, cover: Cover) -> None:
    if not isinstance(cover, Dataset):
        draw_mosaic(painter, rect, cover, 4, 2, look.px(1))
    elif cover.shape == (2,):
        draw_points(painter, look, rect.adjusted(*(look.px(n) for n in (4, 4, -4, -4))), cover, 0.3)
    elif cover.is_images:
        draw_pixels(painter, rect.adjusted(0, look.px(6), 0, -look.px(6)), cover.train.x[0])
    elif cover.builtin == "worked-svm":
        for name, cell in zip(cover.class_names, _cells(rect, 3, 1, look.px(3)), strict=True):
            draw_drawing(painter, cell, name)
    else:
        values = cover.train.x[0].tolist()
        for value, cell in zip(values, _cells(rect, len(values), 1, 0), strict=True):
            draw_text(painter, look, cell, significant(value), look.theme.accent, "small", CENTRE)


def draw_mosaic(
    painter: QPainter, rect: QRectF, images: Array, columns: int, rows: int, gap: int
) -> None:
    for image, cell in zip(images, _cells(rect, columns, rows, gap), strict=False):
        draw_pixels(painter, cell, image)


def draw_points(painter: QPainter, look: Look, rect: QRectF, data: Dataset, zoom: float) -> None:
    """Draw the training points of a 2-D set, stretched to fill `rect`."""
    x = data.train.x
    every = -(-len(data.train) // MOST_POINTS)
    shares = (x[::every] - x.min(axis=0)) / np.where(np.ptp(x, axis=0), np.ptp(x, axis=0), 1)
    painter.save()
    painter.translate(rect.bottomLeft())
    painter.scale(zoom, zoom)
    for (across, up), klass in zip(shares.tolist(), data.train.y[::every].tolist(), strict=True):
        centre = QPointF(across * rect.width(), -up * rect.height()) / zoom
        draw_class_marker(painter, look, centre, klass)
    painter.restore()


def _cells(rect: QRectF, columns: int, rows: int, gap: int) -> list[QRectF]:
    """A grid of squares in the middle of `rect`, listed row by row."""
    pitch = int(min((rect.width() + gap) / columns, (rect.height() + gap) / rows))
    left = round(rect.center().x() - (columns * pitch - gap) / 2)
    top = round(rect.center().y() - (rows * pitch - gap) / 2)
    return [
        QRectF(left + column * pitch, top + row * pitch, pitch - gap, pitch - gap)
        for row in range(rows)
        for column in range(columns)
    ]


def _images_of(data: Dataset) -> Array:
    return data.train.x[[row for _, row in one_of_each(by_class(data), COVER_IMAGES)]]


def _kept_at(name: str) -> Path:
    return cache.cache_folder() / f"{name}-cover.npy"
