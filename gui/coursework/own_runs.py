"""A student's own runs in the window: training with their code, and watching their own loop."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QDialog, QSpinBox

from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress
from linearlens.engine.coursework.loop_diagnosis import recording_of
from linearlens.engine.coursework.process import StudentFile
from linearlens.engine.coursework.report import Report
from linearlens.engine.coursework.student_file import losses_in, train_from_file
from linearlens.engine.coursework.student_training import USUAL_STEPS, Training
from linearlens.engine.coursework.training_report import report_on
from linearlens.engine.data.dataset import Dataset
from linearlens.engine.model.inputs import Inputs
from linearlens.engine.run import Run
from linearlens.engine.student_runs import add_training
from linearlens.engine.training.recording import LONGEST_GAP, MOST_SNAPSHOTS, Recording, WrongStep
from linearlens.engine.weights import Interpretation
from linearlens.engine.weights.snapshots import Snapshots
from linearlens.gui.coursework.file_watch import FileWatch
from linearlens.gui.coursework.recording_dialog import RecordingDialog
from linearlens.gui.coursework.sizing import open_large
from linearlens.gui.coursework.weights_dialog import InterpretationsDialog
from linearlens.gui.documents.file_dialogs import FileDialogs
from linearlens.gui.documents.preferences import Preferences
from linearlens.gui.session.session import Session
from linearlens.gui.theme.look import look_of
from linearlens.gui.widgets.controls import Dropdown
from linearlens.gui.widgets.dialogs import ask_numbers, open_dialog

# The size of the dialog for a report that is only words.
SMALL_SIZE = 760, 330


class Job(NamedTuple):
    """A student's function to train with, and the data that was open when they chose it."""

    path: Path
    function: str
    steps: int
    data: Dataset


