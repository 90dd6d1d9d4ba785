"""Laying out a figure: cutting a rectangle into parts, and paging what does not fit."""

from PySide6.QtCore import QPointF, QRectF


def cut_top(rect: QRectF, height: float, gap: float = 0) -> QRectF:
    """Take a strip off the top of `rect`, which shrinks, and return it."""
    strip = QRectF(rect.left(), rect.top(), rect.width(), height)
    rect.setTop(strip.bottom() + gap)
    return strip


def cut_bottom(rect: QRectF, height: float, gap: float = 0) -> QRectF:
    strip = QRectF(rect.left(), rect.bottom() - height, rect.width(), height)
    rect.setBottom(strip.top() - gap)
    return strip


def cut_left(rect: QRectF, width: float, gap: float = 0) -> QRectF:
    strip = QRectF(rect.left(), rect.top(), width, rect.height())
    rect.setLeft(strip.right() + gap)
    return strip


def cut_right(rect: QRectF, width: float, gap: float = 0) -> QRectF:
    strip = QRectF(rect.right() - width, rect.top(), width, rect.height())
    rect.setRight(strip.left() - gap)
    return strip


def padded(rect: QRectF, by: float) -> QRectF:
    """The rectangle grown on every side, or shrunk if the amount is negative."""
    return rect.adjusted(-by, -by, by, by)


def around(centre: QPointF, width: float, height: float) -> QRectF:
    rect = QRectF(0, 0, width, height)
    rect.moveCenter(centre)
    return rect


def centred(rect: QRectF, width: float, height: float) -> QRectF:
    """A rectangle of at most that size in the middle of `rect`."""
    return around(rect.center(), min(width, rect.width()), min(height, rect.height()))


def tiles(rect: QRectF, rows: int, columns: int, gap: float = 0) -> list[QRectF]:
    """Divide `rect` into equal parts, listed in reading order."""
    across, down = (rect.width() + gap) / columns, (rect.height() + gap) / rows
    return [
        QRectF(rect.left() + column * across, rect.top() + row * down, across - gap, down - gap)
        for row in range(rows)
        for column in range(columns)
    ]


def page_of(count: int, shown: int, around: int) -> range:
    """Split `count` indices into pages of `shown`, and return the page that holds `around`.

    The last page overlaps the one before, so that it is full. `shown` must be at most `count`.
    """
    first = min(around // shown * shown, count - shown)
    return range(first, first + shown)
