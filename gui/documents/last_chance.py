"""Before the window closes: an offer to save work whose backup failed, or to stay."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from linearlens.engine.common.errors import USER_ERRORS, describe
from linearlens.gui.documents.file_dialogs import LESSON_FILES, RUNS, FileDialogs
from linearlens.gui.documents.preferences import Preferences
from linearlens.gui.documents.saving import Unwritten

SAVE = QMessageBox.StandardButton.Save
DISCARD = QMessageBox.StandardButton.Discard
CANCEL = QMessageBox.StandardButton.Cancel


def offer_to_save(
    work: Unwritten, dialogs: FileDialogs, preferences: Preferences, is_lesson: bool = False
) -> bool:
    """Asks until the work is saved or discarded. Returns False if the user cancels quitting."""
    problem = work.problem
    what, kinds = ("lesson", LESSON_FILES) if is_lesson else ("run", RUNS)
    while True:
        text = f"Your unsaved work on {work.name} could not be kept. {problem}"
        box = QMessageBox(dialogs.parent, text=text, standardButtons=SAVE | DISCARD | CANCEL)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setDefaultButton(SAVE)
        if (answer := box.exec()) != SAVE:
            return answer == DISCARD
        try:
            if path := dialogs.wait_for_name(f"Save the {what}", what, kinds):
                work.content.write(path)
                preferences.note_file(path)
                return True
        except USER_ERRORS as error:
            problem = describe(error)
