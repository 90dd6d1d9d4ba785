"""The chooser itself: which source is on show, and the slow work that it needs."""

import re
import weakref
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSize, QTimer, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QDialog, QWidget

from linearlens.engine import data as engine
from linearlens.engine.common.errors import USER_ERRORS, describe
from linearlens.engine.data import BUILTINS, Dataset, LoadOptions
from linearlens.engine.data.listing import listing
from linearlens.engine.data.options import Role
from linearlens.engine.data.previewer import Preview, Previewer
from linearlens.engine.data.source import SourceChoices
from linearlens.gui.chooser.covers import keep_cover, make_covers
from linearlens.gui.chooser.details import Details
from linearlens.gui.chooser.footer import Footer, ask_for_path
from linearlens.gui.chooser.gallery import DatasetGallery, download_size
from linearlens.gui.chooser.options import OUTDATES, with_option, with_role
from linearlens.gui.chooser.status import CHOOSE, COPY
from linearlens.gui.documents.file_dialogs import ONE_AT_A_TIME, paths_in
from linearlens.gui.session.session import Session
from linearlens.gui.theme.look import GAP, look_of
from linearlens.gui.theme.style import restyle_all
from linearlens.gui.widgets.dialogs import show_modal
from linearlens.gui.widgets.layouts import Stretch, hbox, vbox

TICK_MS = 80
USUAL_SIZE = (1060, 800)
LEAST_SIZE = (950, 610)
# The screen space to leave for the window's frame and title bar.
FRAME = QSize(16, 48)
MOST_CANDIDATES_NAMED = 5


