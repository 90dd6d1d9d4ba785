"""The window's export commands: each asks where, and then writes in the background."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QProgressDialog, QWidget

from linearlens.engine.common.atomic import write_file
from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Cancelled, Progress
from linearlens.engine.data import corrections_csv
from linearlens.engine.run import Run
from linearlens.engine.storage import Snapshot
from linearlens.engine.storage.exports import curve_csv, weights_npz, write_script
from linearlens.engine.storage.sweep_table import sweep_csv
from linearlens.engine.storage.table import table_csv
from linearlens.engine.timeline.moment import Moment
from linearlens.gui.documents.file_dialogs import FileDialogs
from linearlens.gui.export.animation import MOST_FRAMES, USUAL_FRAMES, film, frame_steps, gif_bytes
from linearlens.gui.export.figures import LARGEST_SIDE, USUAL_SIZE, as_figure
from linearlens.gui.export.pictures import KINDS, image_of, kind_of, picture_bytes, png_bytes
from linearlens.gui.panels.scores.panel import ScoresPanel
from linearlens.gui.stage.stage import Stage
from linearlens.gui.widgets.dialogs import ask_numbers

CSV = {"csv": "CSV table"}
TABLES = CSV | {"md": "Markdown table", "tex": "LaTeX table"}
# Pictures have twice the screen's pixels, so that they stay sharp on a slide.
PIXEL_RATIO = 2.0


class Exports:
    """A method for each export. Their `panel` is a panel's ID, or None for the whole window.

    `whole_view` dismisses any notice, and returns the widget to export as the whole window.
    """

    def __init__(
        self, dialogs: FileDialogs, stage: Stage, whole_view: Callable[[], QWidget]
    ) -> None:
        self._window = dialogs.parent
        self._ask = dialogs.ask_to_save
        self._session = stage.session
        self._stage = stage
        self._whole_view = whole_view
        self._runners = [self._session.runner()]
        self._figure_size = USUAL_SIZE

    def picture(self, panel: str | None) -> None:
        def write(path: Path) -> None:
            self._write_picture(path, self._widget_to_export(panel))

        self._ask("Export a picture", panel or "linear-lens", KINDS, write)

    def figure(self, panel: str) -> None:
        def write(size: QSize, path: Path) -> None:
            self._widget_to_export(panel)
            with as_figure(self._stage.panel(panel), size):
                # Look the widget up again, as a scene that was loading may have removed the panel.
                self._write_picture(path, self._widget_to_export(panel))
            self._stage.restyle()
            self._figure_size = size

        def ask_where(width: int, height: int) -> None:
            self._ask("Export a figure", panel, KINDS, partial(write, QSize(width, height)))

        least = self._stage.panel(panel).minimumSizeHint()
        last = self._figure_size
        fields = {
            "Width, at 96 pixels an inch": (last.width(), least.width(), LARGEST_SIDE),
            "Height": (last.height(), least.height(), LARGEST_SIDE),
        }
        ask_numbers(self._window, "Export a figure", fields, ask_where)

    def copy(self, panel: str | None) -> None:
        QGuiApplication.clipboard().setImage(image_of(self._widget_to_export(panel), PIXEL_RATIO))
        self._session.notify("The picture is on the clipboard.")

    def animation(self, panel: str | None) -> None:
        length = self._session.moment.length
        if not length:
            raise LensError("There is nothing to animate yet. Train for a few steps first.")

        def ask_where(first: int, last: int, count: int) -> None:
            steps = frame_steps(min(first, last), max(first, last), count)
            self._ask(
                "Export an animation",
                panel or "linear-lens",
                {"gif": "GIF animation"},
                lambda path: self._film(path, panel, steps),
            )

        fields = {
            "From step": (0, 0, length),
            "To step": (length, 0, length),
            "Frames": (USUAL_FRAMES, 2, MOST_FRAMES),
        }
        ask_numbers(self._window, "Export an animation", fields, ask_where)

    def deck(self, stem: str, make: Callable[[Progress], bytes]) -> None:
        def write(path: Path) -> None:
            self._session.pause()
            with suppress(Cancelled), self._progress_dialog("Drawing the pages…") as progress:
                progress(0)
                content = make(progress)
                self._write(path, lambda progress: content)

        self._ask("Export a deck", stem, {"pdf": "PDF deck"}, write)

    def table(self) -> None:
        def write(path: Path) -> None:
            panel = self._stage.panel("scores")
            kind = kind_of(path, TABLES)
            assert isinstance(panel, ScoresPanel)
            # Without the byte-order mark, Excel misreads accents.
            content = panel.table_text(kind).encode("utf-8-sig" if kind == "csv" else "utf-8")
            self._write(path, lambda progress: content)

        self._ask("Export the score table", "scores", TABLES, write)

    def curve(self) -> None:
        def write(path: Path) -> None:
            def act(run: Run, progress: Progress) -> None:
                run.measure_curves(progress)
                moment = run.moment()
                traces = run.history.traces()
                self._session.post(
                    lambda: self._write(path, lambda p: curve_csv(moment, traces, p))
                )

            self._session.do(act, "Evaluating the loss curve")

        self._ask("Export the curve", "curve", CSV, write)

    def examples(self) -> None:
        data = self._session.moment.data
        if data.is_images:
            raise LensError("Only a table or a drawing can be exported as CSV.")
        self._export("data", CSV, lambda _, progress: table_csv(data, progress))

    def weights(self) -> None:
        self._export("weights", {"npz": "NumPy arrays"}, lambda moment, _: weights_npz(moment))

    def corrections(self) -> None:
        if not self._session.moment.data.corrections:
            raise LensError("Nothing is relabelled or excluded yet. Right-click an image to do so.")
        self._export("corrections", CSV, lambda moment, _: corrections_csv(moment.data))

    def sweep(self) -> None:
        panel = self._stage.panel("sweep") if "sweep" in self._stage.shown else None
        sweep = getattr(panel, "sweep", None)
        if sweep is None or sweep.sample:
            raise LensError("There is no sweep on show. Make one in the Validation sweep panel.")
        self._export("sweep", CSV, lambda *_: sweep_csv(sweep))

    def script(self) -> None:
        def write(path: Path) -> None:
            def start(taken: tuple[Moment, Snapshot]) -> None:
                self._in_background(path, partial(write_script, path, *taken))

            self._session.ask(lambda run: (run.moment(), run.snapshot()), start)

        self._ask("Export a script", "repeat_run", {"py": "Python script"}, write)

    def _export(
        self, name: str, kinds: dict[str, str], content: Callable[[Moment, Progress], bytes]
    ) -> None:
        def write(path: Path) -> None:
            self._write(path, partial(content, self._session.moment))

        self._ask(f"Export the {name}", name, kinds, write)

    def _widget_to_export(self, panel: str | None) -> QWidget:
        if panel and panel not in self._stage.shown:
            raise LensError("That panel is no longer on show.")
        whole = self._whole_view()
        return self._stage.panel(panel) if panel else whole

    def _write_picture(self, path: Path, widget: QWidget) -> None:
        if (kind := kind_of(path, KINDS)) == "png":
            image = image_of(widget, PIXEL_RATIO)
            self._write(path, lambda progress: png_bytes(image))
        else:
            content = picture_bytes(widget, kind)
            self._write(path, lambda progress: content)

    def _film(self, path: Path, panel: str | None, steps: list[int]) -> None:
        with suppress(Cancelled), self._progress_dialog("Drawing the frames…") as progress:
            # Let any pending change of data finish first, as it may remove the panel.
            self._session.pause()
            self._session.settle(timeout=None)
            progress(0)
            frames = film(self._session, self._widget_to_export(panel), steps, progress)
            self._write(path, lambda progress: gif_bytes(frames, progress))

    @contextmanager
    def _progress_dialog(self, text: str) -> Iterator[Progress]:
        """Show a progress dialog with Cancel, for drawing that must run on the window's thread."""
        dialog = QProgressDialog(text, "Cancel", 0, 100, self._window)
        dialog.setWindowModality(Qt.WindowModality.WindowModal)
        dialog.setMinimumDuration(0)

        def progress(fraction: float) -> None:
            dialog.setValue(int(fraction * 100))
            if dialog.wasCanceled() or not self._window.isVisible():
                raise Cancelled

        try:
            yield progress
        finally:
            dialog.reset()
            dialog.deleteLater()

    def _write(self, path: Path, content: Callable[[Progress], bytes]) -> None:
        def work(progress: Progress) -> None:
            made = content(progress)
            # The last chance to cancel, before an old file is replaced.
            progress(1.0)
            write_file(path, made)

        self._in_background(path, work)

    def _in_background(self, path: Path, work: Callable[[Progress], Path | None]) -> None:
        """Run an export on a background thread.

        `work` returns the path of a second file that the export needs beside it, or None.
        """

        def done(beside: Path | None) -> None:
            needs = f" It reads {beside.name}, so keep the two together." if beside else ""
            self._session.notify(f"Exported {path.name}.{needs}")

        # A new request cancels a runner's previous one, so each export needs an idle runner.
        if all(runner.busy for runner in self._runners):
            self._runners.append(self._session.runner())
        runner = next(runner for runner in self._runners if not runner.busy)
        runner.request(work, done, title="Exporting")
