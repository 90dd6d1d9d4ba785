"""Shows the check of a student's file, and repeats it whenever the file is saved."""

from pathlib import Path

from PySide6.QtWidgets import QDialog, QFileDialog, QListWidget, QWidget

from linearlens.engine.common.errors import describe
from linearlens.engine.common.progress import Progress
from linearlens.engine.coursework.process import StudentFile
from linearlens.engine.coursework.report import Report
from linearlens.engine.coursework.student_file import check_file
from linearlens.gui.coursework.file_watch import FileWatch
from linearlens.gui.coursework.report_view import ReportView
from linearlens.gui.documents.file_dialogs import show_file_dialog
from linearlens.gui.documents.preferences import Preferences
from linearlens.gui.session.tasks import TaskRunner
from linearlens.gui.theme.look import GAP, look_of
from linearlens.gui.widgets.controls import button, label
from linearlens.gui.widgets.layouts import Stretch, hbox, vbox

LEAST_LIST_WIDTH = 220


class CheckDialog(QDialog):
    def __init__(
        self, parent: QWidget, path: Path, runner: TaskRunner, preferences: Preferences
    ) -> None:
        super().__init__(parent)
        self._path = path
        self._runner = runner
        self._preferences = preferences
        self.reports: list[Report] = []
        self.functions = QListWidget()
        self.functions.setAccessibleName("Functions")
        self.functions.currentRowChanged.connect(self._show_row)
        self.view = ReportView()
        self.status = label("", "muted")
        self.python_button = button(
            "Python…", "Run the file with your own Python, for PyTorch.", self._ask_for_python
        )
        self.own_python_button = button(
            "Use the app’s Python", "It has NumPy, but no PyTorch.", lambda: self._use_python("")
        )
        self._lay_out()
        self._watch = FileWatch(path, self)
        self._watch.saved.connect(self._check)
        self._check()

    def done(self, result: int) -> None:
        self._watch.stop()
        self._runner.cancel()
        super().done(result)

    def _lay_out(self) -> None:
        px = look_of(self).px
        self.functions.setSpacing(px(3))
        self.functions.hide()
        again = button("Check again", "Run the file once more.", self._check)
        close = button("Close", "Stop checking this file.", self.reject)
        top = hbox(self.functions, Stretch(self.view))
        bottom = hbox(
            Stretch(self.status), self.own_python_button, self.python_button, again, close
        )
        vbox(Stretch(top), bottom, on=self, padded=True).setSpacing(px(GAP))

    def _check(self) -> None:
        path = self._path
        python = self._preferences.student_python or None

        def check(progress: Progress) -> list[Report]:
            with StudentFile(path, python, progress=progress) as file:
                return list(check_file(file, None, None))

        self.status.setText(f"Checking {path.name}…")
        self.own_python_button.setVisible(python is not None)
        self._runner.request(check, self._show, failed=self._show_error)

    def _ask_for_python(self) -> None:
        dialog = QFileDialog(self, "Choose the Python program that has your packages")
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
        # A virtual environment's Python is a symlink, whose target would not find the packages.
        dialog.setOption(QFileDialog.Option.DontResolveSymlinks)
        show_file_dialog(dialog, lambda path: self._use_python(str(path)))

    def _use_python(self, python: str) -> None:
        self._preferences.student_python = python
        self._check()

    def _show_error(self, error: Exception) -> None:
        verdict = "It cannot be checked."
        self._show([Report(self._path.name, False, verdict, [describe(error)], supported=False)])

    def _show(self, reports: list[Report]) -> None:
        """List the reports and select the first wrong function, or the current one if it fails."""
        shown = self.reports[self.functions.currentRow()].name if self.reports else ""
        first = min(reports, key=lambda each: (each.ok, not each.supported, each.name != shown))
        self.functions.clear()
        self.reports = reports
        self.functions.addItems([f"{each.mark}  {each.name}" for each in reports])
        px = look_of(self).px
        width = self.functions.sizeHintForColumn(0) + 2 * px(GAP)
        self.functions.setFixedWidth(min(max(width, px(LEAST_LIST_WIDTH)), self.width() // 3))
        self.functions.setVisible(len(reports) > 1)
        self.functions.setCurrentRow(reports.index(first))
        self.status.setText(f"Save {self._path.name}, and it is checked again.")

    def _show_row(self, row: int) -> None:
        if row >= 0:
            self.view.show_report(self.reports[row])
