"""The file under Unsaved work that holds one lesson."""

import threading
from pathlib import Path

from linearlens.gui.documents.backups import Backup
from linearlens.gui.lessons.archive import SUFFIX, Contents


class LessonBackup:
    """A lesson's backup file. Any thread may use it.

    Writes report no progress, since a progress callback can block while the window paints.
    """

    def __init__(self) -> None:
        # Allows one write at a time, so that an older version never overwrites a newer one.
        self.writing = threading.RLock()
        self._backup: Backup | None = None
        # What the file holds now.
        self._held: Contents | None = None

    def take_over(self, path: Path, contents: Contents) -> None:
        """Reuse the backup that the lesson was opened from, unless another window has it."""
        backup = Backup(path)
        if backup.claim():
            self._backup = backup
            self._held = contents

    def write(self, contents: Contents, name: str) -> None:
        with self.writing:
            if self._backup and contents == self._held and self._backup.path.exists():
                return
            self._backup = self._backup or Backup.named(name, SUFFIX)
            self._backup.path.parent.mkdir(parents=True, exist_ok=True)
            self._backup.claim()
            contents.write(self._backup.path)
            self._held = contents

    def remove(self) -> None:
        with self.writing:
            if self._backup and self._held:
                self._backup.path.unlink(missing_ok=True)
            self._held = None

    def release(self) -> None:
        """Unlock the file, so that it is listed as unsaved work."""
        if self._backup:
            self._backup.release()
