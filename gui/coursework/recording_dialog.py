"""Reports on a student's training: its first wrong step, or a diagnosis of their own loop."""

from collections.abc import Callable

from PySide6.QtWidgets import QDialog, QWidget

from linearlens.engine.coursework.report import Report
from linearlens.engine.model.inputs import Inputs
from linearlens.engine.training.recording import WrongStep
from linearlens.gui.coursework.gradient_pictures import GradientPictures
from linearlens.gui.coursework.report_view import ReportView
from linearlens.gui.theme.look import GAP, look_of
from linearlens.gui.widgets.controls import button, label
from linearlens.gui.widgets.layouts import Stretch, extend, hbox, vbox


class RecordingDialog(QDialog):
    """The dialog that reports on a student's training.

    `watched` is the name of a file that is rerun whenever it is saved, until `stop_watching`.
    """

    def __init__(
        self,
        parent: QWidget,
        report: Report,
        wrong_step: WrongStep | None,
        inputs: Inputs,
        watched: str | None,
        stop_watching: Callable[[], object],
    ) -> None:
        super().__init__(parent)
        self.view = ReportView()
        self.view.show_report(report)
        self.pictures: GradientPictures | None = None
        if wrong_step and wrong_step.gradients is not None and inputs.are_pixels:
            self.pictures = GradientPictures(wrong_step.gradients, inputs)
            extend(self.view.figures, Stretch(self.pictures))
        self.status = label(f"Save {watched}, and it trains again." if watched else "", "muted")
        self.stop_button = button(
            "Stop watching", "Saving the file will not run it.", stop_watching
        )
        self.stop_button.clicked.connect(self.stop_button.hide)
        self.stop_button.clicked.connect(self.status.clear)
        close = button("Close", "Go back to the panels.", self.reject)
        bottom = hbox(Stretch(self.status), self.stop_button, close)
        vbox(Stretch(self.view), bottom, on=self, padded=True).setSpacing(look_of(self).px(GAP))
        self.stop_button.setVisible(watched is not None)
        close.setFocus()
