"""The list of all unsaved work, from which a run is restored or discarded."""

from datetime import datetime
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from linearlens.engine.common.errors import USER_ERRORS, describe
from linearlens.engine.data.listing import counted
from linearlens.gui.documents.backups import BackupEntry, discard, unsaved_work
from linearlens.gui.theme.look import look_of
from linearlens.gui.widgets.controls import button, label
from linearlens.gui.widgets.dialogs import confirm
from linearlens.gui.widgets.layouts import Stretch, hbox, vbox


class UnsavedDialog(QDialog):
    chosen = Signal(Path)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._entries: list[BackupEntry] = []
        self.summary = label(wrap=True)
        self.runs = QTreeWidget()
        self.runs.setAccessibleName("Unsaved runs")
        self.runs.setRootIsDecorated(False)
        self.runs.setHeaderLabels(["Run", "Last changed", "Size"])
        self.runs.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        header = self.runs.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.runs.itemSelectionChanged.connect(self._enable_buttons)
        self.runs.itemDoubleClicked.connect(self._restore)
        self.discard = button(
            "Discard…", "Delete the selected runs for good.", self._confirm_discard
        )
        self.restore = button("Restore", "Open the selected run.", self._restore, "primary")
        self.restore.setDefault(True)
        close = button("Close", "Leave the runs as they are.", self.reject)
        buttons = hbox(self.discard, Stretch(), close, self.restore)
        vbox(self.summary, self.runs, buttons, on=self, padded=True)
        px = look_of(parent).px
        self.runs.setStyleSheet(f"QTreeView::item {{ padding: {px(4)}px {px(8)}px; }}")
        self.resize(px(620), min(px(440), parent.height() - px(60)))
        self._fill()

    @property
    def _selected(self) -> list[Path]:
        rows = map(self.runs.indexOfTopLevelItem, self.runs.selectedItems())
        return [self._entries[row].path for row in rows]

    def _fill(self) -> None:
        self.runs.clear()
        entries = unsaved_work()
        self._entries = entries
        for each in entries:
            when = f"{datetime.fromtimestamp(each.time):%d %b %Y, %H:%M}"
            item = QTreeWidgetItem(self.runs, [each.name, when, _size_text(each.size)])
            item.setTextAlignment(2, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        if first := self.runs.topLevelItem(0):
            self.runs.setCurrentItem(first)
        total = _size_text(sum(each.size for each in entries))
        held = f"{counted(len(entries), 'run')}, {total} in all" if entries else "No unsaved runs"
        self.summary.setText(f"{held}. A run stays here until you save or discard it.")
        self._enable_buttons()

    def _enable_buttons(self) -> None:
        self.discard.setEnabled(bool(self._selected))
        self.restore.setEnabled(len(self._selected) == 1)

    def _restore(self) -> None:
        if selected := self._selected:
            self.accept()
            self.chosen.emit(selected[0])

    def _confirm_discard(self) -> None:
        paths = self._selected
        text = f"Discard {counted(len(paths), 'run')}? This cannot be undone."
        confirm(self, text, "Discard", lambda: self._discard(paths))

    def _discard(self, paths: list[Path]) -> None:
        problem = None
        for path in paths:
            try:
                discard(path)
            except USER_ERRORS as error:
                problem = describe(error)
        self._fill()
        if problem:
            self.summary.setText(problem)


def _size_text(size: int) -> str:
    return f"{size / 1e6:,.1f} MB" if size >= 1e6 else f"{size / 1e3:.0f} kB"
