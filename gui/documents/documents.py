"""Which run the window is working on, and swapping it for another without losing any."""

import gc
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from PySide6.QtCore import QObject, QTimer, Signal

from linearlens.engine.analysis.examples import varied_rows
from linearlens.engine.common.atomic import Stamp, stamp_of
from linearlens.engine.common.progress import Progress
from linearlens.engine.data import Dataset, NotDownloaded, load_dataset
from linearlens.engine.data.drawing import is_drawing
from linearlens.engine.model.inputs import Inputs
from linearlens.engine.run import Run
from linearlens.engine.settings import Settings, with_options
from linearlens.engine.storage import Snapshot
from linearlens.gui.documents.backups import Backup, is_backup
from linearlens.gui.documents.document import NEVER, Content, Document
from linearlens.gui.documents.preferences import Preferences
from linearlens.gui.documents.saving import Save, Saver, Unwritten, report_unsaved
from linearlens.gui.session.selection import Selection
from linearlens.gui.session.session import Session
from linearlens.gui.stage.layout import layout_for
from linearlens.gui.stage.stage import Stage
from linearlens.gui.stage.view import View, open_run

# Choices that make sense for any data, and so follow the user to the next dataset.
CARRIED_SETTINGS = (*with_options("loss"), *with_options("optimizer"), "seed")
COLLECT_AFTER_MS = 500

# Given the run on show, makes the one that will take its place.
RunMaker = Callable[[Run, Progress], Run]


class Previous(NamedTuple):
    """The user's run before the one on show, as they left it."""

    run: Run
    content: Content
    document: Document


