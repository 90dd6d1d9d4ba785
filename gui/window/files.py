"""Opens what the user chooses, drops or pastes."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication, QImage

from linearlens.engine.common.arrays import Pixels
from linearlens.engine.common.errors import LensError
from linearlens.engine.common.file_kinds import is_run, kind_by_name
from linearlens.engine.data import (
    BUILTINS,
    Dataset,
    WeightsMissing,
    is_available,
    read_picture,
    remember_copy,
)
from linearlens.engine.data.derived import PHOTO_SIDE
from linearlens.engine.data.pictures import PICTURE_SUFFIXES
from linearlens.engine.data.readers.registry import DATA_SUFFIXES
from linearlens.gui.documents.documents import Documents
from linearlens.gui.documents.file_dialogs import (
    LESSONS,
    ONE_AT_A_TIME,
    PLAYABLE,
    RUNS,
    FileDialogs,
    filters,
    paths_in,
)
from linearlens.gui.export.pictures import png_bytes
from linearlens.gui.lessons.player import Player
from linearlens.gui.stage.layout import PICTURE, Layout
from linearlens.gui.stage.stage import Stage
from linearlens.gui.window.pretrained import PretrainedFeatures

if TYPE_CHECKING:
    from linearlens.gui.chooser import DataChooser

# The layout for showing a picture when the run uses a pretrained network's features.
MAPS = Layout(tree=["templates"])


class Files:
    """The commands that open and save files.

    `is_covered` says whether a presentation covers the window, in which case no dialog may open.
    `take_pdf` is called with a PDF that is dropped or pasted.
    """

    def __init__(
        self,
        dialogs: FileDialogs,
        stage: Stage,
        documents: Documents,
        player: Player,
        is_covered: Callable[[], bool],
        take_pdf: Callable[[Path], object],
    ) -> None:
        self._dialogs = dialogs
        self._session = stage.session
        self._stage = stage
        self._documents = documents
        self._player = player
        self._is_covered = is_covered
        self._take_pdf = take_pdf
        self._reading = self._session.runner()
        self._checking = self._session.runner()
        self._importing = self._session.runner()
        self._pretrained = PretrainedFeatures(self._session, documents, dialogs, is_covered)
        self._session.frame.connect(self._end_visit_without_picture)
        self._after_choosing: Callable[[Dataset], object] = self._documents.use_data

    @cached_property
    def chooser(self) -> DataChooser:
        from linearlens.gui.chooser import DataChooser

        chooser = DataChooser(self._session, self._dialogs.parent)
        chooser.chosen.connect(self._use_chosen)
        return chooser

    def open(self) -> None:
        data = " ".join(f"*{suffix}" for suffix in DATA_SUFFIXES)
        patterns = f"Runs and data (*.lens {data});;{filters(RUNS)};;{PLAYABLE}"
        self._dialogs.ask_to_open("Open a run or data", patterns, self.open_path)

    def save(self, ask: bool = False) -> None:
        documents = self._documents
        if documents.current.path and not ask:
            documents.save_in_place(lambda: self.save(ask=True))
        else:
            self._dialogs.ask_to_save("Save the run", self._run_name(), RUNS, documents.save)

    def open_lesson(self) -> None:
        self._dialogs.ask_to_open(
            "Open a lesson", PLAYABLE, lambda path: self._player.open(str(path))
        )

    def choose_data(
        self, source: str | Path | None = None, then: Callable[[Dataset], object] | None = None
    ) -> None:
        self._after_choosing = then or self._documents.use_data
        self.chooser.show_source(source)

    def fetch_for_file(self, name: str, path: Path) -> None:
        text = f"{path.name} was trained on {BUILTINS[name].title}, which is not on this computer."
        self._session.notify(
            text, "Get it", lambda: self._fetch(name, lambda: self._documents.open(path))
        )

    def toggle_larger_data(self) -> None:
        player = self._player
        larger = player.scene and player.scene.larger
        if not larger:
            raise LensError("This scene has no larger dataset.")
        if player.larger or larger.data not in BUILTINS or is_available(larger.data):
            player.use_larger_data(not player.larger)
        else:
            player.changed.emit()
            self._fetch(larger.data, lambda: player.use_larger_data(True))

    def choose_picture(self) -> None:
        self._dialogs.ask_for_picture("Classify a picture", self.classify)

    def classify(self, source: Path | bytes) -> None:
        session = self._session
        inputs = session.moment.inputs
        data = inputs.data
        if not data.is_images:
            raise LensError(f"{data.name} is a table, so its classifier cannot read a picture.")

        def show(picture: Pixels) -> None:
            session.show_picture(picture)
            layout = MAPS if inputs.feature.is_pretrained else PICTURE
            if layout.panels[0] not in self._stage.shown:
                self._stage.visit(layout)

        def read(_: object) -> Pixels:
            whole = bool(data.options.whole_picture)
            picture = read_picture(source, data.shape, data.value_range, whole)
            if data.derived.has_photos:
                shape = PHOTO_SIDE, PHOTO_SIDE, data.shape[2]
                data.derived.add_photo(picture, read_picture(source, shape, None, whole))
            # Compute the features now, in the background, so that no frame waits for the network.
            inputs.transform(picture[None])
            return picture

        def failed(error: Exception) -> None:
            if isinstance(error, WeightsMissing):
                session.weights_asked.emit(error.name, partial(self.classify, source))
            else:
                session.report_error(error)

        self._reading.request(read, show, title="Reading", failed=failed)

    def choose_weights(self) -> None:
        self._dialogs.ask_to_open("Import weights", "NumPy arrays (*.npy *.npz)", self.read_weights)

    def read_weights(self, path: Path) -> None:
        from linearlens.gui.coursework.weights_dialog import import_weights

        import_weights(path, self._session, self._importing, self._dialogs.parent)

    def paste(self) -> None:
        content = QGuiApplication.clipboard().mimeData()
        if content is None or not self.can_take(content):
            raise LensError("There is no picture or file on the clipboard.")
        self.take(content)

    def can_take(self, content: QMimeData) -> bool:
        return content.hasImage() or bool(paths_in(content))

    def take(self, content: QMimeData) -> None:
        """Open what was dropped or pasted: a run, a lesson, a PDF, a picture or a dataset."""
        paths = paths_in(content)
        if not paths:
            self.classify(png_bytes(QImage(content.imageData())))
        elif len(paths) > 1:
            raise LensError(ONE_AT_A_TIME)
        else:
            self.open_path(paths[0])

    def open_path(self, path: Path) -> None:
        """Open a file or a folder in the way that suits its kind."""
        kind = kind_by_name(path)
        if is_run(path):
            self._documents.open(path)
        elif kind == "pdf":
            self._take_pdf(path)
        elif kind in LESSONS:
            self._player.open(str(path))
        elif f".{kind}" in PICTURE_SUFFIXES:
            self.classify(path)
        else:
            self._choose_if_uncovered(path)

    def _choose_if_uncovered(self, path: Path) -> None:
        if self._is_covered():
            raise LensError("End the presentation to choose other data.")
        self.choose_data(path)

    def _use_chosen(self, data: Dataset) -> None:
        self._after_choosing(data)

    def _fetch(self, name: str, then: Callable[[], object]) -> None:
        """Open the chooser for a missing built-in dataset, and call `then` once it is there.

        The user may download it, or choose a copy that they already have.
        """

        def chosen(data: Dataset) -> None:
            if data.copy_of and data.copy_of.builtin == name:
                check = partial(remember_copy, name, data.copy_of.path)
                self._checking.request(check, lambda _: then(), title="Checking your copy")
            else:
                then()

        self.choose_data(name, chosen)

    def _end_visit_without_picture(self) -> None:
        """Leave the temporary layout for the user's picture, once that picture is gone."""
        if self._session.picture is None and any(map(self._stage.is_visiting, (PICTURE, MAPS))):
            self._stage.go_back()

    def _run_name(self) -> str:
        path = self._documents.current.path
        return str(path.absolute()) if path else "run"
