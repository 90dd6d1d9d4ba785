"""Backups of unsaved work: a file for each run or lesson, locked while it is open in a window."""

import re
import uuid
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple, Self

from PySide6.QtCore import QLockFile

from linearlens.engine.common.errors import LensError
from linearlens.gui.documents.preferences import home_folder

LONGEST_NAME = 60


class Backup:
    """The file that one run is backed up to. Its lock ends with `release`, or with the process."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = QLockFile(str(path.with_suffix(".lock")))
        # However old, a lock is stale only once its process has gone.
        self._lock.setStaleLockTime(0)

    @classmethod
    def named(cls, name: str, suffix: str = ".lens") -> Self:
        """A new backup with a unique file name, which begins with `name`. Nothing is written."""
        safe = re.sub(r"[^\w ,.-]+", " ", name).lstrip(". ")[:LONGEST_NAME].strip() or "Data"
        return cls(backup_folder() / f"{safe} {uuid.uuid4().hex[:12]}{suffix}")

    def claim(self) -> bool:
        """Take the lock. Returns False if another window holds it.

        In a folder that does not support locks, the backup counts as free.
        """
        if self._lock.isLocked() or self._lock.tryLock(0):
            return True
        return self._lock.error() != QLockFile.LockError.LockFailedError

    def release(self) -> None:
        self._lock.unlock()


class BackupEntry(NamedTuple):
    """A backup on disk. `size` is in bytes."""

    path: Path
    time: float
    size: int

    @property
    def name(self) -> str:
        return self.path.stem.rpartition(" ")[0] or self.path.stem

    @property
    def title(self) -> str:
        return f"{self.name}, {datetime.fromtimestamp(self.time):%d %b %H:%M}"


def backup_folder() -> Path:
    return home_folder() / "unsaved"


def is_backup(path: Path) -> bool:
    return path.resolve().parent == backup_folder().resolve()


def all_backups() -> list[BackupEntry]:
    """Every backup on disk, the newest first."""
    found = []
    for path in (*backup_folder().glob("*.lens"), *backup_folder().glob("*.lesson")):
        # Another window may remove a file meanwhile.
        with suppress(OSError):
            status = path.stat()
            found.append(BackupEntry(path, status.st_mtime, status.st_size))
    return sorted(found, key=lambda each: -each.time)


def unsaved_work() -> list[BackupEntry]:
    """The backups whose runs are open in no window, the newest first."""
    return [each for each in all_backups() if not _is_open(each.path)]


def discard(path: Path) -> None:
    backup = Backup(path)
    if not backup.claim():
        raise LensError("That run has been opened in a window meanwhile, so it is kept.")
    try:
        path.unlink(missing_ok=True)
    finally:
        backup.release()


def _is_open(path: Path) -> bool:
    if not path.with_suffix(".lock").exists():
        return False
    backup = Backup(path)
    is_free = backup.claim()
    backup.release()
    return not is_free
