"""A row of keys that says what a plot's lines and marks are."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Literal, NamedTuple

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QPainter

from linearlens.gui.painting.canvas import (
    draw_box,
    draw_class_marker,
    draw_note,
    draw_segment,
    draw_text,
    set_paint,
)
from linearlens.gui.theme.look import Look
from linearlens.gui.widgets.pointer import Interactive, Target

# The limits on a key's width that are tried in turn, as shares of the legend's width.
KEY_SHARES = (1, 0.7, 0.48, 0.31, 0.22)
NARROWEST_KEY = 90


class Key(NamedTuple):
    """One entry of a legend. If its shape is `class`, `klass` chooses the marker and colour."""

    text: str
    colour: str = ""
    shape: Literal["line", "dot", "ring", "patch", "class"] = "line"
    dashes: tuple[int, ...] = ()
    klass: int = 0
    tip: str | None = None


class Legend(Interactive):
    """A plot's legend. It wraps onto at most `most_rows` rows, and counts the keys left out.

    `pick` is called with the index of a key that is clicked.
    """

    def __init__(self, most_rows: int = 2, pick: Callable[[int], object] | None = None) -> None:
        super().__init__("Legend", Qt.FocusPolicy.NoFocus)
        self._pick = pick
        self.keys: Sequence[Key] = ()
        self.most_rows = most_rows
        self._places: list[QRectF] = []

    def show_keys(self, keys: Sequence[Key]) -> None:
        if keys != self.keys:
            self.keys = keys
            self.setAccessibleName("Legend: " + ", ".join(key.text for key in keys))
            self.arrange()

    def arrange(self) -> None:
        height = self.sizeHint().height()
        # Long keys are shortened before any is left out.
        for share in KEY_SHARES:
            self._places = self._placed(max(self.width() * share, self.look.px(NARROWEST_KEY)))
            if len(self._places) == len(self.keys):
                break
        if height != self.sizeHint().height():
            self.updateGeometry()
        self.update()

    def _placed(self, widest: float) -> list[QRectF]:
        """The rectangles of the keys that fit, each at most `widest`, with space for the count."""
        look = self.look
        places = []
        line = look.line_height("small")
        x = 0.0
        row = 0
        for index, key in enumerate(self.keys):
            width = min(
                self._swatch(key) + look.text_width(key.text, "small"), widest, self.width()
            )
            if x and x + width > self.width():
                x = 0.0
                row = row + 1
            count_space = look.text_width("+000", "small") * (index < len(self.keys) - 1)
            if row + (x > 0 and x + width + count_space > self.width()) >= self.most_rows:
                break
            width = min(width, self.width() - count_space * (row == self.most_rows - 1))
            places.append(QRectF(x, row * line, width, line))
            x += width + look.px(10)
        return places

    def sizeHint(self) -> QSize:
        return QSize(0, round(self._places[-1].bottom()) if self._places else 0)

    def paint(self, painter: QPainter, look: Look) -> None:
        for key, place in zip(self.keys, self._places, strict=False):
            left = QPointF(place.left(), place.center().y())
            if key.shape == "line":
                pen = look.pen(key.colour, 1.7 / look.theme.weight, key.dashes)
                draw_segment(painter, left + QPointF(1, 0), left + QPointF(look.px(20), 0), pen)
            elif key.shape == "ring":
                set_paint(painter, None, look.pen(key.colour, 1.4))
                painter.drawEllipse(left + QPointF(look.px(5), 0), look.px(4), look.px(4))
            elif key.shape == "class":
                draw_class_marker(painter, look, left + QPointF(look.px(5), 0), key.klass)
            else:
                side = look.px(8)
                swatch = QRectF(left.x() + 1, left.y() - side / 2, side, side)
                draw_box(painter, swatch, key.colour, side / 2 if key.shape == "dot" else 1)
            words = place.adjusted(self._swatch(key), 0, 0, 0)
            draw_text(painter, look, words, key.text, size="small")
        if self._places and (hidden := len(self.keys) - len(self._places)):
            rest = QRectF(self._places[-1].topRight(), QPointF(self.width(), self.height()))
            rest.adjust(look.px(4), 0, 0, 0)
            draw_note(painter, look, rest, f"+{hidden}")

    def target_at(self, point: QPointF) -> Target:
        for index, (key, place) in enumerate(zip(self.keys, self._places, strict=False)):
            if place.contains(point):
                tip = "\n".join(filter(None, (key.text, key.tip)))
                return Target(tip, partial(self._pick, index) if self._pick else None)
        return Target("\n".join(key.text for key in self.keys[len(self._places) :][:30]))

    def _swatch(self, key: Key) -> int:
        """The width of the sample line or mark before a key's text."""
        return self.look.px(24 if key.shape == "line" else 13)
