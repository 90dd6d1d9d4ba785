"""The chooser's row of buttons, and the dialog that asks for a path."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialog, QFileDialog, QWidget

from linearlens.gui.documents.file_dialogs import show_file_dialog
from linearlens.gui.widgets.controls import button, label
from linearlens.gui.widgets.layouts import Stretch, hbox


class Footer(QWidget):
    """The buttons at the foot of the data chooser. `opened` gives the Path that was picked."""

    opened = Signal(object)

    def __init__(self, dialog: QDialog) -> None:
        super().__init__()
        self.open_file = button(
            "Open a file…",
            "A zip of pictures, a table or workbook, arrays, or CIFAR or IDX files.",
            lambda: ask_for_path(dialog, "Open a data file", self.opened.emit),
        )
        self.open_folder = button(
            "Open a folder…",
            "Pictures with their classes, a table for each split, or CIFAR or IDX files.",
            lambda: ask_for_path(dialog, "Open a folder of data", self.opened.emit, folder=True),
        )
        self.use = button(
            "Use this data", "Start a new run on this data.", dialog.accept, "primary"
        )
        hint = Stretch(label("or drop one here", "muted"))
        close = button("Close", "Keep the data that is in use.", dialog.reject)
        hbox(self.open_file, self.open_folder, hint, close, self.use, on=self)


def ask_for_path(
    parent: QWidget,
    title: str,
    use: Callable[[Path], object],
    folder: bool = False,
    start: str = "",
) -> None:
    dialog = QFileDialog(parent, title, start)
    modes = QFileDialog.FileMode
    dialog.setFileMode(modes.Directory if folder else modes.ExistingFile)
    show_file_dialog(dialog, use)
