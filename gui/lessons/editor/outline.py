"""The editor's list of scenes and reveals, in which several scenes can be selected and dragged."""

from functools import lru_cache
from typing import NamedTuple

from PySide6.QtCore import QItemSelectionModel, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor, QDropEvent, QMouseEvent
from PySide6.QtWidgets import QApplication, QListWidget, QListWidgetItem

from linearlens.gui.lessons.editor.draft import Place
from linearlens.gui.lessons.model import Scene
from linearlens.gui.panels.shared.live_text import UNKNOWN, pieces_of
from linearlens.gui.theme.look import Look, look_of

# A longer list, or one with sections, shows only the reveals of the scene that is being edited.
MOST_UNFOLDED_ROWS = 20
OWN_SECTION = "Your own scenes"


class Row(NamedTuple):
    """A row of the outline. A section's heading has the `place` of its first scene."""

    place: Place
    is_heading: bool = False


class Outline(QListWidget):
    """The list of scenes and reveals. A click on a section's heading selects all its scenes."""

    picked = Signal(object)
    # The selected scenes were dropped before the scene with this number.
    dropped = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self._scenes: list[Scene] = []
        self._rows: list[Row] = []
        self._place = Place()
        self.setAccessibleName("Scenes and reveals")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSelectionMode(self.SelectionMode.ExtendedSelection)
        self.setDragDropMode(self.DragDropMode.InternalMove)
        self.currentRowChanged.connect(self._pick)
        self.itemClicked.connect(self._select_section)

    @property
    def is_long(self) -> bool:
        return len(self._rows) > MOST_UNFOLDED_ROWS or any(row.is_heading for row in self._rows)

    @property
    def selected(self) -> list[int]:
        """The numbers of the selected scenes. Empty if only reveals are selected."""
        places = (self._rows[index.row()].place for index in self.selectedIndexes())
        return sorted({place.scene for place in places if not place.page})

    def show_scenes(self, scenes: list[Scene], place: Place) -> None:
        """List the scenes. Scenes that are selected together stay selected as they move."""
        selected = {self._scenes[number].id for number in self.selected}
        is_changed = scenes is not self._scenes
        self._scenes = scenes
        self._place = place
        with QSignalBlocker(self):
            if is_changed:
                self._fill()
            if Row(place) not in self._rows:
                return
            if is_changed or self.currentRow() < 0 or self._rows[self.currentRow()].place != place:
                command = QItemSelectionModel.SelectionFlag.ClearAndSelect
                self.setCurrentRow(self._rows.index(Row(place)), command)
                if is_changed and not place.page and scenes[place.scene].id in selected:
                    self._select({n for n, scene in enumerate(scenes) if scene.id in selected})
        # Do not fold while a mouse button is down, or rows would move under the pointer.
        if not QApplication.mouseButtons():
            self._fold()

    def restyle(self) -> None:
        self.setStyleSheet(f"QListView::item {{ padding: {look_of(self).px(2)}px; }}")
        with QSignalBlocker(self):
            self._fill()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        self._fold()

    def dropEvent(self, event: QDropEvent) -> None:
        """Ask for the dropped scenes to be moved in the lesson, which the list then follows."""
        point = event.position().toPoint()
        before = len(self._scenes)
        if item := self.itemAt(point):
            row = self._rows[self.row(item)]
            is_low = point.y() > self.visualItemRect(item).center().y() and not row.is_heading
            before = row.place.scene + bool(is_low or row.place.page)
        self.stopAutoScroll()
        self.setState(self.State.NoState)
        # After a move, Qt would remove the dragged rows itself.
        event.setDropAction(Qt.DropAction.IgnoreAction)
        event.ignore()
        self.dropped.emit(before)

    def _fill(self) -> None:
        self._rows = _rows_of(self._scenes)
        while self.count() > len(self._rows):
            self.takeItem(self.count() - 1)
        theme = look_of(self).theme
        for index, row in enumerate(self._rows):
            item = self.item(index) or QListWidgetItem(self)
            scene = self._scenes[row.place.scene]
            is_faulty = bool(scene.pages[row.place.page].unfinished) and not row.is_heading
            is_quiet = row.is_heading or row.place.page or scene.skip
            item.setText(_line(scene, row, is_faulty))
            item.setForeground(
                QColor(theme.bad if is_faulty else theme.muted if is_quiet else theme.ink)
            )
            font = self.font()
            font.setBold(row.is_heading)
            font.setStrikeOut(scene.skip and not row.is_heading)
            item.setFont(font)
            flags = item.flags() & ~Qt.ItemFlag.ItemIsDragEnabled
            item.setFlags(flags if row.place.page else flags | Qt.ItemFlag.ItemIsDragEnabled)

    def _fold(self) -> None:
        is_changed = False
        is_long = self.is_long
        for index, row in enumerate(self._rows):
            is_folded = is_long and row.place.page > 0 and row.place.scene != self._place.scene
            if is_folded != self.isRowHidden(index):
                self.setRowHidden(index, is_folded)
                is_changed = True
        if is_changed:
            self.scrollTo(self.currentIndex())

    def _pick(self, index: int) -> None:
        if index >= 0:
            self.picked.emit(self._rows[index].place)

    def _select(self, numbers: set[int]) -> None:
        for index, row in enumerate(self._rows):
            if row.place.scene in numbers and not (row.place.page or row.is_heading):
                self.item(index).setSelected(True)

    def _select_section(self, item: QListWidgetItem) -> None:
        row = self._rows[self.row(item)]
        if row.is_heading and item.isSelected():
            starts = [each.place.scene for each in self._rows if each.is_heading]
            end = next((start for start in starts if start > row.place.scene), len(self._scenes))
            self._select(set(range(row.place.scene, end)))


def _rows_of(scenes: list[Scene]) -> list[Row]:
    rows = []
    section = ""
    for number, scene in enumerate(scenes):
        if scene.section != section:
            section = scene.section
            rows.append(Row(Place(number), is_heading=True))
        rows += [Row(Place(number, page)) for page in range(len(scene.pages))]
    return rows


def _line(scene: Scene, row: Row, is_faulty: bool) -> str:
    number, page = row.place
    mark = "Mistake · " if is_faulty else ""
    if row.is_heading:
        return scene.section or OWN_SECTION
    if not page:
        return f"{number + 1}   {mark}{'Skipped · ' if scene.skip else ''}{scene.title}"
    return f"      {number + 1}.{page}   {mark}{_plain(scene.pages[page].caption) or 'Reveal'}"


@lru_cache(maxsize=2000)
def _plain(caption: str | None) -> str:
    pieces = pieces_of(caption or "", Look().theme, lambda name: UNKNOWN)
    return "".join(piece.text for piece in pieces)
