"""What the app remembers between launches."""

import logging
import os
from pathlib import Path
from typing import Literal

from platformdirs import user_data_path
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from linearlens.engine.common.atomic import write_file
from linearlens.engine.common.errors import LensError
from linearlens.gui.stage.layout import STANDARD, Layout

log = logging.getLogger("linearlens")

SMALLEST_ZOOM = 0.8
LARGEST_ZOOM = 2.0
MOST_RECENT_FILES = 10


def home_folder() -> Path:
    """For the preferences, the log and unsaved work."""
    override = os.environ.get("LINEARLENS_HOME")
    return Path(override).expanduser() if override else user_data_path("linearlens", False)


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
    # Whether reveals ease in and their training is played.
    motion: bool = True
    # Whether lessons use the larger dataset, in the scenes that offer one.
    larger_data: bool = False
    # The Python that runs a student's code. If it is empty, the app's own does.
    student_python: str = ""
    has_trained: bool = False
    # Unsaved work from before this time has been offered already.
    offered_until: float = 0.0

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
        self.recent = [path, *(p for p in self.recent if p != path)][:MOST_RECENT_FILES]


def _path() -> Path:
    return home_folder() / "preferences.json"