class Documents(QObject):
    """Opens, saves and swaps the window's run.

    A run that leaves the window is backed up, if it holds work that is in no file. A swap is a
    command for the worker, so it takes effect only after the commands that were sent before it.
    """

    current: Document

    # Emitted just before the run is swapped, while its view is still on the stage.
    leaving = Signal()
    changed = Signal()
    # A scene that was asked for is on show, or has failed or been cancelled.
    scene_answered = Signal()
    # Emitted with the name of a built-in dataset that must be fetched, and the file that needs it.
    data_missing = Signal(str, Path)
    # The file that was chosen, from the recent files or the backups, is a lesson.
    lesson_chosen = Signal(Path)

    def __init__(
        self, session: Session, stage: Stage, preferences: Preferences, backs_up: bool
    ) -> None:
        super().__init__(session)
        self._session = session
        self._stage = stage
        self._preferences = preferences
        self.saver = Saver(session)
        self.previous: Previous | None = None
        self._backs_up = backs_up
        self._scenes_asked = 0
        self._scenes_answered = 0
        # For each scene's run, a function that says whether the user has worked in it. It is used
        # on the worker's thread.
        self._has_work: WeakKeyDictionary[Run, Callable[[Run], bool]] = WeakKeyDictionary()
        self._loading = session.runner()
        # Panels are in reference cycles, so the old data is freed only by a garbage collection.
        self._collect_garbage = QTimer(self, singleShot=True, interval=COLLECT_AFTER_MS)
        self._collect_garbage.timeout.connect(gc.collect)
        self._autosave = QTimer(self, singleShot=True)
        self._autosave.timeout.connect(lambda: session.ask(self._snapshot, self._back_up_current))
        session.frame.connect(self._schedule_autosave)
        stage.work_changed.connect(self.note_ink)

    @property
    def shows_scene(self) -> bool:
        return self.current.is_scene

    @property
    def awaits_scene(self) -> bool:
        return self._scenes_asked > self._scenes_answered

    @property
    def is_modified(self) -> bool:
        return self._session.moment.revision != self.current.saved

    def start(self, view: View | None, path: Path | None) -> None:
        """Take charge of the run that the session began with."""
        moment = self._session.moment
        stamp = stamp_of(path) if path else None
        self.current = self._document_for(moment.revision, moment.data, path, stamp)
        self._stage.show_view(view or _first_view(moment.inputs, self._preferences))

    def use_data(self, data: Dataset) -> None:
        def make(old: Run, progress: Progress) -> Run:
            return Run(data, Settings(**carried_settings(old, data)))

        def document_at(revision: int) -> Document:
            # A drawing is in no file, so it is unsaved work from its first stroke.
            return self._document_for(NEVER if is_drawing(data) else revision, data)

        self._swap(make, None, document_at, "Preparing the data")

    def use_builtin(self, name: str) -> None:
        self._loading.request(
            lambda progress: load_dataset(name, progress=progress), self.use_data, title="Loading"
        )

    def open(self, path: Path) -> None:
        if path.suffix.lower() == ".lesson":
            self.lesson_chosen.emit(path)
            return

        def opened(result: tuple[Stamp | None, tuple[Run, View]]) -> None:
            stamp, (run, view) = result
            document_at = partial(self._document_for, data=run.data, path=path, stamp=stamp)
            self._swap(lambda *_: run, view, document_at, "Opening")

        def failed(error: Exception) -> None:
            if isinstance(error, NotDownloaded):
                self.data_missing.emit(error.name, path)
            else:
                self._session.report_error(error)

        self._loading.request(
            lambda p: (stamp_of(path), open_run(path, p)), opened, title="Opening", failed=failed
        )

    def save(self, path: Path) -> None:
        """Save under a name that the user has chosen, replacing any run that has it."""
        self._session.ask(Run.snapshot, lambda snapshot: self._write(path, snapshot))

    def save_in_place(self, save_as: Callable[[], object]) -> None:
        """Save to the run's own file, after any pending swap. With no file, call `save_as`."""

        def write(snapshot: Snapshot) -> None:
            if path := self.current.path:
                self._write(path, snapshot, save_as)
            else:
                save_as()

        self._session.ask(Run.snapshot, write)

    def show_scene(
        self, name: str, make: RunMaker, view: View, has_work: Callable[[Run], bool]
    ) -> None:
        """Show a lesson's run, and set the user's own aside.

        The lesson's run is backed up only once `has_work` says that the user has worked in it.
        """

        def made(old: Run, progress: Progress) -> Run:
            run = make(old, progress)
            self._has_work[run] = has_work
            return run

        def document_at(revision: int) -> Document:
            return Document(name, Backup.named(name), revision, revision, is_scene=True)

        self._loading.cancel()
        self._scenes_asked += 1
        self._swap(made, view, document_at, "Setting the scene", kind="scene")
        self._session.when_caught_up(partial(self._answer_scene, self._scenes_asked))

    def adopt_scene(self) -> None:
        """Make the scene's run the user's own."""

        def own(_: object) -> None:
            if self.shows_scene:
                self.current.is_scene = False
                self.current.mark_unsaved()
            self.changed.emit()

        self._session.ask(lambda run: self._has_work.pop(run, None), own)

    def leave_scene(self) -> None:
        """Go back to the user's own run, unless another scene is requested in the meantime."""
        number = self._scenes_asked

        def leave() -> None:
            if self.shows_scene and number == self._scenes_asked:
                self._go_back()

        self._after_pending_swaps(leave)

    def return_to_previous(self) -> None:
        self._after_pending_swaps(self._go_back)

    def note_ink(self) -> None:
        """Mark the document as unsaved after drawing or painting, which do not change the run."""
        self.current.mark_unsaved()
        self._schedule_autosave()
        self._session.redraw()

    def back_up_now(self) -> list[Unwritten]:
        """Back up all unsaved work before the window closes. Returns what could not be written."""
        self._session.pause()
        self._session.ask(self._snapshot, self._back_up_current)
        self._session.drain()
        if self.previous:
            self._back_up(self.previous.document, self.previous.content)
        return self.saver.flush()

    def finish(self, run: Run) -> None:
        """Write the last backups and unlock them. Call this once the worker has stopped."""
        self._autosave.stop()
        self._close_previous()
        self._back_up_current(self._snapshot(run))
        self.saver.close(self.current)
        self.saver.flush()

    def _answer_scene(self, number: int) -> None:
        self._scenes_answered = number
        self.scene_answered.emit()

    def _after_pending_swaps(self, call: Callable[[], object]) -> None:
        """Run `call` after the swaps that are pending, and before any that is requested later."""
        self._session.ask(lambda run: None, lambda _: call())

    def _go_back(self) -> None:
        if self.previous:
            run, content, document = self.previous

            def reopened(revision: int) -> Document:
                self.saver.reopen(document)
                return document

            self._swap(lambda *_: run, content.view, reopened, "Returning")

    def _snapshot(self, run: Run) -> Snapshot:
        snapshot = run.snapshot()
        has_work = self._has_work.get(run)
        return replace(snapshot, has_work=has_work(run)) if has_work else snapshot

    def _write(
        self, path: Path, snapshot: Snapshot, save_as: Callable[[], object] | None = None
    ) -> None:
        """Save a snapshot to a file.

        If `save_as` is given, it is offered instead of replacing a file that has changed.
        """
        document = self.current

        def written() -> None:
            self._note_file(path)
            document.path = path
            document.saved = snapshot.revision
            # Later ink or steps may have been backed up while the file was being written.
            view = self._stage.view
            is_marked = view.ink != content.view.ink or view.painting != content.view.painting
            if document is self.current and is_marked:
                self.note_ink()
            elif document.backed_up <= snapshot.revision:
                document.backed_up = snapshot.revision
                document.backed_up_view = None
                self.saver.back_up(document, None)
            self.changed.emit()
            self._session.notify(f"Saved {path.name}.")

        failed = partial(report_unsaved, self._session, save_as)
        content = Content(snapshot, self._stage.view)
        self.saver.save(Save(document, content, path, save_as is not None, written, failed))

    def _note_file(self, path: Path) -> None:
        self._preferences.note_file(path)
        # Do this at once, as the list is most needed after a crash.
        if self._backs_up:
            self._preferences.save()

    def _swap(
        self,
        make: RunMaker,
        view: View | None,
        document_at: Callable[[int], Document],
        title: str,
        kind: str | None = None,
    ) -> None:
        """Replace the window's run with the one that `make` gives, on the worker's thread.

        `document_at` makes the new run's document from its revision. If `view` is None, the default
        view for the data is shown.
        """

        def act(old: Run, progress: Progress) -> Run:
            new = make(old, progress)
            if new is old:
                return old
            snapshot = self._snapshot(old)
            revision = new.history.revision
            inputs = new.preprocessing
            old.history.shrink()

            def swapped() -> None:
                self.leaving.emit()
                if self.previous and self.previous.run is new:
                    self.previous = None
                self._set_aside(old, snapshot)
                self.current = document_at(revision)
                self._stage.show_view(view or _first_view(inputs, self._preferences))
                self.changed.emit()
                self._collect_garbage.start()

            self._session.post(swapped)
            return new

        self._session.pause_and_do(act, title, kind)

    def _set_aside(self, run: Run, snapshot: Snapshot) -> None:
        """Back up the run that is leaving. The user's own is also held, to return to."""
        self._back_up_current(snapshot)
        if self.shows_scene:
            self.saver.close(self.current)
        else:
            self._close_previous()
            self.previous = Previous(run, Content(snapshot, self._stage.view), self.current)

    def _close_previous(self) -> None:
        if self.previous:
            self._back_up(self.previous.document, self.previous.content)
            self.saver.close(self.previous.document)
            self.previous = None

    def _back_up_current(self, snapshot: Snapshot) -> None:
        if self.current.follows_preferences:
            self._preferences.layout = self._stage.own_layout
        self._back_up(self.current, Content(snapshot, self._stage.view))

    def _back_up(self, document: Document, content: Content) -> None:
        """Update the backup, unless it is up to date or the run has never held any work."""
        snapshot, view = content
        if document.saved != NEVER and document.has_lost_its_file:
            document.mark_unsaved()
        if document.backed_up == snapshot.revision and document.backed_up_view in (None, view):
            return
        document.backed_up = snapshot.revision
        # A scene's ink is kept with its lesson.
        has_work = snapshot.has_work or ((view.ink or view.painting) and document.saved == NEVER)
        if self._backs_up and (has_work or document.path or document.backed_up_view):
            document.backed_up_view = view
            self.saver.back_up(document, content)

    def _schedule_autosave(self) -> None:
        behind = self.current.backed_up != self._session.moment.revision
        if behind and not self._autosave.isActive():
            self._autosave.start(self.saver.autosave_ms)

    def _document_for(
        self, revision: int, data: Dataset, path: Path | None = None, stamp: Stamp | None = None
    ) -> Document:
        """Make a document for a run. `stamp` is its file's stamp from before the file was read."""
        document = Document(data.name, Backup.named(data.name), revision, revision)
        if path is None:
            document.follows_preferences = layout_for(data) is None
        elif is_backup(path):
            document.take_over(path, stamp)
        else:
            document.path = path
            document.stamps[path] = stamp
            self._note_file(path)
        return document


def carried_settings(old: Run, data: Dataset) -> dict[str, Any]:
    """The settings that follow the user to new data. A worked example has its own."""
    carried = () if data.raw or old.data.raw else CARRIED_SETTINGS
    return {name: getattr(old.settings, name) for name in carried}


def _first_view(inputs: Inputs, preferences: Preferences) -> View:
    """The view that a new run opens with."""
    # Select a hard example, whose loss is still worth reading after some training.
    row = 0 if inputs.data.raw else int(varied_rows(inputs, 2)[-1])
    return View(layout=layout_for(inputs.data) or preferences.layout, selection=Selection(row=row))
