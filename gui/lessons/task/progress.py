"""The record of a student's tasks. Each has a small file, and a picture once it is solved."""

import hashlib
import logging
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel, ConfigDict, NonNegativeInt, ValidationError
from PySide6.QtCore import QObject, Signal

from linearlens.engine.common.atomic import write_file
from linearlens.engine.common.errors import LensError
from linearlens.gui.documents.preferences import home_folder

log = logging.getLogger("linearlens")


class TaskRecord(BaseModel):
    """A student's record of one task.

    `lesson` and `title` are the titles of the lesson and the scene. All text is plain.
    """

    model_config = ConfigDict(frozen=True, defer_build=True)

    lesson: str
    scene_id: str
    title: str
    # What the task asked, with any formula as its source.
    text: str = ""
    # A sentence on each condition, as it stood when the goal was met.
    results: tuple[str, ...] = ()
    hints_used: NonNegativeInt = 0
    saw_solution: bool = False
    # This is None for a task on which the student has only asked for help.
    solved_at: datetime | None = None

    @property
    def key(self) -> str:
        return hashlib.sha256(f"{self.lesson}\n{self.scene_id}".encode()).hexdigest()[:16]


class TaskProgress(QObject):
    """The student's records of all tasks.

    With `remembers=False`, nothing is read from the disk or written to it.
    """

    # Emitted with the `TaskRecord`, the first time that a task is solved.
    solved = Signal(object)

    def __init__(self, remembers: bool = True, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._folder = home_folder() / "tasks" if remembers else None
        # Records and pictures that are only in memory, as writing failed or `remembers` is off.
        self._unwritten: dict[str, tuple[TaskRecord, bytes | None]] = {}

    def solved_tasks(self) -> list[TaskRecord]:
        """The solved tasks, the earliest first, including those solved in other windows."""
        paths = self._folder.glob("*.json") if self._folder else ()
        records = {each.key: each for path in paths if (each := _read(path))}
        records |= {key: record for key, (record, _) in self._unwritten.items()}
        solved = [each for each in records.values() if each.solved_at]
        return sorted(solved, key=lambda each: each.solved_at.timestamp() if each.solved_at else 0)

    def record_like(self, blank: TaskRecord) -> TaskRecord:
        """What is on record for the same task, or else `blank`."""
        if blank.key in self._unwritten:
            return self._unwritten[blank.key][0]
        return (self._folder and _read(self._folder / f"{blank.key}.json")) or blank

    def picture_of(self, record: TaskRecord) -> bytes | None:
        """The panels when the goal was met, as a PNG file's content."""
        if record.key in self._unwritten or self._folder is None:
            return self._unwritten.get(record.key, (record, None))[1]
        try:
            return (self._folder / f"{record.key}.png").read_bytes()
        except OSError:
            return None

    def keep(self, record: TaskRecord, picture: bytes | None = None) -> None:
        """Save a task's record, unless the task was already solved.

        So hints that are read after solving it are not counted.
        """
        if self.record_like(record.model_copy(update={"solved_at": None})).solved_at:
            return
        self._unwritten[record.key] = record, picture
        if self._folder:
            try:
                self._folder.mkdir(parents=True, exist_ok=True)
                if picture:
                    write_file(self._folder / f"{record.key}.png", picture)
                write_file(self._folder / f"{record.key}.json", record.model_dump_json().encode())
                del self._unwritten[record.key]
            except (OSError, LensError):
                log.warning("A task's record could not be saved", exc_info=True)
        if record.solved_at:
            self.solved.emit(record)


def _read(path: Path) -> TaskRecord | None:
    try:
        return TaskRecord.model_validate_json(path.read_bytes())
    except (OSError, ValidationError):
        return None
