"""A lesson as one file: a zip of its description, its ink, and the members of its store."""

import json
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from linearlens.engine.common.atomic import Stamp, replacing, stamp_of
from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress, in_stages, silent
from linearlens.engine.data import limits
from linearlens.gui.lessons.assets import assets_of
from linearlens.gui.lessons.model import Lesson, LessonInk, ink_of
from linearlens.gui.lessons.store import Store

SUFFIX = ".lesson"
MANIFEST = "lesson.json"
INK = "ink.json"
FORMAT = "linearlens-lesson"
VERSION = 2
MOST_TEXT_BYTES = 4_000_000
# The app limits the number of ink points, so its own files stay well under this.
MOST_INK_BYTES = 300_000_000
MOST_BYTES = 1_000_000_000
MOST_FILES = 100_000
# Windows reserves these names for devices, whatever their suffix.
DEVICES = {
    "CON",
    "PRN",
    "AUX",
    "NUL",
    *(f"{port}{n}" for port in ("COM", "LPT") for n in range(10)),
}


class Contents(NamedTuple):
    """What a `.lesson` file holds. Members of the store that no scene uses are not written."""

    lesson: Lesson
    store: Store
    ink: LessonInk

    def write(
        self, path: Path, progress: Progress = silent, expected: Stamp | None = None
    ) -> Stamp | None:
        """Write a .lesson file, and return its stamp.

        If `expected` is given, an existing file is replaced only if it still has that stamp.
        """
        self.check()
        with replacing(path, expected) as out, zipfile.ZipFile(out, "w") as archive:
            archive.writestr(MANIFEST, self._text(), zipfile.ZIP_DEFLATED)
            if ink := ink_of(self.lesson, self.ink):
                text = TypeAdapter(LessonInk).dump_json(ink, exclude_defaults=True)
                archive.writestr(INK, text, zipfile.ZIP_DEFLATED)
            for name, stage in in_stages(self._members(), progress):
                stage(0)
                archive.writestr(name, self.store.content(name))
        return stamp_of(path)

    def check(self) -> int:
        """Raise a `LensError` if the lesson cannot be saved. Returns its rough size in bytes."""
        self.lesson.check_length()
        text = self._text()
        sizes = [len(self.store.content(name)) for name in self._members()]
        _check_size(len(text), sizes)
        return len(text) + sum(sizes)

    def _members(self) -> list[str]:
        return self.store.members_for(asset.file for asset in assets_of(self.lesson))

    def _text(self) -> bytes:
        try:
            content = self.lesson.model_dump(mode="json", exclude_defaults=True)
            described = {"format": FORMAT, "version": VERSION, "lesson": content}
            return json.dumps(described, ensure_ascii=False, indent=1).encode()
        except ValueError as error:
            raise LensError("The text has a broken character, which no file can hold.") from error


class Archive:
    """A `.lesson` file that is being read. `content` is the lesson, not yet checked."""

    def __init__(self, zipped: zipfile.ZipFile) -> None:
        self._zipped = zipped
        self._members = [
            member
            for member in zipped.infolist()
            if member.filename not in (MANIFEST, INK) and not member.is_dir()
        ]
        _check_size(zipped.getinfo(MANIFEST).file_size, [m.file_size for m in self._members])
        for member in zipped.infolist():
            check_inside(member.filename)
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise LensError(f"{member.filename!r} is packed by an unusual method.")
        described = json.loads(self._read(MANIFEST), parse_int=_whole_number)
        if described["format"] != FORMAT or described["version"] > VERSION:
            raise LensError("It needs a newer Linear Lens.")
        self.version: int = described["version"]
        self.content: Any = described["lesson"]

    def ink(self) -> LessonInk:
        if INK not in self._zipped.namelist():
            return {}
        limits.check(self._zipped.getinfo(INK).file_size, MOST_INK_BYTES, "bytes of ink")
        return TypeAdapter(LessonInk).validate_json(self._read(INK))

    def store(self) -> Store:
        store = Store()
        for member in self._members:
            store.put(member.filename, self._read(member.filename))
        return store

    def unpack(self, folder: Path) -> None:
        """Extract every member into a folder.

        Version 1 of the format holds raw data files, which must be on disk to be loaded.
        """
        for member in self._members:
            target = folder / PurePosixPath(member.filename)
            target.parent.mkdir(parents=True, exist_ok=True)
            with self._zipped.open(member) as source, target.open("wb") as out:
                shutil.copyfileobj(source, out)

    def _read(self, name: str) -> bytes:
        """Read a member, but no more than the size that it declares, which has been checked."""
        with self._zipped.open(name) as member:
            return member.read(self._zipped.getinfo(name).file_size)


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    """Open a `.lesson` file. Errors inside the `with` block are reported as errors in the file."""
    try:
        with zipfile.ZipFile(path) as zipped:
            yield Archive(zipped)
    except LensError as error:
        raise LensError(f"{path.name} cannot be opened. {error}") from error
    except (
        zipfile.BadZipFile, zlib.error, AttributeError, EOFError, KeyError, RuntimeError,
        TypeError, ValueError,
    ) as error:  # fmt: skip
        raise LensError(f"{path.name} is damaged, or is not a lesson.") from error


def check_inside(name: str) -> None:
    """Refuse a member's name unless it is safe to extract into a folder, on any system.

    This is stricter than `points_outside`. It also refuses what Windows treats specially: colons,
    device names, and parts that are only dots and spaces.
    """
    # Windows path rules treat both kinds of slash as separators, so use them on every system.
    path = PureWindowsPath(name)
    stems = {part.partition(".")[0].strip().upper() for part in path.parts}
    if path.anchor or ":" in name or stems & DEVICES or any(not p.strip(". ") for p in path.parts):
        raise LensError(f"{name!r} is not a plain name inside the lesson.")


def _whole_number(digits: str) -> int:
    """Parse a JSON integer, cut to twenty digits.

    That is enough for it to be reported as too large. `int` refuses thousands of digits.
    """
    return int(digits[:20])


def _check_size(text_bytes: int, sizes: list[int]) -> None:
    limits.check(text_bytes, MOST_TEXT_BYTES, "bytes of text in a lesson")
    limits.check(len(sizes), MOST_FILES, "files in a lesson")
    limits.check(sum(sizes), MOST_BYTES, "bytes of runs, data, pictures and PDFs in a lesson")