class OwnRuns(QObject):
    def __init__(self, session: Session, files: FileDialogs, preferences: Preferences) -> None:
        super().__init__(files.parent)
        self._session = session
        self._files = files
        self._window = files.parent
        self._preferences = preferences
        self._runner = session.runner()
        self._job: Job | None = None
        self._watch: FileWatch | None = None
        self._dialog: QDialog | None = None

    def choose_code(self) -> None:
        self._files.ask_to_open("Train with a Python file", "Python (*.py)", self.offer_functions)

    def offer_functions(self, path: Path) -> None:
        python = self._preferences.student_python or None

        def read(progress: Progress) -> list[str]:
            with StudentFile(path, python, progress=progress) as file:
                return [each.name for each in losses_in(file, None, None)]

        def offer(names: list[str]) -> None:
            choice = Dropdown("Function", "The loss to train with.", {name: name for name in names})
            # The vectorized version, which is quicker, usually comes last.
            choice.setCurrentIndex(len(names) - 1)
            ask_numbers(
                self._window,
                "Train with my code",
                {"Steps": (USUAL_STEPS, 1, MOST_SNAPSHOTS - 1)},
                lambda steps: self.train(path, names[choice.currentIndex()], steps),
                {"Function": choice},
            )

        self._runner.request(read, offer, title=f"Reading {path.name}")

    def train(self, path: Path, function: str, steps: int) -> None:
        """Train now, and again whenever the file is saved while the same data is open."""
        self.stop_watching()
        self._job = Job(path, function, steps, self._session.moment.data)
        self._watch = FileWatch(path, self)
        self._watch.saved.connect(self._train_again)
        self._train_again()

    def stop_watching(self) -> None:
        if self._watch:
            self._watch.stop()
            self._watch.deleteLater()
        self._watch = None
        self._job = None

    def choose_snapshots(self) -> None:
        self._files.ask_to_open(
            "Watch my own loop", "Snapshots (*.npy *.npz)", self.offer_interpretations
        )

    def offer_interpretations(self, path: Path) -> None:
        inputs = self._session.moment.inputs

        def offer(snapshots: Snapshots) -> None:
            every = QSpinBox(minimum=1, maximum=LONGEST_GAP)
            every.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
            dialog = InterpretationsDialog(
                self._window,
                snapshots.interpretations,
                inputs,
                lambda choice: self._record(snapshots, choice, every.value(), path.stem),
                {"Steps between snapshots": every},
            )
            open_dialog(dialog, f"Watch the {len(snapshots.arrays):,} snapshots in {path.name}")

        self._runner.request(partial(Snapshots, path, inputs), offer, title="Reading the snapshots")

    def show_findings(self, number: int | None = None) -> None:
        """Show the report on a recorded branch, and go to its first wrong step.

        With no `number`, use the current branch if it is recorded, or else the newest that is.
        """
        moment = self._session.moment
        branches = (moment.branch, *reversed(moment.branches))
        branch = next((b for b in branches if b.recording and number in (None, b.number)), None)
        if branch is None or branch.recording is None:
            raise LensError("No run is your own yet. Use Train with my code or Watch my own loop.")
        findings = branch.recording.findings
        if findings.wrong_step:
            self._session.switch(branch.number, findings.wrong_step.step - 1)
        report = report_on(branch.name or f"run {branch.number}", findings)
        self._show(report, findings.wrong_step, moment.inputs_of(branch.path[0]))

    def _train_again(self) -> None:
        job = self._job
        moment = self._session.moment
        if job is None or moment.data is not job.data:
            self.stop_watching()
            return
        python = self._preferences.student_python or None

        def work(progress: Progress) -> Training | Report:
            # Each wait for the child process reports a fraction of 0, which must not reset the bar.
            done = 0.0

            def advance(fraction: float) -> None:
                nonlocal done
                done = max(done, fraction)
                progress(done)

            with StudentFile(job.path, python, progress=advance) as file:
                (function,) = losses_in(file, job.function, None)
                return train_from_file(file, function, None, moment, job.steps, advance)

        self._runner.request(work, self._add_training, title=f"Training with {job.function}")

    def _add_training(self, training: Training | Report) -> None:
        if isinstance(training, Report):
            self._show(training, None, self._session.moment.inputs)
            return

        def add(run: Run, progress: Progress) -> None:
            add_training(run, training, progress)
            self._announce_soon(run)

        self._session.pause_and_do(add, "Training the reference")

    def _record(self, snapshots: Snapshots, choice: Interpretation, every: int, name: str) -> None:
        def add_later(recording: Recording) -> None:
            def add(run: Run, progress: Progress) -> None:
                if run.preprocessing is not snapshots.inputs:
                    raise LensError("The data or its features have changed. Open the file again.")
                run.add_recorded(recording, name, progress=progress)
                self._announce_soon(run)

            self._session.pause_and_do(add, "Adding the snapshots")

        work = partial(recording_of, snapshots, choice, every)
        self._runner.request(work, add_later, title="Reading the snapshots")

    def _announce_soon(self, run: Run) -> None:
        """Have the window announce a recorded branch that the worker's thread has just added."""
        branch = run.history.branch.view()
        assert branch.recording is not None
        findings = branch.recording.findings
        show = partial(self._session.attempt, partial(self.show_findings, branch.number))

        def announce() -> None:
            self._session.notify(f"{branch.name}: {findings.verdict}", "Details", show)
            # A report that is open is out of date now.
            if self._dialog and findings.ok:
                self._dialog.reject()
            elif self._dialog:
                show()

        self._session.post(lambda: self._session.when_caught_up(announce))

    def _show(self, report: Report, wrong_step: WrongStep | None, inputs: Inputs) -> None:
        if self._dialog:
            self._dialog.reject()
        watched = self._job.path.name if self._job else None
        dialog = RecordingDialog(
            self._window, report, wrong_step, inputs, watched, self.stop_watching
        )
        dialog.finished.connect(self._forget_dialog)
        self._dialog = dialog
        if report.results:
            open_large(dialog, "My run")
        else:
            dialog.resize(*map(look_of(self._window).px, SMALL_SIZE))
            open_dialog(dialog, "My run")

    def _forget_dialog(self) -> None:
        self._dialog = None
