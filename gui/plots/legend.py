"""A row of keys that says what a plot's lines and marks are."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter
from PySide6.QtWidgets import QSizePolicy

from linearlens.gui.painting.canvas import Canvas, draw_class_marker, draw_text, fill_rounded
from linearlens.gui.theme.look import Look

KEY_SHARES, NARROWEST_KEY = (1, 0.7, 0.48, 0.31, 0.22), 90


class Key(NamedTuple):
    """For the `class` shape, `klass` gives the marker and the colour."""

    text: str
    colour: str = ""
    shape: Literal["line", "dot", "ring", "patch", "class"] = "line"
    dashes: tuple[int, ...] = ()
    klass: int = 0
    tip: str | None = None


class Legend(Canvas):
    """Wraps onto at most `most_rows` rows, and then says how many keys are left out."""

    key_clicked = Signal(int)

    def __init__(self, most_rows: int = 2) -> None:
        super().__init__()
        self.keys: Sequence[Key] = ()
        self.most_rows = most_rows
        self._places: list[QRectF] = []
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def show_keys(self, keys: Sequence[Key]) -> None:
        if keys != self.keys:
            self.keys = keys
            self.setAccessibleName("Legend: " + ", ".join(key.text for key in keys))
            self.restyle()

    def restyle(self) -> None:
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
        look, places = self.look, []
        line, x, row = look.line_height("small"), 0.0, 0
        for index, key in enumerate(self.keys):
            width = min(
                self._swatch(key) + look.text_width(key.text, "small"), widest, self.width()
            )
            if x and x + width > self.width():
                x, row = 0.0, row + 1
            count_room = look.text_width("+000", "small") * (index < len(self.keys) - 1)
            if row + (x > 0 and x + width + count_room > self.width()) >= self.most_rows:
                break
            width = min(width, self.width() - count_room * (row == self.most_rows - 1))
            places.append(QRectF(x, row * line, width, line))
            x += width + look.px(10)
        return places

    def sizeHint(self) -> QSize:
        return QSize(0, round(self._places[-1].bottom()) if self._places else 0)

    def resizeEvent(self, event: object) -> None:
        self.restyle()

    def paint(self, painter: QPainter, look: Look) -> None:
        for key, place in zip(self.keys, self._places, strict=False):
            left = QPointF(place.left(), place.center().y())
            if key.shape == "line":
                painter.setPen(look.pen(key.colour, 1.7 / look.theme.weight, key.dashes))
                painter.drawLine(left + QPointF(1, 0), left + QPointF(look.px(20), 0))
            elif key.shape == "ring":
                painter.setPen(look.pen(key.colour, 1.4))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawEllipse(left + QPointF(look.px(5), 0), look.px(4), look.px(4))
            elif key.shape == "class":
                draw_class_marker(painter, look, left + QPointF(look.px(5), 0), key.klass)
            else:
                side = look.px(8)
                swatch = QRectF(left.x() + 1, left.y() - side / 2, side, side)
                fill_rounded(painter, swatch, key.colour, side / 2 if key.shape == "dot" else 1)
            words = place.adjusted(self._swatch(key), 0, 0, 0)
            draw_text(painter, look, words, key.text, size="small")
        if self._places and (hidden := len(self.keys) - len(self._places)):
            rest = QRectF(self._places[-1].topRight(), QPointF(self.width(), self.height()))
            rest.adjust(look.px(4), 0, 0, 0)
            draw_text(painter, look, rest, f"+{hidden}", look.theme.muted, "small")

    def tip_at(self, point: QPointF) -> str | None:
        index = self._index_at(point)
        if index is None:
            return "\n".join(key.text for key in self.keys[len(self._places) :][:30])
        return "\n".join(filter(None, (self.keys[index].text, self.keys[index].tip)))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self._index_at(event.position())
        if index is not None and event.button() == Qt.MouseButton.LeftButton:
            self.key_clicked.emit(index)

    def _index_at(self, point: QPointF) -> int | None:
        return next((i for i, place in enumerate(self._places) if place.contains(point)), None)

    def _swatch(self, key: Key) -> int:
        return self.look.px(24 if key.shape == "line" else 13)
