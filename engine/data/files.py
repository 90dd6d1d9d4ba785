"""One interface to folders, zips and tars: a list of files that can be opened."""

import csv
import gzip
import io
import lzma
import os
import re
import tarfile
import tempfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, cast

from linearlens.engine.common.arrays import Array, slices
from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress
from linearlens.engine.data import limits

GET_FORMATS = 'run pip install ".[formats]" in the Linear Lens folder'
# Marks each byte of a name that is in an unknown code page.
UNREADABLE = "\N{REPLACEMENT CHARACTER}"
_BLOCK = 1 << 22
_UTF8_FLAG = 0x800
_CLUTTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini", "icon\r", "@eadir"}
_DAMAGE = (
    *(OSError, EOFError, ValueError, OverflowError, NotImplementedError),
    *(zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError, csv.Error),
)


@dataclass(frozen=True)
class File:
    """A readable file. `parts` is its path relative to what the user opened, never a full path."""

    parts: tuple[str, ...]
    size: int
    open: Callable[[], IO[bytes]]

    @property
    def name(self) -> str:
        return self.parts[-1]

    @property
    def path(self) -> str:
        return "/".join(self.parts)

    @property
    def folders(self) -> tuple[str, ...]:
        return self.parts[:-1]

    def ends_with(self, *suffixes: str) -> bool:
        """Whether its name ends with one of these, in any letter case."""
        return self.name.casefold().endswith(suffixes)

    def head(self, count: int) -> bytes:
        with self.open() as stream:
            return stream.read(count)

    def open_unzipped(self) -> IO[bytes]:
        """The content, whether or not the file is gzipped."""
        return cast(IO[bytes], _Gunzipped(self)) if self.head(2) == b"\x1f\x8b" else self.open()


