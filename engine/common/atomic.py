"""Writing a file so that it appears whole or not at all, and never over what it must not."""

import os
import shutil
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple

from linearlens.engine.common.errors import LensError

PARTIALS = f".{'[0-9a-f]' * 32}.part"
# An empty partial file that is younger than this may be about to be locked.
NEWBORN_SECONDS = 60


class Stamp(NamedTuple):
    """What tells one content of a file from the next."""

    size: int
    modified: int
    inode: int


class ChangedOnDisk(LensError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path.name} has been changed by another window or program.")


def stamp_of(path: Path) -> Stamp | None:
    """A file's stamp, or None if there is no file to be found."""
    try:
        status = path.stat()
    except OSError:
        return None
    return Stamp(status.st_size, status.st_mtime_ns, status.st_ino)


@contextmanager
def replacing(path: Path, expected: Stamp | None = None) -> Iterator[IO[bytes]]:
    """Whatever goes wrong, an old file at `path` is left as it was.

    So is one whose stamp is not the `expected` one, if that is given.
    """
    target = path.resolve()
    partial = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        if target.exists() and not os.access(target, os.W_OK):
            raise LensError(f"Could not write {path.name}: the file is read-only.")
        _remove_abandoned(target.parent)
        with ExitStack() as lock:
            with partial.open("wb") as file:
                # A file system that has no locks can still be written to.
                with suppress(OSError):
                    lock.enter_context(_locked(partial))
                with suppress(OSError):
                    shutil.copymode(target, partial)
                yield file
                file.flush()
                os.fsync(file.fileno())
            if expected and stamp_of(target) not in (None, expected):
                raise ChangedOnDisk(path)
            partial.replace(target)
    except OSError as error:
        raise LensError(f"Could not write {path}: {error.strerror or error}.") from error
    finally:
        with suppress(OSError):
            partial.unlink()


def write_file(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


def protect_input(path: Path, source: Path) -> None:
    """Refuse to write over a file that is being read, or over one in a folder that is."""
    if path.exists() and source.exists():
        places = path.resolve(), *path.resolve().parents
        if any(place.samefile(source) for place in places):
            relation = "is in the folder" if source.is_dir() else "is the file"
            raise LensError(f"{path.name} {relation} being read. Choose another name to write.")


def _remove_abandoned(folder: Path) -> None:
    """The partial files of writers that were killed: a live writer holds a lock on its own."""
    for partial in folder.glob(PARTIALS):
        with suppress(OSError):
            status = partial.stat()
            if status.st_size or time.time() - status.st_mtime > NEWBORN_SECONDS:
                with _locked(partial):
                    partial.unlink()


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    if sys.platform == "win32":
        # Windows itself refuses to remove a file that is open.
        yield
    else:
        import fcntl

        with path.open("r+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            yield
