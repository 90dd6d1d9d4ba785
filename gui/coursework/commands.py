"""The window's commands for students. Their dialogs are imported only when they are wanted."""

from pathlib import Path

from PySide6.QtWidgets import QDialog

from linearlens.engine.common.atomic import write_file
from linearlens.gui.coursework.progress import PracticeRecord
from linearlens.gui.documents.file_dialogs import FileDialogs
from linearlens.gui.documents.preferences import Preferences, home_folder
from linearlens.gui.session.session import Session
from linearlens.gui.theme.look import look_of
from linearlens.gui.widgets.controls import Dropdown
from linearlens.gui.widgets.dialogs import ask_numbers, open_dialog

SHARE_OF_WINDOW = 0.9
# In a smaller dialog, a panel would leave out the matrix that is asked about.
LEAST_SIZE = 860, 500


class Coursework:
    def __init__(
        self, session: Session, files: FileDialogs, preferences: Preferences, remembers: bool
    ) -> None:
        self._session = session
        self._files = files
        self._preferences = preferences
        self._check_runner = session.runner()
        self._window = files.parent
        self._progress = PracticeRecord(home_folder() / "practice.json" if remembers else None)

    def check_code(self) -> None:
        from linearlens.gui.coursework.check_dialog import CheckDialog

        def check(path: Path) -> None:
            dialog = CheckDialog(self._window, path, self._check_runner, self._preferences)
            self._open(dialog, "Check my code")

        self._files.ask_to_open("Run and check a Python file", "Python (*.py)", check)

    def practise(self) -> None:
        from linearlens.gui.coursework.practice_dialog import PracticeDialog

        self._open(PracticeDialog(self._window, self._progress), "Practice")

    def print_sheet(self) -> None:
        from linearlens.engine.coursework.topics import LARGEST_SEED, MOST_PROBLEMS, TOPICS
        from linearlens.gui.coursework.sheet import sheet_pdf

        kinds = {"problems": "The problems", "key": "Their worked key"}
        kind = Dropdown("Print", "The same seed gives the same problems.", kinds)

        def choose_file(seed: int, count: int) -> None:
            answers = kind.currentIndex()

            def write(path: Path) -> None:
                write_file(path, sheet_pdf(seed, count, bool(answers)))
                self._session.notify(f"Saved {path.name}.")

            name = f"{list(kinds)[answers]}-{seed}"
            self._files.ask_to_save("Print a problem sheet", name, {"pdf": "PDF"}, write)

        fields = {"Seed": (0, 0, LARGEST_SEED), "Problems": (len(TOPICS), 1, MOST_PROBLEMS)}
        ask_numbers(self._window, "Print a problem sheet", fields, choose_file, {"Print": kind})

    def _open(self, dialog: QDialog, title: str) -> None:
        dialog.setMinimumSize(*map(look_of(self._window).px, LEAST_SIZE))
        dialog.resize(self._window.size() * SHARE_OF_WINDOW)
        open_dialog(dialog, title)
