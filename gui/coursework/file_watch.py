"""Notices when a file is saved."""

from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from linearlens.engine.common.atomic import stamp_of

POLL_MILLISECONDS = 150


class FileWatch(QObject):
    """Emits `saved` when a file changes.

    It polls, because many editors save by replacing the file, which ends a file system watch.
    """

    saved = Signal()

    def __init__(self, path: Path, parent: QObject) -> None:
        super().__init__(parent)
        self._path = path
        self._stamp = stamp_of(path)
        self._timer = QTimer(self, interval=POLL_MILLISECONDS)
        self._timer.timeout.connect(self._poll)
        self._timer.start()

    def stop(self) -> None:
        self._timer.stop()

    def _poll(self) -> None:
        stamp = stamp_of(self._path)
        if stamp not in (self._stamp, None):
            self._stamp = stamp
            self.saved.emit()
