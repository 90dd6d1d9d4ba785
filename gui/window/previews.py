"""Pictures of a lesson's pages. A child process draws them, so that page turns never wait."""

import ctypes
import json
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from PySide6.QtCore import QObject, QProcess, QProcessEnvironment, QSize, QTimer, Signal
from PySide6.QtGui import QPixmap

from linearlens.gui.lessons.archive import Contents
from linearlens.gui.lessons.reading import Opened
from linearlens.gui.lessons.store import Store
from linearlens.gui.session.session import Session

PROGRAM = "linearlens.gui.cli.previews"
# Drawing starts this long after a key press, so that it does not compete with the page turn.
QUIET_MS = 300
NICENESS = 10
WINDOWS_SET_INFORMATION = 0x200
WINDOWS_BELOW_NORMAL = 0x4000


class PagePlace(NamedTuple):
    scene: int
    page: int
    shows_answer: bool = False


class PageLook(NamedTuple):
    """All that a page's picture depends on, apart from its lesson."""

    size: QSize
    theme: str
    larger_data: bool


class Previews(QObject):
    """Asks the child process for previews, one at a time, and keeps the results.

    A request is a line of JSON. The child writes a PNG file, and answers with an empty line.
    """

    drawn = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._writing = session.runner()
        self._opened: Opened | None = None
        self._page_look: PageLook | None = None
        # The file that the process reads the lesson from. None while it is being written.
        self._source: Path | None = None
        self._folder: TemporaryDirectory[str] | None = None
        self._process: QProcess | None = None
        self._files: dict[PagePlace, Path] = {}
        self._wanted: Sequence[PagePlace] = ()
        # The page that is being drawn, its picture file, and `_files` as it was when it was asked
        # for. If `want` has replaced that dict since, the stale picture is never used.
        self._asked: tuple[PagePlace, Path, dict[PagePlace, Path]] | None = None
        self._count = 0
        self._quiet = QTimer(self, singleShot=True, interval=QUIET_MS)
        self._quiet.timeout.connect(self._ask_next)

    def picture(self, place: PagePlace) -> QPixmap | None:
        """A page's preview. It is None until it is drawn, and an empty picture if it cannot be."""
        return QPixmap(self._files[place]) if place in self._files else None

    def want(self, opened: Opened, page_look: PageLook, places: Sequence[PagePlace]) -> None:
        """Draw these pages next, in this order."""
        is_other = self._opened is None or opened.lesson is not self._opened.lesson
        if is_other or page_look != self._page_look:
            self._files = {}
        if is_other:
            self._writing.cancel()
            self._source = None
        self._opened = opened
        self._page_look = page_look
        self._wanted = places
        self._quiet.start()

    def close(self) -> None:
        """End the process and delete its files. The next `want` starts again."""
        self._quiet.stop()
        self._writing.cancel()
        if process := self._process:
            self._process = None
            process.blockSignals(True)
            process.kill()
            process.waitForFinished()
            process.deleteLater()
        if self._folder:
            self._folder.cleanup()
        self._folder = None
        self._opened = None
        self._asked = None
        self._files = {}

    def _ask_next(self) -> None:
        place = next((each for each in self._wanted if each not in self._files), None)
        if place is None or self._asked or not (self._opened and self._page_look):
            return
        if self._source is None:
            self._find_source(self._opened)
            return
        path = self._new_file("png")
        size, theme, larger_data = self._page_look
        request = {
            "lesson": str(self._source),
            **place._asdict(),
            "size": size.toTuple(),
            "theme": theme,
            "larger_data": larger_data,
            "picture": str(path),
        }
        self._asked = place, path, self._files
        self._process = self._process or self._start()
        self._process.write(f"{json.dumps(request)}\n".encode())

    def _find_source(self, opened: Opened) -> None:
        """Find a file for the preview process to open.

        A stored lesson may have been edited since it was saved, so it is written afresh.
        """

        def use(path: Path) -> None:
            self._source = path
            self._ask_next()

        if not isinstance(opened.files, Store):
            use(opened.path.absolute())
        elif self._writing.fraction is None:
            path = self._new_file("lesson")
            contents = Contents(opened.lesson, opened.files, {})
            self._writing.request(
                lambda progress: contents.write(path, progress),
                lambda _: use(path),
                # The process then finds no file, and so there are no previews.
                failed=lambda _: use(path),
            )

    def _new_file(self, suffix: str) -> Path:
        self._folder = self._folder or TemporaryDirectory(
            prefix="linearlens-", ignore_cleanup_errors=True
        )
        self._count += 1
        return Path(self._folder.name, f"{self._count}.{suffix}")

    def _start(self) -> QProcess:
        process = QProcess(self)
        environment = QProcessEnvironment.systemEnvironment()
        environment.insert("QT_QPA_PLATFORM", "offscreen")
        process.setProcessEnvironment(environment)
        process.setStandardErrorFile(QProcess.nullDevice())
        process.readyReadStandardOutput.connect(self._take_answer)
        process.finished.connect(self._lose_process)
        process.start(sys.executable, ["-P", "-m", PROGRAM])
        if process_id := process.processId():
            _lower_priority(process_id)
        return process

    def _take_answer(self) -> None:
        if self._process and self._process.canReadLine():
            self._process.readAllStandardOutput()
            self._finish()

    def _lose_process(self) -> None:
        """Forget a preview process that has ended.

        The page that it was drawing gets no preview, and a new process draws the others.
        """
        if self._process:
            self._process.deleteLater()
        self._process = None
        self._finish()

    def _finish(self) -> None:
        if self._asked:
            place, path, files = self._asked
            self._asked = None
            files[place] = path
            self.drawn.emit()
        if not self._quiet.isActive():
            self._ask_next()


def _lower_priority(process_id: int) -> None:
    """Lower the child's priority from this process, so that it applies to its imports too."""
    if sys.platform == "win32":
        kernel = ctypes.windll.kernel32
        handle = kernel.OpenProcess(WINDOWS_SET_INFORMATION, False, process_id)
        kernel.SetPriorityClass(handle, WINDOWS_BELOW_NORMAL)
        kernel.CloseHandle(handle)
    else:
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, process_id, NICENESS)
