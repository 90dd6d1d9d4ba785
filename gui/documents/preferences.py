"""What the app remembers between launches."""

import hashlib
import logging
import os
from contextlib import suppress
from pathlib import Path
from typing import Literal

from platformdirs import user_data_path
from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, ValidationError

from linearlens.engine.common.atomic import write_file
from linearlens.engine.common.errors import LensError
from linearlens.gui.stage.layout import STANDARD, Layout

log = logging.getLogger("linearlens")

SMALLEST_ZOOM = 0.8
LARGEST_ZOOM = 2.0
MOST_RECENT_FILES = 10
MOST_BOOKMARKS = 40
LONGEST_LECTURE = 600


def home_folder() -> Path:
    """The folder for the preferences, the log and unsaved work."""
    override = os.environ.get("LINEARLENS_HOME")
    return Path(override).expanduser() if override else user_data_path("linearlens", False)


def cover_path(source: str) -> Path:
    """Where the gallery's picture of a lesson file is kept."""
    return home_folder() / "covers" / f"{hashlib.sha256(os.fsencode(source)).hexdigest()[:16]}.png"


class Bookmark(BaseModel):
    """Where a lesson was left. `source` is a built-in ID, or a file's whole path."""

    source: str
    title: str
    scene_id: str = ""
    scene_title: str = ""
    scene: NonNegativeInt = 0
    page: NonNegativeInt = 0
    # False at the lesson's first page and at its last.
    is_midway: bool = False
    # When it was last played. It is 0 for one that was only opened or edited.
    time: float = 0.0
    # Whether the app has already offered, at launch, to resume from this place.
    was_offered: bool = False

    @property
    def is_file(self) -> bool:
        return Path(self.source).is_absolute()

    @property
    def exists(self) -> bool:
        return not self.is_file or os.path.isfile(self.source)  # noqa: PTH113 (it never raises)


class Preferences(BaseModel):
    model_config = ConfigDict(validate_assignment=True)

    version: int = 1
    theme: Literal["system", "light", "dark", "projector"] = "system"
    zoom: float = Field(default=1.0, ge=SMALLEST_ZOOM, le=LARGEST_ZOOM)
    layout: Layout = STANDARD
    geometry: str = Field(default="", pattern="^([0-9a-f]{2})*$")
    recent: list[Path] = []
    # The name of the display to present on.
    display: str = ""
    # The time that the presenter view plans for.
    lecture_minutes: int = Field(default=75, ge=1, le=LONGEST_LECTURE)
    # Whether reveals ease in and their training is played.
    motion: bool = True
    # Whether lessons use the larger dataset, in the scenes that offer one.
    larger_data: bool = False
    # The Python that runs a student's code. If it is empty, the app's own does.
    student_python: str = ""
    has_trained: bool = False
    offers_tour: bool = True
    # Whether a lesson's explanations are unfolded.
    explanations: bool = True
    # Unsaved work from before this time has been offered already.
    offered_until: float = 0.0
    # The lesson that was opened last comes first.
    bookmarks: list[Bookmark] = []

    @classmethod
    def load(cls) -> tuple["Preferences", str | None]:
        """The preferences, and a message if they were damaged."""
        try:
            return cls.model_validate_json(_path().read_bytes()), None
        except (FileNotFoundError, NotADirectoryError):
            return cls(), None
        except (OSError, ValidationError):
            return cls(), "The preferences file was damaged, so the defaults are in use."

    def save(self) -> None:
        try:
            home_folder().mkdir(parents=True, exist_ok=True)
            write_file(_path(), self.model_dump_json(indent=1).encode())
        except (OSError, LensError):
            log.warning("The preferences could not be saved", exc_info=True)

    def note_file(self, path: Path) -> None:
        path = path.resolve()
        if _is_unicode(str(path)):
            self.recent = [path, *(p for p in self.recent if p != path)][:MOST_RECENT_FILES]

    def bookmark_of(self, source: str) -> Bookmark | None:
        return next((each for each in self.bookmarks if each.source == source), None)

    def note_bookmark(self, bookmark: Bookmark) -> None:
        if not _is_unicode(bookmark.source):
            return
        others = [each for each in self.bookmarks if each.source != bookmark.source]
        self.bookmarks = [bookmark, *others][:MOST_BOOKMARKS]
        for dropped in others[MOST_BOOKMARKS - 1 :]:
            with suppress(OSError):
                cover_path(dropped.source).unlink()


def _is_unicode(path: str) -> bool:
    """Whether JSON can hold a path. On Linux, a file's name need not be valid UTF-8."""
    try:
        path.encode()
    except UnicodeEncodeError:
        return False
    return True


def _path() -> Path:
    return home_folder() / "preferences.json"