class _Gunzipped(gzip.GzipFile):
    def __init__(self, file: File) -> None:
        self._packed = file.open()
        super().__init__(fileobj=self._packed, mode="rb")

    def close(self) -> None:
        super().close()
        self._packed.close()


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Turns the many errors that libraries raise for a damaged file into one message."""
    try:
        yield
    except LensError:
        raise
    except MemoryError as error:
        raise LensError(f"There is not enough memory to open {name}.") from error
    except _DAMAGE as error:
        if isinstance(error, OSError) and error.strerror:
            raise LensError(f"Could not read {name}: {error.strerror}.") from error
        raise damaged(name) from error


class Damaged(LensError):
    """A file is cut off or corrupt. This stops the whole load, instead of skipping one item."""


def damaged(name: str) -> LensError:
    return Damaged(f"{name} is cut off or damaged.")


def fill(array: Array, stream: IO[bytes], progress: Progress) -> None:
    """Reads straight into a contiguous array, so that its bytes are never held twice."""
    flat = array.reshape(-1).view("u1")
    for part in slices(len(flat), _BLOCK, progress):
        block = flat[part]
        if stream.readinto(block) != len(block):  # type: ignore[attr-defined]
            raise EOFError


def natural(name: str) -> tuple[list[str | int], str]:
    """A sort key that puts 2 before 10 and ignores letter case."""
    pieces = re.split(r"([0-9]{1,18})", name.casefold())
    return [int(piece) if odd % 2 else piece for odd, piece in enumerate(pieces)], name


def clean_name(name: str) -> str:
    """A name as valid NFC Unicode: macOS decomposes accents, and Linux allows any bytes."""
    return unicodedata.normalize("NFC", name.encode(errors="replace").decode())


def as_path(value: object, name: str) -> Path:
    if not isinstance(value, str | os.PathLike) or not isinstance(os.fspath(value), str):
        raise LensError(f"{name} must be a path, not a {type(value).__name__}.")
    return Path(value)


def on_disk(path: Path) -> File:
    return File((clean_name(path.name),), path.stat().st_size, partial(_open, path))


def in_memory(parts: tuple[str, ...], content: bytes) -> File:
    return File(parts, len(content), partial(io.BytesIO, content))


def beside(path: Path) -> list[File]:
    """The files in the same folder as this one."""
    return [on_disk(p) for p in path.parent.iterdir() if not _is_clutter(p.name) and p.is_file()]


def in_folder(folder: Path, progress: Progress) -> list[File]:
    found: list[File] = []
    # Symbolic links are followed, except to an ancestor or to a folder that was linked before.
    linked: set[str] = set()
    waiting: list[tuple[str, tuple[str, ...]]] = [(os.path.realpath(folder), ())]
    while waiting:
        progress(0.0)
        place, parents = waiting.pop()
        with os.scandir(place) as entries:
            for entry in sorted(entries, key=lambda entry: entry.name):
                if _is_clutter(entry.name):
                    continue
                parts = (*parents, clean_name(entry.name))
                if entry.is_file():
                    found.append(File(parts, entry.stat().st_size, partial(_open, entry.path)))
                elif entry.is_dir(follow_symlinks=False):
                    waiting.append((entry.path, parts))
                elif entry.is_dir():
                    target = os.path.realpath(entry.path)
                    if target not in linked and not Path(place).is_relative_to(target):
                        linked.add(target)
                        waiting.append((target, parts))
        limits.check(len(found) + len(waiting), limits.MAX_FILES, "files")
    return found


@contextmanager
def in_zip(file: File) -> Iterator[list[File]]:
    with file.open() as stream, zipfile.ZipFile(stream) as archive:
        members = archive.infolist()
        _check_archive(len(members), sum(member.file_size for member in members))
        if any(member.flag_bits & 1 for member in members):
            raise LensError(f"{file.name} needs a password. Unpack it and open the folder.")
        yield [
            File(parts, member.file_size, partial(archive.open, member))
            for member in members
            if (parts := _member_parts(_zipped_name(member)))
        ]


@contextmanager
def in_tar(file: File, progress: Progress) -> Iterator[list[File]]:
    """Unpack a tar, which can only be read in order, into numbered temporary files."""
    with tempfile.TemporaryDirectory(prefix="linearlens-") as spill:
        found: list[File] = []
        unpacked = 0
        with file.open() as stream, tarfile.open(fileobj=stream) as archive:
            for number, member in enumerate(archive):
                unpacked += member.size
                _check_archive(number + 1, unpacked)
                parts = _member_parts(member.name)
                if parts and member.isfile() and (content := archive.extractfile(member)):
                    path = Path(spill, str(number))
                    with path.open("wb") as out:
                        while block := content.read(_BLOCK):
                            out.write(block)
                            progress(stream.tell() / file.size)
                    found.append(File(parts, member.size, partial(_open, path)))
            # tarfile stops silently at a truncation or a bad header, so check that only zeros
            # remain. Reading to the end also makes gzip verify its checksum.
            rest = {
                any(block.strip(b"\0"))
                for block in iter(partial(archive.fileobj.read, _BLOCK), b"")
            }
            if rest != {False}:
                raise EOFError
        yield found


def _open(path: str | Path) -> IO[bytes]:
    return Path(path).open("rb")


def _check_archive(files: int, unpacked: int) -> None:
    limits.check(files, limits.MAX_FILES, "files")
    limits.check(unpacked, limits.MAX_UNPACKED_BYTES, "bytes once unpacked")


def _is_clutter(name: str) -> bool:
    return name.startswith(".") or name.casefold() in _CLUTTER


def _zipped_name(member: zipfile.ZipInfo) -> str:
    """Decode a member's name. If its code page is unknown, bytes become `UNREADABLE` plus hex."""
    has_second_name = member.filename != member.orig_filename.replace(os.sep, "/")
    if member.flag_bits & _UTF8_FLAG or has_second_name:
        return member.filename
    raw = member.orig_filename.encode("cp437")
    try:
        # macOS writes UTF-8 names without saying so.
        return raw.decode()
    except UnicodeDecodeError:
        # Explorer uses the local code page, in which a backslash may be half of a character.
        unknown = rb"[\x80-\xff\\]" if b"/" in raw else rb"[\x80-\xff]"
        return re.sub(unknown, lambda byte: (UNREADABLE + byte[0].hex()).encode(), raw).decode()


def _member_parts(name: str) -> tuple[str, ...]:
    """The path of an archive's member; empty for a folder or for clutter."""
    *folders, last = clean_name(name).replace("\\", "/").split("/")
    parts = (*(folder for folder in folders if folder not in ("", ".", "..")), last)
    return () if not last or any(map(_is_clutter, parts)) else parts
