"""The score table's widget. It paints every cell itself, and has a model for screen readers."""

from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QEvent,
    QModelIndex,
    QPersistentModelIndex,
    QPoint,
    QRect,
    QRectF,
    Qt,
    Signal,
)
from PySide6.QtGui import (
    QContextMenuEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPaintEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QSizePolicy, QTableView, QToolTip

from linearlens.engine.explain.score_table import ScoreSheet
from linearlens.gui.painting.cache import PixmapCache
from linearlens.gui.painting.canvas import outline, painting, tooltip
from linearlens.gui.panels.scores.layout import CellRects
from linearlens.gui.panels.scores.painting import frame_key, paint_frame, paint_numbers
from linearlens.gui.panels.scores.tips import tip_for
from linearlens.gui.session.selection import Selection
from linearlens.gui.widgets.cell_editor import starts_a_number
from linearlens.gui.widgets.keys import arrow_of, is_enter, overrides_shortcut

Index = QModelIndex | QPersistentModelIndex
TOP = QModelIndex()


class SheetModel(QAbstractTableModel):
    """The cells of `ScoreSheet.grid`."""

    sheet: ScoreSheet | None = None
    _shape = (0, 0)

    def show_sheet(self, sheet: ScoreSheet) -> None:
        shape = len(sheet.grid), len(sheet.grid[0])
        if shape == self._shape:
            self.sheet = sheet
            return
        self.beginResetModel()
        self.sheet = sheet
        self._shape = shape
        self.endResetModel()

    def rowCount(self, parent: Index = TOP) -> int:
        return 0 if parent.isValid() else self._shape[0]

    def columnCount(self, parent: Index = TOP) -> int:
        return 0 if parent.isValid() else self._shape[1]

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if self.sheet is None or not index.isValid():
            return None
        grid = self.sheet.grid
        row = index.row()
        column = index.column()
        if role == Qt.ItemDataRole.AccessibleDescriptionRole:
            return f"{grid[row][0]}, {grid[0][column]}"
        texts = Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole
        return grid[row][column] if role in texts else None


class ScoreTable(QTableView):
    """The score table's widget. Its signals carry a row and a column of `ScoreSheet.grid`."""

    picked = Signal(int, int)
    # This also carries the character that was typed, if one was.
    edit_asked = Signal(int, int, str)
    page_asked = Signal(int)
    resized = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.cells = SheetModel(self)
        self.places: CellRects | None = None
        self._selection = Selection()
        self._notes = [""]
        self._frame = PixmapCache(self)
        self.setModel(self.cells)
        self.horizontalHeader().hide()
        self.verticalHeader().hide()
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setAutoScroll(False)
        self.setTabKeyNavigation(False)
        self.setStyleSheet("QTableView { border: none; }")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setAccessibleName("Scores, terms and losses")

    def show_sheet(
        self, sheet: ScoreSheet, places: CellRects, selection: Selection, notes: list[str]
    ) -> None:
        self.places = places
        self._selection = selection
        self._notes = notes
        self.cells.show_sheet(sheet)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.viewport().update()

    def visualRect(self, index: Index) -> QRect:
        sheet = self.cells.sheet
        places = self.places
        if sheet is None or places is None or not index.isValid():
            return QRect()
        # The grid's first row and first column hold headings.
        line = index.row() - 1
        place = index.column() - 1
        if line >= len(sheet.lines):
            is_summary = index.row() >= sheet.first_summary_row and place == 0
            return places.figures.toRect() if is_summary else QRect()
        if line >= 0:
            return (places.cell(line, place) if place >= 0 else places.label(line)).toRect()
        if place < 0:
            return QRect()
        head = places.column(place // len(sheet.parts))
        head.setBottom(places.head)
        return head.toRect()

    def indexAt(self, point: QPoint) -> QModelIndex:
        sheet = self.cells.sheet
        places = self.places
        if sheet is None or places is None:
            return QModelIndex()
        if places.figures.contains(point):
            return self.cells.index(sheet.first_summary_row, 1)
        row = sum(edge <= point.y() for edge in places.edges)
        if row > len(sheet.lines) or point.x() >= places.right:
            return QModelIndex()
        if point.x() < places.left:
            return self.cells.index(row, 0)
        first = int((point.x() - places.left) / places.column_width) * len(sheet.parts)
        cells = [places.cell(max(0, row - 1), first + part) for part in range(1, len(sheet.parts))]
        passed = (c.top() <= point.y() if places.stacked else c.left() <= point.x() for c in cells)
        return self.cells.index(row, 1 + first + sum(passed))

    def paintEvent(self, event: QPaintEvent) -> None:
        sheet = self.cells.sheet
        places = self.places
        selection = self._selection
        if sheet is None or places is None:
            return
        with painting(self.viewport()) as painter:
            self._frame.paint(
                painter,
                QRectF(self.viewport().rect()),
                frame_key(sheet, places, selection),
                lambda still: paint_frame(still, sheet, places, selection),
                places.look.theme.surface,
            )
            paint_numbers(painter, sheet, places, self._notes)
            if self.hasFocus() and (mark := QRectF(self.visualRect(self.currentIndex()))):
                look = places.look
                outline(
                    painter, look, mark.adjusted(1, 0, 0, 0), look.theme.accent, 1.6, look.px(3)
                )

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        self.viewport().update()

    def resizeEvent(self, event: QEvent) -> None:
        self.resized.emit()

    def scrollContentsBy(self, across: int, down: int) -> None:
        """Do not scroll, because whatever does not fit is on another page."""

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        event.ignore()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        event.ignore()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self.indexAt(event.position().toPoint())
        if event.button() == Qt.MouseButton.LeftButton and self._is_reachable(index):
            self.go_to(index.row(), index.column())

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        """Select the example, and pass the event on so that the panel's menu can correct it."""
        index = self.indexAt(event.pos())
        if event.reason() == event.Reason.Mouse and self._is_in_table(index) and index.column():
            self.go_to(index.row(), index.column())
        event.ignore()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        index = self.indexAt(event.position().toPoint())
        event.setAccepted(self._is_editable(index))
        if event.isAccepted():
            self.edit_asked.emit(index.row(), index.column(), "")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        index = self.currentIndex()
        if arrow := arrow_of(event):
            self._move(*arrow)
        elif self._starts_number(event):
            self.edit_asked.emit(index.row(), index.column(), event.text())
        elif is_enter(event) and self._is_editable(index):
            self.edit_asked.emit(index.row(), index.column(), "")
        elif is_enter(event):
            self._move(0, 0)
        else:
            event.ignore()

    def event(self, event: QEvent) -> bool:
        return overrides_shortcut(event, self._starts_number) or super().event(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.cells.sheet is not None:
            index = self.indexAt(event.pos())
            tip = tip_for(self.cells.sheet, index.row(), index.column())
            QToolTip.showText(event.globalPos(), tooltip(tip), self, self.visualRect(index))
            return True
        return super().viewportEvent(event)

    def _is_in_table(self, index: QModelIndex) -> bool:
        sheet = self.cells.sheet
        return sheet is not None and index.isValid() and index.row() <= len(sheet.lines)

    def _is_question(self, index: QModelIndex) -> bool:
        sheet = self.cells.sheet
        return sheet is not None and bool(sheet.question_at(index.row(), index.column()))

    def _is_reachable(self, index: QModelIndex) -> bool:
        return self._is_in_table(index) or self._is_question(index)

    def _is_editable(self, index: QModelIndex) -> bool:
        """Whether a cell is a question mark, a score or a class weight.

        A class weight is edited at the class's name, or in the row of weighted losses.
        """
        sheet = self.cells.sheet
        if self._is_question(index):
            return True
        if sheet is None or not self._is_in_table(index) or not index.row():
            return False
        kind = sheet.lines[index.row() - 1].kind
        column = index.column()
        if not column:
            return kind == "class"
        return kind in ("class", "weighted") and (column - 1) % len(sheet.parts) == 0

    def _starts_number(self, event: QKeyEvent) -> bool:
        return starts_a_number(event) and self._is_editable(self.currentIndex())

    def _move(self, down: int, across: int) -> None:
        """Move the cursor from score to score. Moving off either side of the table turns the page.

        While there are terms to answer, move from one question mark to the next instead.
        """
        if (sheet := self.cells.sheet) is None:
            return
        index = self.currentIndex()
        parts = len(sheet.parts)
        if sheet.form.asks_terms and (questions := sheet.questions):
            here = index.row(), index.column()
            following = questions.index(here) + down + across if here in questions else 0
            self.go_to(*questions[following % len(questions)])
            return
        if index.row() + down > len(sheet.lines) and sheet.question_at(sheet.first_summary_row, 1):
            self.go_to(sheet.first_summary_row, 1)
            return
        if not self._is_in_table(index) or index.row() == index.column() == 0:
            self.go_to(1, 1 + sheet.focus * parts)
            return
        example = (index.column() - 1) // parts + across
        if not -1 <= example < len(sheet.examples):
            self.page_asked.emit(across)
            return
        row = max(int(example < 0), min(len(sheet.lines), index.row() + down))
        columns = range(1 + example * parts, 1 + (example + 1) * parts)
        asked = (column for column in columns if sheet.question_at(row, column))
        self.go_to(row, next(asked, max(0, columns[0])))

    def go_to(self, row: int, column: int) -> None:
        self.setCurrentIndex(self.cells.index(row, column))
        if self._is_in_table(self.currentIndex()):
            self.picked.emit(row, column)
