"""One row for each class: whether to keep it, its count, and its first images."""

import math

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRectF, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QKeyEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import (
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from linearlens.engine.data.previewer import ClassPreview
from linearlens.gui.painting.canvas import (
    RIGHT,
    class_label_width,
    draw_box,
    draw_class_label,
    draw_text,
    tooltip,
)
from linearlens.gui.painting.pictures import draw_pixels
from linearlens.gui.painting.rects import cut_left, padded
from linearlens.gui.theme.look import Look, look_of
from linearlens.gui.theme.style import icon
from linearlens.gui.widgets.controls import explain

Index = QModelIndex | QPersistentModelIndex
TICKED = Qt.CheckState.Checked
UNTICKED = Qt.CheckState.Unchecked
TEXT_ROW = 26
LEAST_IMAGE_ROW = 32
MOST_IMAGE_ROW = 190
# A tall row has several lines of images, each at least this high.
IMAGE_LINE = 46


class ClassList(QListWidget):
    """The list of classes. A click or Space toggles a row's tick, and emits `itemChanged`."""

    def __init__(self) -> None:
        super().__init__()
        self.classes: list[ClassPreview] = []
        self.can_choose = self.has_images = False
        self.largest = 1
        self.longest_name = ""
        explain(self, "Classes", "Each class with its number of training examples.")
        self.setUniformItemSizes(True)
        self.setItemDelegate(_Row(self))
        self.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setStyleSheet("QListWidget { border: none; }")
        self.itemClicked.connect(self._toggle)
        self.itemDoubleClicked.connect(self._toggle)

    @property
    def ticked(self) -> tuple[str, ...]:
        rows = enumerate(self.classes)
        return tuple(each.name for row, each in rows if self.item(row).checkState() == TICKED)

    def show_classes(self, classes: list[ClassPreview], can_choose: bool = False) -> None:
        same = [each.name for each in classes] == [each.name for each in self.classes]
        self.classes = classes
        self.can_choose = can_choose
        self.has_images = any(each.x.ndim == 4 for each in classes[:1])
        self.largest = max((len(each.rows) for each in classes), default=1)
        self.longest_name = max((each.name for each in classes), key=len, default="")
        with QSignalBlocker(self):
            if not same:
                self.clear()
                self.addItems([each.name for each in classes])
            for row, each in enumerate(classes):
                item = self.item(row)
                about = f"{each.name}: {len(each.rows):,} for training"
                item.setCheckState(UNTICKED if each.number is None else TICKED)
                item.setToolTip(tooltip(about))
                item.setData(Qt.ItemDataRole.AccessibleTextRole, about)
        self.doItemsLayout()

    def tick_all(self, ticked: bool) -> None:
        with QSignalBlocker(self):
            for row in range(self.count()):
                self.item(row).setCheckState(TICKED if ticked else UNTICKED)
        self.itemChanged.emit(self.item(0))

    def row_height(self) -> int:
        look = look_of(self)
        if not self.has_images:
            return look.px(TEXT_ROW)
        share = self.viewport().height() // len(self.classes)
        return max(look.px(LEAST_IMAGE_ROW), min(share, look.px(MOST_IMAGE_ROW)))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and self.currentItem():
            self._toggle(self.currentItem())
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.scheduleDelayedItemsLayout()

    def _toggle(self, item: QListWidgetItem) -> None:
        if self.can_choose:
            item.setCheckState(UNTICKED if item.checkState() == TICKED else TICKED)


class _Row(QStyledItemDelegate):
    def __init__(self, view: ClassList) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(1, self._view.row_height())

    def editorEvent(self, *_: object) -> bool:
        """A click anywhere in the row ticks it, so Qt's tick box must not toggle it again."""
        return False

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        view = self._view
        look = look_of(self._view)
        each = view.classes[index.row()]
        row = QRectF(option.rect)
        ticked = view.item(index.row()).checkState() == TICKED
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if option.state & QStyle.StateFlag.State_HasFocus:
            edge = look.pen(look.theme.accent)
            draw_box(painter, padded(row, -0.5), look.theme.selected, look.px(4), edge)
        row.adjust(look.px(4), look.px(2), -look.px(4), -look.px(2))
        if view.can_choose:
            _draw_tick_box(painter, look, cut_left(row, look.px(22)), ticked)
        digits = look.text_width(f"{view.largest:,}") + look.px(8)
        space = row.width() * 0.35 if view.has_images else row.width() - digits
        name = cut_left(row, min(space, class_label_width(look, view.longest_name) + look.px(8)))
        if ticked and each.number is not None:
            draw_class_label(painter, look, name, each.number, each.name)
        else:
            draw_text(
                painter, look, name.adjusted(look.px(13), 0, 0, 0), each.name, look.theme.muted
            )
        count = f"{len(each.rows):,}"
        draw_text(painter, look, cut_left(row, digits), count, look.theme.muted, align=RIGHT)
        cut_left(row, look.px(12))
        painter.setOpacity(1 if ticked else 0.25)
        if view.has_images:
            _draw_images(painter, look, row, each)
        elif row.width() > look.px(20):
            length = row.width() * len(each.rows) / view.largest
            bar = QRectF(row.left(), row.center().y() - look.px(4), length, look.px(8))
            colour = look.theme.axis if each.number is None else look.class_colour(each.number)
            draw_box(painter, bar, colour, look.px(2))
        painter.restore()


def _draw_images(painter: QPainter, look: Look, rect: QRectF, each: ClassPreview) -> None:
    gap = look.px(3)
    lines = max(1, int(rect.height() // look.px(IMAGE_LINE)))
    pitch = (rect.height() + gap * (1 if lines == 1 else -2)) // lines
    columns = max(1, int((rect.width() + gap) // pitch))
    shown = each.rows[: lines * columns]
    top = rect.center().y() - (math.ceil(len(shown) / columns) * pitch - gap) / 2
    for place, row in enumerate(shown):
        down, across = divmod(place, columns)
        cell = QRectF(rect.left() + across * pitch, top + down * pitch, pitch - gap, pitch - gap)
        draw_pixels(painter, cell, each.x[row])


def _draw_tick_box(painter: QPainter, look: Look, cell: QRectF, ticked: bool) -> None:
    side = look.px(14)
    theme = look.theme
    box = QRectF(cell.left() + 0.5, round(cell.center().y() - side / 2) + 0.5, side, side)
    fill, edge = (theme.accent, theme.accent) if ticked else (theme.surface, theme.axis)
    draw_box(painter, box, fill, look.px(3), look.pen(edge))
    if ticked:
        icon(f"tick-{'dark' if theme.is_dark else 'light'}", theme.on_accent).paint(
            painter, box.toRect()
        )
