"""Shows the check of a student's file, and repeats it whenever the file is saved."""

from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QDialog, QListWidget, QWidget

from linearlens.engine.common.atomic import stamp_of
from linearlens.engine.common.errors import USER_ERRORS, describe
from linearlens.engine.coursework.report import Report
from linearlens.gui.coursework.child import Child
from linearlens.gui.coursework.matrices import Matrices, card
from linearlens.gui.painting.typeset import BREAK, Piece, Typeset, Words
from linearlens.gui.theme.look import GAP, look_of
from linearlens.gui.widgets.controls import button, label
from linearlens.gui.widgets.layouts import Stretch, hbox, vbox

# The file is polled, as many editors save by replacing it, which ends a watch.
POLL_MILLISECONDS = 150
LIST_WIDTH = 220


class CheckDialog(QDialog):
    def __init__(self, parent: QWidget, path: Path) -> None:
        super().__init__(parent)
        self._path = path
        self._stamp = stamp_of(path)
        self._child: Child | None = Child(path)
        self.reports: list[Report] = []
        self.functions = QListWidget()
        self.functions.setAccessibleName("Functions")
        self.functions.currentRowChanged.connect(self._show_report)
        self.verdict = Typeset(size="large")
        self.advice = Typeset(size="caption")
        self.case = Typeset()
        self.matrices = Matrices()
        self.status = label(f"Checking {path.name}…", "muted")
        self._lay_out()
        self._timer = QTimer(self, interval=POLL_MILLISECONDS)
        self._timer.timeout.connect(self._poll)
        self._timer.start()

    def done(self, result: int) -> None:
        self._timer.stop()
        self._stop()
        super().done(result)

    def _lay_out(self) -> None:
        px = look_of(self).px
        page = card(self.verdict, self.advice, self.case, figure=self.matrices)
        self.functions.setFixedWidth(px(LIST_WIDTH))
        self.functions.setSpacing(px(3))
        self.functions.hide()
        again = button("Check again", "Run the file once more.", self._start)
        close = button("Close", "Stop checking this file.", self.reject)
        top, bottom = hbox(self.functions, Stretch(page)), hbox(Stretch(self.status), again, close)
        vbox(Stretch(top), bottom, on=self, padded=True).setSpacing(px(GAP))

    def _poll(self) -> None:
        if stamp_of(self._path) not in (self._stamp, None):
            self._start()
        elif self._child and self._child.is_done:
            child = self._child
            self._child = None
            try:
                self._show(child.reports())
            except USER_ERRORS as error:
                self._refuse(error)

    def _start(self) -> None:
        self._stop()
        self._stamp = stamp_of(self._path)
        self.status.setText(f"Checking {self._path.name}…")
        try:
            self._child = Child(self._path)
        except USER_ERRORS as error:
            self._refuse(error)

    def _stop(self) -> None:
        if self._child:
            self._child.stop()
        self._child = None

    def _refuse(self, error: Exception) -> None:
        self._show([Report(self._path.name, False, "It cannot be checked.", [describe(error)])])

    def _show(self, reports: list[Report]) -> None:
        """The first function that is wrong, unless the one on show is."""
        shown = self.reports[self.functions.currentRow()].name if self.reports else ""
        row = min(range(len(reports)), key=lambda i: (reports[i].ok, reports[i].name != shown))
        self.functions.clear()
        self.reports = reports
        self.functions.addItems([f"{'✓' if each.ok else '✗'}  {each.name}" for each in reports])
        self.functions.setVisible(len(reports) > 1)
        self.functions.setCurrentRow(row)
        self.status.setText(f"Save {self._path.name}, and it is checked again.")

    def _show_report(self, row: int) -> None:
        if row < 0:
            return
        report = self.reports[row]
        verdict = Words(report.verdict, "good" if report.ok else "bad", bold=True)
        self.verdict.show_pieces([Words(f"{report.name}:  "), verdict])
        pieces: list[Piece] = [Words(str(report.fault), bold=True), BREAK] if report.fault else []
        self.advice.show_pieces(
            [*pieces, Words("\n".join(f"•  {each}" for each in report.remarks))]
        )
        self.case.show_pieces([Words(report.case, "muted")])
        self.matrices.show_tables(report.inputs, report.results[:2], report.results[2:])
