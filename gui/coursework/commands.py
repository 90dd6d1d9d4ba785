"""The window's commands for students. Their dialogs are imported only when they are wanted."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from linearlens.engine.common.atomic import write_file
from linearlens.gui.coursework.progress import PracticeRecord
from linearlens.gui.coursework.sizing import open_large
from linearlens.gui.documents.file_dialogs import FileDialogs
from linearlens.gui.documents.preferences import Preferences, home_folder
from linearlens.gui.session.session import Session
from linearlens.gui.widgets.controls import Dropdown
from linearlens.gui.widgets.dialogs import ask_numbers

if TYPE_CHECKING:
    from linearlens.gui.coursework.own_runs import OwnRuns


class Coursework:
    def __init__(
        self, session: Session, files: FileDialogs, preferences: Preferences, remembers: bool
    ) -> None:
        self._session = session
        self._files = files
        self._preferences = preferences
        self._check_runner = session.runner()
        self._window = files.parent
        self.progress = PracticeRecord(home_folder() / "practice.json" if remembers else None)
        session.findings_asked.connect(lambda number: self.own_runs.show_findings(number))

    @cached_property
    def own_runs(self) -> "OwnRuns":
        from linearlens.gui.coursework.own_runs import OwnRuns

        return OwnRuns(self._session, self._files, self._preferences)

    def check_code(self) -> None:
        from linearlens.gui.coursework.check_dialog import CheckDialog

        def check(path: Path) -> None:
            dialog = CheckDialog(self._window, path, self._check_runner, self._preferences)
            open_large(dialog, "Check my code")

        self._files.ask_to_open("Run and check a Python file", "Python (*.py)", check)

    def practise(self, topics: Sequence[str] = ()) -> None:
        from linearlens.gui.coursework.practice_dialog import PracticeDialog

        open_large(PracticeDialog(self._window, self.progress, topics), "Practice")

    def print_sheet(self) -> None:
        from linearlens.engine.coursework.topics import ARITHMETIC, LARGEST_SEED, MOST_PROBLEMS
        from linearlens.gui.coursework.sheet import sheet_pdf
        from linearlens.gui.coursework.topic_list import TopicList

        kinds = {"problems": "The problems", "key": "Their worked key"}
        kind = Dropdown("Print", "The same seed gives the same problems.", kinds)
        topics = TopicList()

        def choose_file(seed: int, count: int) -> None:
            answers = kind.currentIndex()
            chosen = topics.chosen

            def write(path: Path) -> None:
                write_file(path, sheet_pdf(seed, count, bool(answers), chosen))
                self._session.notify(f"Saved {path.name}.")

            name = f"{list(kinds)[answers]}-{seed}"
            self._files.ask_to_save("Print a problem sheet", name, {"pdf": "PDF"}, write)

        fields = {"Seed": (0, 0, LARGEST_SEED), "Problems": (len(ARITHMETIC), 1, MOST_PROBLEMS)}
        more = {"Print": kind, "Topics": topics}
        ask_numbers(self._window, "Print a problem sheet", fields, choose_file, more)
