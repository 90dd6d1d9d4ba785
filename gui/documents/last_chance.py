"""While the window closes: an offer to save work whose backup failed."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from linearlens.engine.common.errors import USER_ERRORS, describe
from linearlens.gui.documents.file_dialogs import HANDOUTS, RUNS, FileDialogs
from linearlens.gui.documents.preferences import Preferences
from linearlens.gui.documents.saving import Unwritten

SAVE = QMessageBox.StandardButton.Save
DISCARD = QMessageBox.StandardButton.Discard


def offer_to_save(
    work: Unwritten, dialogs: FileDialogs, preferences: Preferences, is_lesson: bool = False
) -> None:
    """Asks until the work is saved or discarded."""
    problem = work.problem
    what, kinds = ("lesson", HANDOUTS) if is_lesson else ("run", RUNS)
    while True:
        text = f"Your unsaved work on {work.name} could not be kept. {problem}"
        box = QMessageBox(dialogs.parent, text=text, standardButtons=SAVE | DISCARD)
        box.setTextFormat(Qt.TextFormat.PlainText)
        if box.exec() != SAVE:
            return
        try:
            if path := dialogs.wait_for_name(f"Save the {what}", what, kinds):
                work.content.write(path)
                preferences.note_file(path)
                return
        except USER_ERRORS as error:
            problem = describe(error)
