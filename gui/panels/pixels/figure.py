"""Paints the pixel inspector's three views, and finds the value under the pointer."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Signal
from PySide6.QtGui import QColor, QPainter

from linearlens.gui.painting.canvas import (
    CENTRE,
    LEFT,
    RIGHT,
    draw_note,
    draw_polygon,
    draw_text,
    highlight,
    outline,
)
from linearlens.gui.painting.pictures import draw_pixels, fitted, to_image
from linearlens.gui.painting.rects import centred, cut_bottom, cut_left, tiles
from linearlens.gui.panels.pixels.content import CHANNELS, PixelContent
from linearlens.gui.panels.shared.subject import draw_subject_name
from linearlens.gui.theme.look import Look, TextSize, faded, ink_on
from linearlens.gui.widgets.figure import Figure
from linearlens.gui.widgets.pointer import Spot, Target

OVERVIEW_SHARE = 0.3


class PixelsFigure(Figure[PixelContent]):
    # An entry of the vector, and whether the window should centre on it.
    picked = Signal(int, bool)

    def __init__(self) -> None:
        super().__init__("The image and its values")

    def paint_content(
        self, painter: QPainter, look: Look, rect: QRectF, content: PixelContent
    ) -> None:
        views = {"zoom": self._zoom, "channels": self._channels, "vector": self._vector}
        views[content.options.view](painter, look, rect, content)

    def _add_pixels(
        self, rect: QRectF, entry: Callable[[float, float], int], moves: bool, tip: str
    ) -> None:
        """Make a picture's pixels clickable.

        `entry` converts a position, as fractions across and down `rect`, to an index into the
        flattened image. With `moves`, a press or a drag also centres the magnified window there.
        """

        def pick(point: QPointF) -> None:
            offset = point - rect.topLeft()
            across, down = np.clip(
                [offset.x() / rect.width(), offset.y() / rect.height()], 0, 1 - 1e-9
            )
            self.picked.emit(entry(across, down), moves)

        def target(point: QPointF) -> Target:
            return Target(tip, partial(pick, point), pick if moves else None)

        self.spots.append(Spot(QRectF(rect), target))

    def _zoom(self, painter: QPainter, look: Look, rect: QRectF, content: PixelContent) -> None:
        line = look.line_height("small")
        gap = look.px(14) + look.text_width("000", "small")
        large = min(rect.height() - line, (rect.width() - gap) * (1 - OVERVIEW_SHARE * 0.85))
        small = min(large * 0.7, rect.width() - gap - large)
        rect = centred(rect, small + gap + large, large + line)
        rect.setTop(rect.top() + line)
        left = centred(cut_left(rect, small, gap), small, small + line)
        frame = self._overview(painter, look, left, content, content.window)
        rows, columns = content.window
        place = fitted(rect, rows.stop - rows.start, columns.stop - columns.start)
        corners = frame.topRight(), place.topLeft(), place.bottomLeft(), frame.bottomRight()
        _draw_beam(painter, look, corners)
        self._magnified(painter, look, place, content, None)
        _draw_indices(painter, look, place, content)

    def _channels(self, painter: QPainter, look: Look, rect: QRectF, content: PixelContent) -> None:
        line = look.line_height("small")
        gap = look.px(8)
        names = CHANNELS if content.values.shape[2] == 3 else ("grey: the only channel",)
        count = len(names) + 1

        def side(rows: int) -> float:
            cell = tiles(rect, rows, count // rows, gap)[0]
            return min(cell.width(), cell.height() - line)

        rows = max((1, 2), key=side)
        size = side(rows)
        columns = count // rows
        block = centred(rect, columns * (size + gap) - gap, rows * (size + line + gap) - gap)
        first, *others = tiles(block, rows, columns, gap)
        self._overview(painter, look, first, content, content.window)
        for channel, (name, cell) in enumerate(zip(names, others, strict=True)):
            caption = look.fitting(size, name, "grey")
            draw_text(painter, look, cut_bottom(cell, line), caption, None, "small", CENTRE)
            place = fitted(cell, *content.values[content.window].shape[:2])
            self._magnified(painter, look, place, content, channel)

    def _vector(self, painter: QPainter, look: Look, rect: QRectF, content: PixelContent) -> None:
        line = look.line_height("small")
        height, width, channels = content.values.shape
        size = content.values.size
        row = content.place[0]
        colours = np.stack([content.colours(look.theme, c) for c in range(channels)], 2).reshape(
            -1, 3
        )
        slot = look.text_width("−0.00" if content.inputs else f"{max(size, 100):,}", "small")
        count = min(size, int(rect.width() // (slot + look.px(8))))
        start = min(max(0, content.entry - count // 2), size - count)
        beam = max(line, rect.height() * 0.09)
        indices = cut_bottom(rect, line)
        run = cut_bottom(rect, line * 2, beam)
        strip = QRectF(cut_bottom(rect, line * 1.2, beam).toRect())
        side = min(rect.height(), rect.width() * 0.5)
        place = self._image(painter, look, centred(rect, side, side), content)
        beside = QRectF(rect.left(), place.top(), place.left() - rect.left() - look.px(6), line)
        draw_subject_name(painter, look, beside, content.subject, RIGHT)
        band = tiles(place, height, 1)[row]
        beside.moveTo(place.right() + look.px(6), max(place.top(), band.center().y() - line / 2))
        draw_text(painter, look, beside, f"row {row}", look.theme.accent, "small")
        segment = tiles(strip, 1, height)[row]
        ends = band.bottomLeft(), band.bottomRight(), segment.topRight(), segment.topLeft()
        _draw_beam(painter, look, ends)
        highlight(painter, look, band)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, size > strip.width())
        painter.drawImage(strip, to_image(content.colours(look.theme).reshape(1, -1, 3)))
        highlight(painter, look, segment)
        self._add_pixels(
            strip,
            lambda across, _: int(across * size),
            True,
            f"The {height} rows of the image, laid end to end. Drag along them.",
        )
        near = [strip.left() + strip.width() * at / size for at in (start, start + count)]
        tops = [QPointF(x, strip.bottom()) for x in near]
        _draw_beam(painter, look, (*tops, run.topRight(), run.topLeft()))
        for entry, cell in enumerate(tiles(run, 1, count), start):
            colour = QColor(*colours[entry].tolist())
            painter.fillRect(cell.adjusted(0.5, 0, -0.5, 0), colour)
            text = content.text(content.values.flat[entry])
            draw_text(painter, look, cell, text, ink_on(colour), "small", CENTRE)
            under = QRectF(cell.left(), indices.top() + look.px(2), cell.width(), line)
            ink = look.theme.accent if entry == content.entry else look.theme.muted
            draw_text(painter, look, under, f"{entry:,}", ink, "small", CENTRE)
        outline(painter, look, run, look.theme.line, 1)
        highlight(painter, look, tiles(run, 1, count)[content.entry - start])
        self._add_pixels(
            run,
            lambda across, _: start + int(across * count),
            False,
            f"Part of the vector. Each row of the image adds {width * channels}.",
        )

    def _image(self, painter: QPainter, look: Look, rect: QRectF, content: PixelContent) -> QRectF:
        height, width, _ = content.values.shape
        place = draw_pixels(painter, rect, content.colours(look.theme))
        outline(painter, look, place, look.theme.line, 1)

        def entry(across: float, down: float) -> int:
            return content.entry_at(int(down * height), int(across * width), content.place[2])

        self._add_pixels(
            place, entry, True, f"{content.subject.title}. Drag to look at another part."
        )
        return place

    def _overview(
        self,
        painter: QPainter,
        look: Look,
        rect: QRectF,
        content: PixelContent,
        window: Sequence[slice],
    ) -> QRectF:
        """Draw the whole image, and return the frame around the part that is enlarged."""
        draw_subject_name(
            painter, look, cut_bottom(rect, look.line_height("small")), content.subject
        )
        place = self._image(painter, look, rect, content)
        rows, columns = window
        unit = place.width() / content.values.shape[1]
        corners = QPointF(columns.start, rows.start), QPointF(columns.stop, rows.stop)
        frame = QRectF(*(place.topLeft() + corner * unit for corner in corners))
        highlight(painter, look, frame)
        return frame

    def _magnified(
        self,
        painter: QPainter,
        look: Look,
        place: QRectF,
        content: PixelContent,
        channel: int | None,
    ) -> None:
        colours = content.colours(look.theme, channel)[content.window]
        values = content.values[content.window]
        values = values if channel is None else values[..., channel, None]
        rows, columns, depth = values.shape
        top, left = (s.start for s in content.window)
        draw_pixels(painter, place, colours)
        outline(painter, look, place, look.theme.line, 1)
        side = place.width() / columns
        if size := _size_that_fits(look, side, depth, "−0.00" if content.inputs else "000"):
            for (row, column), cell in zip(
                np.ndindex(rows, columns), tiles(place, rows, columns), strict=True
            ):
                ink = ink_on(QColor(*colours[row, column].tolist()))
                for edge in (
                    QRectF(cell.x(), cell.y(), side, 1),
                    QRectF(cell.x(), cell.y(), 1, side),
                ):
                    painter.fillRect(edge, faded(ink, 0.18))
                lines = tiles(centred(cell, side, depth * look.text_px(size) * 1.15), depth, 1)
                for value, line in zip(values[row, column].tolist(), lines, strict=True):
                    draw_text(painter, look, line, content.text(value), ink, size, CENTRE)
        row, column, picked_channel = content.place
        if content.shows_entry:
            corner = place.topLeft() + QPointF(column - left, row - top) * side
            is_this = channel in (None, picked_channel)
            colour = look.theme.accent if is_this else look.theme.axis
            highlight(painter, look, QRectF(corner.x(), corner.y(), side, side), colour)

        def entry(across: float, down: float) -> int:
            under = int(down * rows % 1 * depth) if size else picked_channel
            at = top + int(down * rows), left + int(across * columns)
            return content.entry_at(*at, under if channel is None else channel)

        tip = f"{'Red, green and blue, from the top. ' if depth == 3 else ''}Click to pick a value."
        self._add_pixels(
            place, entry, False, tip if size else "Zoom in further and the values appear."
        )


def _size_that_fits(look: Look, side: float, lines: int, widest: str) -> TextSize | None:
    sizes: tuple[tuple[TextSize, float], ...] = (("large", 0.6), ("body", 0.7), ("small", 0.96))
    for size, share in sizes:
        if max(look.text_width(widest, size), lines * look.text_px(size) * 1.15) <= side * share:
            return size
    return None


def _draw_beam(painter: QPainter, look: Look, corners: Sequence[QPointF]) -> None:
    """Draw the translucent band that joins a part of the image to its enlargement."""
    draw_polygon(painter, corners, faded(look.theme.accent, 0.13))


def _draw_indices(painter: QPainter, look: Look, place: QRectF, content: PixelContent) -> None:
    """Draw as many row and column numbers as fit."""
    rows, columns = content.window
    line = look.line_height("small")
    side = place.height() / (rows.stop - rows.start)
    width = look.text_width("000", "small")
    every = int(max(width + look.px(6), line) // side) + 1
    for index in range(rows.start, rows.stop, every):
        y = place.top() + (index - rows.start + 0.5) * side - line / 2
        box = QRectF(place.left() - width - look.px(4), y, width, line)
        draw_note(painter, look, box, str(index), RIGHT)
    for index in range(columns.start, columns.stop, every):
        x = place.left() + (index - columns.start) * side
        box = QRectF(x, place.top() - line - 1, max(side, width), line)
        align = CENTRE if side >= width else LEFT
        if box.right() <= place.right() + 1:
            draw_note(painter, look, box, str(index), align)
