"""A lesson as one file: a zip of its description, and of the runs, data and pictures it names."""

import json
import shutil
import zipfile
import zlib
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

from linearlens.engine.common.atomic import Stamp, replacing, stamp_of
from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress, silent
from linearlens.engine.data import limits
from linearlens.gui.lessons.assets import files_of, files_under
from linearlens.gui.lessons.model import Lesson

SUFFIX = ".lesson"
MANIFEST = "lesson.json"
FORMAT = "linearlens-lesson"
VERSION = 1
MOST_TEXT_BYTES = 1_000_000
MOST_BYTES = 1_000_000_000
MOST_FILES = 20_000
# Windows takes these for devices, with any suffix.
DEVICES = {
    "CON",
    "PRN",
    "AUX",
    "NUL",
    *(f"{port}{n}" for port in ("COM", "LPT") for n in range(10)),
}


def pack(
    path: Path,
    lesson: Lesson,
    folder: Path,
    progress: Progress = silent,
    expected: Stamp | None = None,
) -> Stamp | None:
    """Only what the lesson names goes in. Returns the new file's stamp."""
    content = lesson.model_dump(mode="json", exclude_defaults=True)
    described = {"format": FORMAT, "version": VERSION, "lesson": content}
    text = json.dumps(described, ensure_ascii=False, indent=1).encode()
    files = sorted({file for name in files_of(lesson) for file in files_under(folder / name)})
    check_size(len(text), [file.stat().st_size for file in files])
    with replacing(path, expected) as out, zipfile.ZipFile(out, "w") as archive:
        archive.writestr(MANIFEST, text, zipfile.ZIP_DEFLATED)
        for index, file in enumerate(files):
            progress(index / len(files))
            archive.write(file, file.relative_to(folder).as_posix())
    return stamp_of(path)


def unpack(path: Path, folder: Path) -> Any:
    """Writes plain files into an empty folder, and returns the lesson's unchecked content."""
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = archive.getinfo(MANIFEST)
            members = [m for m in archive.infolist() if m is not manifest and not m.is_dir()]
            # No member is read past the size that it declares.
            check_size(manifest.file_size, [member.file_size for member in members])
            for member in archive.infolist():
                check_inside(member.filename)
                if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise LensError(f"{member.filename!r} is packed by an unusual method.")
            with archive.open(manifest) as source:
                described = json.loads(source.read(MOST_TEXT_BYTES))
            if described["format"] != FORMAT or described["version"] > VERSION:
                raise LensError("It needs a newer Linear Lens.")
            for member in members:
                target = folder / PurePosixPath(member.filename)
                target.parent.mkdir(parents=True, exist_ok=True)
                with archive.open(member) as source, target.open("wb") as out:
                    shutil.copyfileobj(source, out)
            return described["lesson"]
    except LensError as error:
        raise LensError(f"{path.name} cannot be opened. {error}") from error
    except (
        zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, TypeError, ValueError
    ) as error:  # fmt: skip
        raise LensError(f"{path.name} is damaged, or is not a lesson.") from error


def check_inside(name: str) -> None:
    # Windows' rules know both kinds of slash, and so serve on every system.
    path = PureWindowsPath(name)
    stems = {part.partition(".")[0].strip().upper() for part in path.parts}
    if path.anchor or ":" in name or stems & DEVICES or any(not p.strip(". ") for p in path.parts):
        raise LensError(f"{name!r} is not a plain name inside the lesson.")


def check_size(text_bytes: int, sizes: list[int]) -> None:
    limits.check(text_bytes, MOST_TEXT_BYTES, "bytes of text in a lesson")
    limits.check(len(sizes), MOST_FILES, "files in a lesson")
    limits.check(sum(sizes), MOST_BYTES, "bytes of runs, data and pictures in a lesson")
