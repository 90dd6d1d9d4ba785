"""One report on a student's code: its verdict, its advice and its matrices."""

from PySide6.QtWidgets import QFrame

from linearlens.engine.coursework.report import Report
from linearlens.gui.coursework.matrices import Matrices
from linearlens.gui.painting.typeset import BREAK, Piece, Typeset, Words
from linearlens.gui.widgets.layouts import Stretch, vbox


class ReportView(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("kind", "card")
        self.verdict = Typeset(size="large")
        self.advice = Typeset(size="caption")
        self.case = Typeset()
        self.matrices = Matrices()
        self.figures = vbox(Stretch(self.matrices))
        vbox(self.verdict, self.advice, self.case, Stretch(self.figures), on=self, padded=True)

    def show_report(self, report: Report) -> None:
        colour = "good" if report.ok else "bad" if report.supported else "warm"
        self.verdict.show_pieces(
            [Words(f"{report.name}:  "), Words(report.verdict, colour, bold=True)]
        )
        fault: list[Piece] = [Words(str(report.fault), bold=True), BREAK] if report.fault else []
        remarks = "\n".join(f"•  {each}" for each in report.remarks)
        self.advice.show_pieces([*fault, Words(remarks)])
        self.case.show_pieces([Words(report.case, "muted")])
        # The losses share a row, and the matrices have the next.
        losses = [table for table in report.results if len(table.cells) * len(table.cells[0]) == 1]
        matrices = [table for table in report.results if table not in losses]
        self.matrices.show_tables(report.inputs, losses, matrices)
