"""Atomic file writes: a file appears whole or not at all.

A write never replaces one of the user's inputs, or a file of another kind. `tests/test_writes.py`
fails on code that writes a file in any other way, apart from the scratch files that it lists.
"""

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
from linearlens.engine.common.file_kinds import kind_by_content, kind_by_name, kind_of_file, name_of

# The glob pattern of the temporary files that `replacing` writes to.
PARTIALS = f".{'[0-9a-f]' * 32}.part"
# An empty partial file younger than this is not removed: its writer may be about to lock it.
NEWBORN_SECONDS = 60
# The app's own files may be saved in a data folder, and do not count as protected input.
OWN_KINDS = ("lens", "lesson", "json")

# The files and folders that this process has read as input, and the files it has written since.
_inputs: set[Path] = set()
_outputs: set[Path] = set()


class Stamp(NamedTuple):
    """A file's size, time and inode, which are enough to notice that it has been changed."""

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


def protect_input(source: Path) -> None:
    """From now on, refuse to write over this file, or over the files now in this folder."""
    source = source.resolve()
    _inputs.add(source)
    _outputs.difference_update([path for path in list(_outputs) if path.is_relative_to(source)])


def check_target(path: Path, kind: str) -> None:
    """Raise a `LensError` if a file of this kind, such as "csv", may not be written to `path`.

    Every write checks this itself. Call it before long work, so that a refusal comes at once.
    """
    try:
        target = path.resolve()
        _check_writable(path, target)
        if target.exists() and target.stat().st_size:
            _check_replaceable(path, target, kind)
    except OSError as error:
        raise _write_error(path, error) from error


def write_file(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


@contextmanager
def replacing(path: Path, expected: Stamp | None = None) -> Iterator[IO[bytes]]:
    """Open a temporary file, which takes the place of `path` once the block ends without error.

    An existing file is left as it was if anything fails, if `check_target` refuses, or if its stamp
    differs from a given `expected`. An `OSError` is raised as a `LensError`.
    """
    target = path.resolve()
    partial = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        _check_writable(path, target)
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
            if target.exists():
                check_target(path, kind_by_content(partial) or kind_by_name(path))
            partial.replace(target)
            _outputs.add(target)
    except OSError as error:
        raise _write_error(path, error) from error
    finally:
        with suppress(OSError):
            partial.unlink()


def _write_error(path: Path, error: OSError) -> LensError:
    return LensError(f"Could not write {path}: {error.strerror or error}.")


def _check_writable(path: Path, target: Path) -> None:
    if not target.parent.is_dir():
        raise LensError(f"Could not write {path}: its folder does not exist.")
    if target.exists() and not target.is_file():
        raise LensError(f"Could not write {path}: it is a folder or a device, not a file.")
    if target.exists() and not os.access(target, os.W_OK):
        raise LensError(f"Could not write {path.name}: the file is read-only.")


def _check_replaceable(path: Path, target: Path, kind: str) -> None:
    if kind_of_file(target) != kind:
        raise LensError(
            f"{path.name} is not {name_of(kind)}, so it is not replaced. Choose another name."
        )
    if kind in OWN_KINDS or target in _outputs:
        return
    # A copy, as another thread may be loading data.
    for source in list(_inputs):
        if source.exists() and any(place.samefile(source) for place in (target, *target.parents)):
            relation = "is in the folder" if source.is_dir() else "is the file"
            raise LensError(f"{path.name} {relation} being read. Choose another name to write.")


def _remove_abandoned(folder: Path) -> None:
    """Remove partial files left by killed writers. A live writer's file is locked, so stays."""
    for partial in folder.glob(PARTIALS):
        with suppress(OSError):
            status = partial.stat()
            if status.st_size or time.time() - status.st_mtime > NEWBORN_SECONDS:
                with _locked(partial):
                    partial.unlink()


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """Hold an exclusive lock on a file. Raises `OSError` if it is locked already."""
    if sys.platform == "win32":
        # Windows itself refuses to remove a file that is open.
        yield
    else:
        import fcntl

        with path.open("r+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            yield
