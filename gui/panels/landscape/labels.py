"""Places labels beside their marks, clear of each other and of the paths."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from linearlens.engine.common.arrays import Floats
from linearlens.gui.painting.canvas import CENTRE, draw_box, draw_text
from linearlens.gui.painting.rects import padded
from linearlens.gui.panels.landscape import marks
from linearlens.gui.theme.look import Look, faded

# A label may stand at any of four distances from its mark, in any of twelve directions.
GAPS = np.repeat((9, 26, 46, 70), 12)
DIRECTIONS = np.exp(2j * np.pi * np.arange(len(GAPS)) / 12).view(float).reshape(-1, 2)
# The side or corner of the label that is nearest to the mark.
ANCHORS = (1.9 * DIRECTIONS).clip(-1, 1)
# The cost of covering a path, in pixels of distance, for each unit of √(points covered).
COVERING_COST = 25

# Returns pixels along the paths. It is called only when a label needs a new position.
PathPixels: TypeAlias = Callable[[], Floats]


class Label(NamedTuple):
    at: QPointF
    text: str
    colour: str


class Labeller:
    """Places labels. Each keeps its position while that fits, which is steady and fast."""

    def __init__(self, look: Look, space: QRectF) -> None:
        self._look = look
        self._space = space
        self._chosen: dict[int, int] = {}

    def paint(
        self, painter: QPainter, labels: list[Label], taken: list[QRectF], path_pixels: PathPixels
    ) -> None:
        """Paint the labels.

        One that does not fit is left out, and a distant one gets a line to its mark.
        """
        look = self._look
        taken = [*taken, *(padded(QRectF(label.at, label.at), look.px(6)) for label in labels)]
        for number, (at, whole, colour) in enumerate(labels):
            text = look.elided(whole, self._space.width() * 0.7, "small", bold=True)
            width = look.text_width(text, "small", bold=True) + look.px(6)
            place = QRectF(0, 0, width, look.line_height("small"))
            offsets = _offsets(width, place.height(), look.scale)
            for index in self._choices(number, at, place, path_pixels):
                place.moveCenter(at + QPointF(*offsets[index].tolist()))
                if self._space.contains(place) and not any(map(place.intersects, taken)):
                    break
            else:
                continue
            self._chosen[number] = index
            taken.append(place)
            if GAPS[index] > GAPS[0]:
                foot = at.toTuple() + DIRECTIONS[index] * (GAPS[index] * look.scale)
                marks.draw_faint(painter, look, np.array([[*at.toTuple(), *foot]]), colour)
            draw_box(painter, place, faded(look.theme.surface, 0.75), look.px(4))
            draw_text(painter, look, place, text, colour, "small", CENTRE, bold=True)

    def _choices(
        self, key: int, at: QPointF, place: QRectF, path_pixels: PathPixels
    ) -> Iterator[int]:
        """The positions to try, as indices into `GAPS`: the last one used, then all by cost."""
        if key in self._chosen:
            yield self._chosen[key]
        size = place.width(), place.height()
        centres = at.toTuple() + _offsets(*size, self._look.scale)
        x, y = path_pixels().T
        reach = np.divide(size, 2) + self._look.px(2)
        covered = (np.abs(x - centres[:, :1]) < reach[0]) & (np.abs(y - centres[:, 1:]) < reach[1])
        costs = GAPS + COVERING_COST * np.sqrt(covered.sum(axis=1))
        yield from costs.argsort(kind="stable").tolist()


@lru_cache(maxsize=64)
def _offsets(width: float, height: float, scale: float) -> Floats:
    """The offsets from a mark to each place that the centre of its label may have."""
    offsets: Floats = DIRECTIONS * (GAPS[:, None] * scale) + ANCHORS * (width / 2, height / 2)
    return offsets
