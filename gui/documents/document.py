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
    """All that goes into a file."""

    snapshot: storage.Snapshot
    view: View

    def write(
        self, path: Path, progress: Progress = silent, expected: Stamp | None = None
    ) -> Stamp | None:
        view = self.view.model_dump(mode="json")
        return storage.write(path, self.snapshot, view, progress, expected)


@dataclass(eq=False)
class Document:
    """`saved` is the run's revision as of `path`, and `backed_up` as of its backup.

    A lesson's scene `is_scene` until the user makes it their own.
    """

    name: str
    backup: Backup
    saved: int
    backed_up: int
    # None while there is no backup on disk or on its way there.
    backed_up_view: View | None = None
    path: Path | None = None
    # Each file of this run's, as it was when it was last read or written from here.
    stamps: dict[Path, Stamp | None] = field(default_factory=dict)
    follows_preferences: bool = False
    is_scene: bool = False

    @property
    def has_lost_its_file(self) -> bool:
        """Whether something else has replaced or removed it."""
        return self.path is not None and stamp_of(self.path) != self.stamps.get(self.path)

    def take_over(self, path: Path, stamp: Stamp | None) -> None:
        """Go on with the backup that was read as `stamp`, unless a window has it or changed it."""
        self.saved = NEVER
        backup = Backup(path)
        if backup.claim() and stamp_of(path) == stamp:
            self.backup = backup
        else:
            backup.release()
