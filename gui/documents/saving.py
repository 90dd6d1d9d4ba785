"""Writes runs to disk in the background: where the user asks, and to their backups."""

import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Protocol

from linearlens.engine.common.atomic import ChangedOnDisk
from linearlens.engine.common.errors import USER_ERRORS, describe
from linearlens.engine.common.progress import Progress, silent
from linearlens.gui.documents.backups import Backup
from linearlens.gui.documents.document import NEVER, Content, Document
from linearlens.gui.session.notices import Notice
from linearlens.gui.session.session import Session
from linearlens.gui.session.tasks import TaskRunner

AUTOSAVE_SECONDS = 5.0
# Large data is saved less often, so that saving takes at most this share of the time.
AUTOSAVE_SHARE = 0.02


class Save(NamedTuple):
    """A save that the user asked for.

    With `in_place`, it fails instead of replacing a file that something else has changed.
    """

    document: Document
    content: Content
    path: Path
    in_place: bool
    done: Callable[[], object]
    failed: Callable[[Exception], object]

    def write(self, progress: Progress) -> None:
        stamps = self.document.stamps
        expected = stamps.get(self.path) if self.in_place else None
        stamps[self.path] = self.content.write(self.path, progress, expected)


class Writable(Protocol):
    def write(self, path: Path) -> object: ...


class Unwritten(NamedTuple):
    """A run or a lesson that could not be written as the window closed, and why."""

    name: str
    content: Writable
    problem: str


class Saver:
    """Writes one file at a time. A failed backup is tried again when another is queued."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._runner = self._new_runner()
        self._saves: deque[Save] = deque()
        self._is_saving = False
        self._is_flushing = False
        # What each backup that is out of date should hold. With None, it should be removed.
        self._pending_backups: dict[Document, Content | None] = {}
        self._failed: set[Document] = set()
        # The documents whose backups are to be unlocked once they are written.
        self._closing: set[Document] = set()
        self.autosave_ms = round(AUTOSAVE_SECONDS * 1000)
        self._warned = False

    def save(self, save: Save) -> None:
        self._saves.append(save)
        self._start_next_write()

    def back_up(self, document: Document, content: Content | None) -> None:
        """Queue a backup of a document. With no content, its backup is removed."""
        self._pending_backups[document] = content
        self._failed.clear()
        self._start_next_write()

    def close(self, document: Document) -> None:
        """Unlock a document's backup, once that is up to date."""
        self._closing.add(document)
        self._start_next_write()

    def reopen(self, document: Document) -> None:
        """Undo `close`, for a document that the user is returning to.

        If another window has opened its backup meanwhile, the document gets a new backup.
        """
        self._closing.discard(document)
        if document.backup.path.exists() and not document.backup.claim():
            document.backup = Backup.named(document.name)
            document.backed_up = NEVER

    def flush(self) -> list[Unwritten]:
        """Write everything that is queued, on this thread. Returns what could not be written.

        The saver can still be used afterwards, and the backups that failed stay queued.
        """
        self._runner.close()
        self._runner = self._new_runner()
        unwritten: dict[Document, Unwritten] = {}
        saves = self._saves
        self._saves = deque()
        self._is_saving = False
        # Nothing may start in the background meanwhile.
        self._is_flushing = True
        for save in saves:
            document = save.document
            try:
                save.write(silent)
            except USER_ERRORS as error:
                unwritten[document] = Unwritten(document.name, save.content, describe(error))
            else:
                unwritten.pop(document, None)
                save.done()
        for document, content in list(self._pending_backups.items()):
            try:
                _update_backup(document, content, silent)
                del self._pending_backups[document]
            except USER_ERRORS as error:
                assert content is not None
                self._failed.add(document)
                unwritten[document] = Unwritten(document.name, content, describe(error))
        self._is_flushing = False
        self._start_next_write()
        return list(unwritten.values())

    def _new_runner(self) -> TaskRunner:
        runner = self._session.runner()
        runner.finished.connect(self._start_next_write)
        return runner

    def _start_next_write(self) -> None:
        """Start the next write if none is under way. Saves go before backups."""
        if self._is_flushing:
            return
        if self._is_saving and not self._runner.busy:
            self._is_saving = False
            self._saves.popleft()
        self._release_closed()
        if self._runner.busy:
            return
        if self._saves:
            self._is_saving = True
            save = self._saves[0]
            self._runner.request(
                save.write, lambda _: save.done(), title="Saving", failed=save.failed
            )
        elif due := next(
            (each for each in self._pending_backups if each not in self._failed), None
        ):
            self._start_backup(due, self._pending_backups[due])

    def _release_closed(self) -> None:
        """Unlock the backups of closed documents that have nothing left to write."""
        unfinished = {*self._pending_backups, *(save.document for save in self._saves)}
        for document in self._closing - unfinished:
            self._closing.remove(document)
            document.backup.release()

    def _start_backup(self, document: Document, content: Content | None) -> None:
        def work(progress: Progress) -> float:
            start = time.perf_counter()
            _update_backup(document, content, progress)
            return time.perf_counter() - start

        def done(seconds: float) -> None:
            self.autosave_ms = round(max(AUTOSAVE_SECONDS, seconds / AUTOSAVE_SHARE) * 1000)
            if content is not None:
                # Backups work again, so warn again if a later one fails.
                self._warned = False
            if self._pending_backups[document] is content:
                del self._pending_backups[document]

        def failed(error: Exception) -> None:
            self._failed.add(document)
            if not self._warned:
                self._warned = True
                text = f"Unsaved work cannot be backed up. {describe(error)}"
                self._session.noticed.emit(Notice(text, is_problem=True))

        self._runner.request(work, done, failed=failed)


def report_unsaved(
    session: Session, save_as: Callable[[], object] | None, error: Exception
) -> None:
    if isinstance(error, ChangedOnDisk):
        text = f"Not saved: {error} Save your work under another name, or replace that one."
        session.noticed.emit(Notice(text, "Save as…", save_as, is_problem=True))
    else:
        session.report_error(error)


def _update_backup(document: Document, content: Content | None, progress: Progress) -> None:
    path = document.backup.path
    if content is None:
        # A backup that cannot be removed does no harm.
        with suppress(OSError):
            path.unlink()
        document.backup.release()
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    document.backup.claim()
    content.write(path, progress)
