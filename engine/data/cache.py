"""The user's cache of built-in datasets.

NAME.npz is a finished download, and NAME.unfinished/ holds an interrupted one. NAME.json records
where the user's own copy is.
"""

import os
import re
from contextlib import AbstractContextManager
from pathlib import Path
from typing import IO

from pydantic import BaseModel, ValidationError

from linearlens.engine.common.atomic import replacing
from linearlens.engine.common.portable import added
from linearlens.engine.data.catalog import builtin_named


class CopyNote(BaseModel):
    """Where the user's own copy of a built-in dataset is, and its fingerprint when recorded."""

    path: Path
    fingerprint: str


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    override = os.environ.get("LINEARLENS_CACHE")
    return Path(override).expanduser() if override else user_cache_path("linearlens", False)


def downloaded_path(name: str) -> Path:
    return cache_folder() / f"{name}.npz"


def unfinished_folder(name: str) -> Path:
    return cache_folder() / f"{name}.unfinished"


def is_available(name: str) -> bool:
    """Whether this built-in dataset opens with no network."""
    if not builtin_named(name).needs_download:
        return True
    return downloaded_path(name).is_file() or bool(noted_copy(name) or added_copies(name))


def added_copies(name: str) -> list[Path]:
    """The files in the app's data folder whose names begin as this dataset's name does."""
    start = re.compile(rf"{name.removesuffix('-full')}(?!\d)", re.IGNORECASE)
    return [path for path in added("data") if start.match(re.sub("[-_ ]", "", path.name))]


def noted_copy(name: str) -> CopyNote | None:
    try:
        note = CopyNote.model_validate_json((cache_folder() / f"{name}.json").read_bytes())
        return note if note.path.exists() else None
    except (OSError, ValidationError):
        return None


def note_copy(name: str, path: Path, fingerprint: str) -> None:
    note = CopyNote(path=path, fingerprint=fingerprint)
    with writing(cache_folder() / f"{name}.json") as file:
        file.write(note.model_dump_json().encode())


def writing(path: Path) -> AbstractContextManager[IO[bytes]]:
    """Open a cache file for an atomic write. A failure raises `OSError` or `LensError`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    return replacing(path)