class DataChooser(QDialog):
    """The dialog for choosing data, which is made once and reused.

    `chosen` gives the Dataset when the user presses Use.

    Arrows move among the tiles, Space ticks a class or changes a column's role, Enter uses or
    downloads, and Escape closes.
    """

    chosen = Signal(object)

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Choose data")
        self.setAcceptDrops(True)
        self.gallery = DatasetGallery()
        self.details = Details()
        self.footer = Footer(self)
        self.use = self.footer.use
        self._column = vbox(
            Stretch(hbox(self.gallery, Stretch(self.details))), self.footer, on=self
        )
        self._column.setSizeConstraint(self._column.SizeConstraint.SetNoConstraint)

        self._session = session
        self._loading = session.runner()
        self._covering = session.runner()
        # Each download has its own runner, so that it continues while the user looks at other data.
        self._fetching = {n: session.runner() for n, entry in BUILTINS.items() if entry.remotes}
        self._failures: dict[str, Exception] = {}
        self._previewer: Previewer | None = None
        self._options = LoadOptions()
        # The newest preview. It matches the controls only while Use is enabled.
        self._shown: Dataset | None = None
        # The path and the choices of each dataset that was chosen from a file or folder.
        self._origins = weakref.WeakKeyDictionary[Dataset, tuple[Path, SourceChoices]]()
        self._ticker = QTimer(self, interval=TICK_MS)
        self._ticker.timeout.connect(self._show_progress)
        self.footer.opened.connect(self.show_source)
        buttons = self.details.status.buttons
        buttons["Download"].clicked.connect(self._download)
        buttons["Try again"].clicked.connect(self._retry)
        buttons["Cancel"].clicked.connect(self._cancel)
        buttons[CHOOSE].clicked.connect(self._choose_file)
        buttons[COPY].clicked.connect(
            lambda: ask_for_path(self, "Open a copy: its archive, or one of its files", self._copy)
        )
        self.gallery.picked.connect(self._pick)
        self.details.options.changed.connect(self._change)
        self.details.text_options.changed.connect(self._change)
        self.details.roles.chosen.connect(self._change_role)
        self.details.preview.classes.itemChanged.connect(self._keep_ticked)

    def path_of(self, data: Dataset) -> Path | None:
        """The file or folder that chosen data was read from."""
        return self._origins[data][0] if data in self._origins else None

    def show_source(self, source: str | Path | None = None) -> None:
        """Opens on a built-in name or a path, or with None on the data in use."""
        if source is None:
            self._show_current()
        else:
            self._show(Previewer(source if source in BUILTINS else Path(source)))
        if not self.isVisible():
            if self.gallery.tiles["fashion"].cover is None:
                self._covering.request(make_covers, self.gallery.show_covers)
            restyle_all(self)
            space = self.screen().availableSize() - FRAME
            px = look_of(self).px
            self.setMinimumSize(QSize(*map(px, LEAST_SIZE)).boundedTo(space))
            self.resize(QSize(*map(px, USUAL_SIZE)).boundedTo(space))
            show_modal(self)
        # The keyboard focus moves from Cancel to Use once the data has been read.
        (self.gallery.entry if self._builtin else self.details.status.buttons["Cancel"]).setFocus()

    def done(self, result: int) -> None:
        data = self._shown if result and self.use.isEnabled() else None
        if data and self._previewer and isinstance(self._previewer.source, Path):
            self._origins[data] = self._previewer.source, self._previewer.choices
        for runner in (self._loading, self._covering, *self._fetching.values()):
            runner.cancel()
        self._previewer = self._shown = None
        self.use.setEnabled(False)
        self._failures.clear()
        self.details.clear()
        super().done(result)
        if data:
            self.chosen.emit(data)

    def restyle(self) -> None:
        margin = look_of(self).px(GAP + 4)
        self._column.setContentsMargins(margin, margin, margin, margin)
        self._column.setSpacing(look_of(self).px(GAP))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if paths_in(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if len(paths := paths_in(event.mimeData())) == 1:
            self.show_source(paths[0])
        else:
            self.details.say(ONE_AT_A_TIME, *self.details.status.offered, is_problem=True)

    @property
    def _builtin(self) -> str:
        """The name of the built-in set on show, or else nothing."""
        return (
            self._previewer.source
            if self._previewer and isinstance(self._previewer.source, str)
            else ""
        )

    def _show_current(self) -> None:
        data = self._session.moment.data
        path = self.path_of(data) or (data.copy_of and data.copy_of.path)
        if source := data.builtin or (path if path and path.exists() else None):
            previewer = Previewer(source, data)
            if data in self._origins:
                previewer.choices = self._origins[data][1]
            self._show(previewer, data.options)
        else:
            self._show(Previewer(replace(data, copy_of=None)))

    def _pick(self, name: str) -> None:
        if name == self._builtin:
            self.gallery.show_choice(name)
        else:
            self._show(Previewer(name))

    def _show(self, previewer: Previewer, options: LoadOptions | None = None) -> None:
        self._previewer = previewer
        self._options = options or LoadOptions()
        self._shown = None
        self.gallery.show_choice(self._builtin)
        self.details.introduce(previewer.source)
        self._load()

    def _change(self, option: str, value: Any) -> None:
        self._options = with_option(self._options, option, value)
        if option in OUTDATES:
            self.details.clear()
        self._load()

    def _change_role(self, column: str, role: Role, was: Role) -> None:
        self._options = with_role(self._options, column, role, was)
        if "label" in (role, was):
            self.details.clear()
        self._load()

    def _keep_ticked(self) -> None:
        classes = self.details.preview.classes
        self._change("classes", None if len(classes.ticked) == classes.count() else classes.ticked)

    def _load(self) -> None:
        previewer = self._previewer
        options = self._options
        name = self._builtin
        assert previewer is not None
        self._loading.cancel()
        self.use.setEnabled(False)
        if name and self._fetched(name) is not None:
            self._wait(f"Downloading {download_size(name)}…")
        elif name and (name in self._failures or not engine.is_available(name)):
            self._offer(self._failures.get(name))
        elif self.details.options.problem:
            self.details.say(self.details.options.problem, is_problem=True)
        elif options.classes is not None and len(options.classes) < 2:
            self.details.say("Tick at least two classes.", is_problem=True)
        else:
            work = partial(previewer.preview, options)
            self._loading.request(work, self._loaded, failed=self._failed)
            # Most changes finish at once, so "Reading…" waits for the timer, to avoid a flicker.
            self._ticker.start() if self.details.facts.isVisible() else self._wait("Reading…")

    def _loaded(self, preview: Preview) -> None:
        assert self._previewer is not None
        self._shown = preview.data
        name = self._builtin
        self._show_options(preview.data)
        self.use.setEnabled(True)
        self.use.setDefault(True)
        if self.details.status.has_focus:
            self.use.setFocus()
        self.details.show_preview(preview, self._previewer.choices.columns)
        if name in self._fetching and self.gallery.tiles[name].cover is None:
            self.gallery.show_covers({name: keep_cover(name, preview.data)})

    def _failed(self, error: Exception) -> None:
        assert self._previewer is not None
        if isinstance(error, engine.NotDownloaded):
            self.details.introduce(self._previewer.source)
            self._offer(error)
            return
        text = self._cause(error)
        self._show_options(None if self.details.preview.isHidden() else self._shown, text)
        self.details.roles.show_columns(self._previewer.choices.columns, None)
        if isinstance(error, engine.AmbiguousLabel):
            self.details.clear()
            names = listing(error.candidates, "or", most=MOST_CANDIDATES_NAMED)
            self.details.say(f"Which column holds the classes? It could be {names}.")
            self.details.options.column.setFocus()
        elif isinstance(error, engine.AmbiguousSheet):
            self.details.say("Which sheet holds the data?")
            self.details.options.sheet.setFocus()
        elif isinstance(error, engine.SeveralFiles):
            self.details.say(text, CHOOSE)
        else:
            self.details.say(text, "Try again", is_problem=True)

    def _show_options(self, data: Dataset | None, problem: str = "") -> None:
        assert self._previewer is not None
        # Data with no file behind it is already encoded, so it cannot be split afresh.
        can_split = not isinstance(self._previewer.source, Dataset)
        self.details.options.show_options(
            self._options, self._previewer.choices, data, can_split, problem
        )
        self.details.text_options.show_options(self._options, self._previewer.choices)

    def _offer(self, error: Exception | None) -> None:
        """Offer to download the current dataset or open a copy, showing any earlier `error`."""
        name = self._builtin
        text = (
            f"{BUILTINS[name].title} is not on this computer yet. "
            f"It is one download of {download_size(name)}, and after that it works offline."
        )
        first = (
            "Download" if error is None or isinstance(error, engine.NotDownloaded) else "Try again"
        )
        if error:
            # Cut off the message's advice for the command line.
            text = self._cause(error).partition(" Run `")[0]
        self.details.say(text, first, COPY, is_problem=bool(error), templates=name == "cifar10")
        self.details.status.buttons[first].setDefault(True)

    def _download(self) -> None:
        name = self._builtin
        self._fetching[name].request(
            partial(engine.download, name),
            lambda _: self._arrived(name, None),
            failed=lambda error: self._arrived(name, error),
        )
        self._failures.pop(name, None)
        self._wait(f"Downloading {download_size(name)}…")

    def _copy(self, path: Path) -> None:
        name = self._builtin
        self._failures.pop(name, None)
        self._loading.request(
            partial(engine.remember_copy, name, path),
            lambda data: self._show(Previewer(name, data)),
            failed=lambda error: self.details.say(
                self._cause(error), "Download", COPY, is_problem=True
            ),
        )
        self._wait("Checking your copy…")

    def _arrived(self, name: str, error: Exception | None) -> None:
        if error:
            self._failures[name] = error
        self.gallery.tiles[name].look_for_data()
        if name == self._builtin:
            self._load()

    def _choose_file(self) -> None:
        if self._previewer and isinstance(path := self._previewer.source, Path):
            folder = path if path.is_dir() else path.parent
            ask_for_path(self, "Open a data file", self.show_source, start=str(folder))

    def _retry(self) -> None:
        if self._builtin in self._failures:
            self._download()
        elif self._previewer:
            # The file may have been mended since it was read.
            self._previewer = Previewer(self._previewer.source)
            self._load()

    def _cancel(self) -> None:
        self._loading.cancel()
        name = self._builtin
        if name and (self._fetched(name) is not None or not engine.is_available(name)):
            self._fetching[name].cancel()
            self._offer(None)
        else:
            self.details.say("Stopped.", "Try again")

    def _wait(self, text: str) -> None:
        missing = self._builtin == "cifar10" and not engine.is_available("cifar10")
        self.details.say(text, "Cancel", templates=missing)
        self._ticker.start()

    def _fetched(self, name: str) -> float | None:
        """The fraction of a dataset that has been downloaded, or None if it is not downloading."""
        return self._fetching[name].fraction if name in self._fetching else None

    def _show_progress(self) -> None:
        if self._loading.fraction is not None and self.details.status.isHidden():
            self._wait("Reading…")
        for name in self._fetching:
            self.gallery.tiles[name].show_fetched(self._fetched(name))
        fraction = self._fetched(self._builtin) or self._loading.fraction or 0
        self.details.status.bar.setValue(round(100 * fraction))
        if not any(runner.busy for runner in (self._loading, *self._fetching.values())):
            self._ticker.stop()

    def _cause(self, error: Exception) -> str:
        """The message to show for an error. An unexpected error is also reported to the session."""
        if not isinstance(error, USER_ERRORS):
            self._session.report_error(error)
        # Drop the mention of a command-line flag, since the chooser has a control for it.
        return re.sub(r" with --[a-z-]+(?=\.$)", "", describe(error))
