"""Where one run is on disk, and how up to date it is there."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from linearlens.engine import storage
from linearlens.engine.common.atomic import Stamp, stamp_of
from linearlens.engine.common.progress import Progress, silent
from linearlens.gui.documents.backups import Backup
from linearlens.gui.stage.view import View

# A revision that no run has.
NEVER = -1


class Content(NamedTuple):
    """What a `.lens` file holds: a snapshot of the run, and its view."""

    snapshot: storage.Snapshot
    view: View

    def write(
        self, path: Path, progress: Progress = silent, expected: Stamp | None = None
    ) -> Stamp | None:
        view = self.view.model_dump(mode="json")
        return storage.write(path, self.snapshot, view, progress, expected)


@dataclass(eq=False)
class Document:
    """A run's file and its backup.

    `saved` is the revision of the run that the file at `path` holds, and `backed_up` the one that
    the backup holds. The run has unsaved work when its current revision differs from `saved`.
    """

    name: str
    backup: Backup
    saved: int
    backed_up: int
    # The view that the backup holds. It is None if no backup has been written or queued.
    backed_up_view: View | None = None
    path: Path | None = None
    # The stamp of each of this run's files, from when this window last read or wrote it.
    stamps: dict[Path, Stamp | None] = field(default_factory=dict)
    # Whether a change to its layout of panels becomes the user's preferred layout.
    follows_preferences: bool = False
    # True for a lesson's scene, until the user makes it their own.
    is_scene: bool = False

    @property
    def has_lost_its_file(self) -> bool:
        """Whether another window or program has changed or removed the run's file."""
        return self.path is not None and stamp_of(self.path) != self.stamps.get(self.path)

    def mark_unsaved(self) -> None:
        """Count the run as changed since it was saved or backed up, whatever its revision."""
        self.saved = NEVER
        self.backed_up = NEVER

    def take_over(self, path: Path, stamp: Stamp | None) -> None:
        """Use the backup that the run was restored from, whose `stamp` was taken before reading.

        If another window has it open or has changed it since, this run keeps a new backup.
        """
        self.saved = NEVER
        backup = Backup(path)
        if backup.claim() and stamp_of(path) == stamp:
            self.backup = backup
        else:
            backup.release()
