"""Which reader a path needs."""

from dataclasses import replace
from pathlib import Path

from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress, portion
from linearlens.engine.data import files
from linearlens.engine.data.dataset import Skipped
from linearlens.engine.data.files import File
from linearlens.engine.data.listing import listing
from linearlens.engine.data.readers import arrays, cifar, idx, image_folder, npz
from linearlens.engine.data.readers.containers import CONTAINER_SUFFIXES, arrays_in
from linearlens.engine.data.readers.folder_layout import is_picture
from linearlens.engine.data.readers.names import split_named
from linearlens.engine.data.readers.tables import opening
from linearlens.engine.data.readers.tables.joining import as_splits
from linearlens.engine.data.readers.tables.opening import SeveralFiles
from linearlens.engine.data.readers.unread import refuse_known
from linearlens.engine.data.source import Reading, Source

_ZIPS = (".zip", ".npz", ".tm")
_TARS = (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
# A folder may hold an archive, and an archive an npz, but archives go no deeper.
_DEEPEST = 2


def read_path(path: Path, reading: Reading, progress: Progress) -> Source:
    with files.reading(files.clean_name(path.name)):
        if path.is_dir():
            return _read_many(files.in_folder(path, progress), reading, progress, 0)
        if not path.is_file():
            raise LensError(f"{files.clean_name(path.name)} is not an ordinary file or folder.")
        file = files.on_disk(path)
        if cifar.is_part(file):
            if not (parts := cifar.find(files.beside(path))):
                raise LensError(f"{file.name} has none of CIFAR's training files beside it.")
            return cifar.read(parts, reading, progress)
        if idx.is_part(file):
            parts = [other for other in files.beside(path) if idx.is_part(other)]
            parts = [other for other in parts if idx.family(other) == idx.family(file)]
            return _read_many(parts, reading, progress, 0)
        return _read_one(file, lambda: files.in_folder(path.parent, progress), reading, progress, 0)


def _read_one(
    file: File, nearby: opening.Nearby, reading: Reading, progress: Progress, depth: int
) -> Source:
    name = file.name.casefold()
    head = file.head(512)
    if not head:
        raise LensError(f"{file.name} is empty.")
    if not name.endswith(_TARS):
        refuse_known(file)
    if head.lstrip(b"\xef\xbb\xbf \t\r\n").lower().startswith((b"<!doctype", b"<html", b"<?xml")):
        raise LensError(f"{file.name} is a web page, not data: perhaps a download's error page.")
    if is_picture(file):
        raise LensError(f"{file.name} is one picture. Open a folder with a subfolder per class.")
    if npz.is_array(file):
        raise LensError(f"{file.name} is one array. Open an npz or a folder with X and y.")
    if name.endswith(CONTAINER_SUFFIXES) or head.startswith(b"\x89HDF"):
        reading.accept()
        return arrays.read(arrays_in(file), progress)
    if not name.endswith(opening.WORKBOOKS):
        if head.startswith(b"PK\x03\x04") or name.endswith(_ZIPS):
            with files.in_zip(file) as members:
                source = _read_many(members, reading, progress, depth + 1)
            _check_names(source, file, members)
            return source
        if name.endswith(_TARS) or _is_tar(file):
            with files.in_tar(file, portion(progress, 0, 0.7)) as members:
                return _read_many(members, reading, portion(progress, 0.7, 1), depth + 1)
    return opening.read_one(file, nearby, reading, progress)


def _check_names(source: Source, archive: File, members: list[File]) -> None:
    """A picture's name may be unreadable, but not a class's."""
    garbled = [name for name in source.class_names if files.UNREADABLE in name]
    if garbled and any(files.UNREADABLE in member.path for member in members):
        raise LensError(
            f"{archive.name} names its classes in a local code page, and does not say which. "
            "Unpack it on a computer set to its language, and open the folder."
        )


def _is_tar(file: File) -> bool:
    with file.open_unzipped() as stream:
        return stream.read(263)[257:] in (b"ustar\x00", b"ustar ")


def _read_many(found: list[File], reading: Reading, progress: Progress, depth: int) -> Source:
    if parts := cifar.find(found):
        return cifar.read(parts, reading, progress)
    if parts := [file for file in found if idx.is_part(file)]:
        reading.accept()
        return idx.read(parts, progress)

    def ending(*suffixes: str) -> list[File]:
        return [file for file in found if file.ends_with(*suffixes)]

    pictures = list(filter(is_picture, found))
    loose = ending(".npy")
    tables = ending(*opening.TABLE_SUFFIXES)
    containers = ending(*CONTAINER_SUFFIXES)
    others = tables + containers + (ending(*_ZIPS, *_TARS) if depth < _DEEPEST else [])
    # A figure or two beside a table does not make an image folder.
    if len({file.folders for file in pictures}) > 1 or len(pictures) > 2 * len(others + loose):
        source = opening.read_beside(tables, found, reading, progress)
        return source or image_folder.read(found, reading, progress)
    if loose:
        reading.accept()
        return arrays.read(list(map(npz.stored, loose)), progress)
    if len(others) == 1:
        with files.reading(others[0].name):
            return _read_one(others[0], lambda: found, reading, progress, depth)
    if splits := as_splits([file.path for file in tables]):
        used = [file for file in tables if file.path in splits]
        return _listing_rest(opening.read_splits(used, reading, progress), others, used)
    used = [
        file for file in containers + ending(".npz") if split_named(file.name) and file in others
    ]
    if len({split_named(file.name) for file in used}) == len(used) > 1:
        reading.accept()
        stored = []
        for file in used:
            stored += npz.arrays_in(file) if file.ends_with(".npz") else arrays_in(file)
        return _listing_rest(arrays.read(stored, progress), others, used)
    if others:
        names = listing(sorted(file.name for file in others))
        advice = "Unpack it first. " if depth else ""
        raise SeveralFiles(f"This holds several data files ({names}). {advice}Open one of them.")
    if found:
        refuse_known(max(found, key=lambda file: file.size))
    raise LensError("This holds no pictures, tables or arrays, and no CIFAR or IDX files.")


def _listing_rest(source: Source, found: list[File], used: list[File]) -> Source:
    rest = [Skipped(file.path, "not one of the splits") for file in found if file not in used]
    return replace(source, skipped=(*source.skipped, *rest))
