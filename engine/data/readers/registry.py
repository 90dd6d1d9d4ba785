"""The table of readers. The first one that takes a source reads it."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress, portion
from linearlens.engine.data import files
from linearlens.engine.data.dataset import Skipped
from linearlens.engine.data.files import File
from linearlens.engine.data.listing import listing
from linearlens.engine.data.options import TEXT_OPTIONS
from linearlens.engine.data.readers import arrays, cifar, containers, idx, image_folder, npz
from linearlens.engine.data.readers.folder_layout import is_picture, is_teachable_machine
from linearlens.engine.data.readers.names import split_named
from linearlens.engine.data.readers.tables import arff, libsvm, opening, parquet, text, workbook
from linearlens.engine.data.readers.tables.joining import as_splits
from linearlens.engine.data.readers.tables.opening import SeveralFiles
from linearlens.engine.data.readers.tables.table import Table
from linearlens.engine.data.readers.unread import refuse_known, refuse_non_data
from linearlens.engine.data.source import ReadContext, Source, SourceChoices

_ZIPS = (".zip", ".npz", ".tm")
_TARS = (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
# In a folder, only these count as tables. A file that is opened by itself may have any name.
TABLE_SUFFIXES = (
    *(".csv", ".tsv", ".csv.gz", ".tsv.gz", ".tab", ".data", ".test", ".arff", ".arff.gz"),
    *(".libsvm", ".svm", ".svmlight", ".parquet", *workbook.SUFFIXES),
)
DATA_SUFFIXES = (*TABLE_SUFFIXES, *containers.SUFFIXES, *_ZIPS, *_TARS, ".txt", ".dat")
# A folder may hold an archive, and an archive an npz, but archives go no deeper.
_DEEPEST = 2


@dataclass(frozen=True)
class Contents:
    """What the user opened: the files of a folder or an archive, or one file."""

    files: list[File]
    # For one file, this lists the files around it, in case it is a table that names pictures.
    nearby: opening.Nearby | None = None
    # How many archives it is inside.
    depth: int = 0

    def ending(self, *suffixes: str) -> list[File]:
        return [file for file in self.files if file.ends_with(*suffixes)]

    @cached_property
    def data_files(self) -> list[File]:
        """The files that could each be a dataset."""
        if self.nearby:
            return self.files
        archives = (*_ZIPS, *_TARS) if self.depth < _DEEPEST else ()
        return self.ending(*TABLE_SUFFIXES, *containers.SUFFIXES, *archives)


@dataclass(frozen=True)
class Reader:
    """A format, or a way of laying out a folder."""

    name: str
    takes: Callable[[Contents], object]
    read: Callable[[Contents, ReadContext, Progress], Source]


@dataclass(frozen=True)
class TableReader:
    """A format of table. It only parses, as every table becomes examples in the same way."""

    name: str
    takes_file: Callable[[File], bool]
    parse: Callable[[File, ReadContext, Progress], Table]
    # The options that it takes besides `label` and `roles`.
    options: tuple[str, ...] = ()

    def takes(self, contents: Contents) -> bool:
        return _one_file(self.takes_file)(contents)

    def read(self, contents: Contents, context: ReadContext, progress: Progress) -> Source:
        nearby = contents.nearby or (lambda: contents.files)
        return opening.read_one(contents.data_files[0], nearby, parse_table, context, progress)


def read_path(path: Path, context: ReadContext, progress: Progress) -> Source:
    with files.reading(files.clean_name(path.name)):
        return context.finish(_read(_contents_of(path, progress), context, progress))


def parse_table(file: File, context: ReadContext, progress: Progress) -> Table:
    def parse() -> tuple[Table, SourceChoices]:
        reader = next(r for r in READERS if isinstance(r, TableReader) and r.takes_file(file))
        context.choices = SourceChoices(applicable={"label", "roles", *reader.options})
        return reader.parse(file, context, progress), context.choices

    with files.reading(file.name):
        table, choices = context.remembered(("table", file.path, context.options.sheet), parse)
    context.choices = deepcopy(choices)
    return table


def _contents_of(path: Path, progress: Progress) -> Contents:
    """The files to read for a path. Opening one CIFAR or IDX file opens its whole set."""
    if path.is_dir():
        return Contents(files.in_folder(path, progress))
    if not path.is_file():
        raise LensError(f"{files.clean_name(path.name)} is not an ordinary file or folder.")
    file = files.on_disk(path)
    if cifar.is_part(file):
        if not (parts := cifar.find(files.beside(path))):
            raise LensError(f"{file.name} has none of CIFAR's training files beside it.")
        return Contents(parts)
    if idx.is_part(file):
        parts = idx.find(files.beside(path))
        return Contents([part for part in parts if idx.family(part) == idx.family(file)])
    return Contents([file], lambda: files.in_folder(path.parent, progress))


def _read(contents: Contents, context: ReadContext, progress: Progress) -> Source:
    if len(contents.files) == len(contents.data_files) == 1:
        refuse_non_data(contents.files[0])
    for reader in READERS:
        if reader.takes(contents):
            return reader.read(contents, context, progress)
    if contents.data_files:
        names = listing(sorted(file.name for file in contents.data_files))
        advice = "Unpack it first. " if contents.depth else ""
        raise SeveralFiles(f"This holds several data files ({names}). {advice}Open one of them.")
    if contents.files:
        refuse_known(max(contents.files, key=lambda file: file.size))
    raise LensError("This holds no pictures, tables or arrays, and no CIFAR or IDX files.")


def _one_file(takes_file: Callable[[File], bool]) -> Callable[[Contents], bool]:
    """A test for a format that is one file, which may be alone in a folder or an archive."""
    return lambda contents: len(contents.data_files) == 1 and takes_file(contents.data_files[0])


def _holds_pictures(contents: Contents) -> bool:
    """Whether this is a folder of pictures. A figure or two beside a table does not make it one."""
    pictures = list(filter(is_picture, contents.files))
    others = contents.data_files + contents.ending(".npy")
    return len({file.folders for file in pictures}) > 1 or len(pictures) > 2 * len(others)


def _read_pictures(contents: Contents, context: ReadContext, progress: Progress) -> Source:
    tables = contents.ending(*TABLE_SUFFIXES)
    source = opening.read_beside(tables, contents.files, parse_table, context, progress)
    return source or image_folder.read(contents.files, context, progress)


def _read_npy(contents: Contents, context: ReadContext, progress: Progress) -> Source:
    return arrays.read(list(map(npz.stored, contents.ending(".npy"))), context, progress)


def _read_container(contents: Contents, context: ReadContext, progress: Progress) -> Source:
    return arrays.read(containers.arrays_in(contents.data_files[0]), context, progress)


def _is_zip(file: File) -> bool:
    is_zip = file.ends_with(*_ZIPS) or file.head(4) == b"PK\x03\x04"
    return is_zip and not workbook.is_workbook(file)


def _read_zip(contents: Contents, context: ReadContext, progress: Progress) -> Source:
    archive = contents.data_files[0]
    with files.reading(archive.name), files.in_zip(archive) as members:
        source = _read(Contents(members, depth=contents.depth + 1), context, progress)
    # An undecodable name does no harm to a picture, but it does to a class.
    is_garbled = any(files.UNREADABLE in name for name in source.class_names)
    if is_garbled and any(files.UNREADABLE in member.path for member in members):
        raise LensError(
            f"{archive.name} names its classes in a local code page, and does not say which. "
            "Unpack it on a computer set to its language, and open the folder."
        )
    return source


def _is_tar(file: File) -> bool:
    if file.ends_with(*_TARS):
        return True
    with files.reading(file.name), file.open_unzipped() as stream:
        return stream.read(263)[257:] in (b"ustar\x00", b"ustar ")


def _read_tar(contents: Contents, context: ReadContext, progress: Progress) -> Source:
    archive = contents.data_files[0]
    with files.reading(archive.name), files.in_tar(archive, portion(progress, 0, 0.7)) as members:
        inside = Contents(members, depth=contents.depth + 1)
        return _read(inside, context, portion(progress, 0.7, 1))


def _split_tables(contents: Contents) -> list[File]:
    tables = contents.ending(*TABLE_SUFFIXES)
    splits = as_splits([file.path for file in tables])
    return [file for file in tables if file.path in splits]


def _read_split_tables(contents: Contents, context: ReadContext, progress: Progress) -> Source:
    used = _split_tables(contents)
    return _listing_rest(opening.read_splits(used, parse_table, context, progress), contents, used)


def _split_arrays(contents: Contents) -> list[File]:
    holders = (file for file in contents.data_files if file.ends_with(".npz", *containers.SUFFIXES))
    used = [file for file in holders if split_named(file.name)]
    return used if len({split_named(file.name) for file in used}) == len(used) > 1 else []


def _read_split_arrays(contents: Contents, context: ReadContext, progress: Progress) -> Source:
    used = _split_arrays(contents)
    stored = []
    for file in used:
        stored += npz.arrays_in(file) if file.ends_with(".npz") else containers.arrays_in(file)
    return _listing_rest(arrays.read(stored, context, progress), contents, used)


def _listing_rest(source: Source, contents: Contents, used: list[File]) -> Source:
    """The source, with the data files that were not used listed as skipped."""
    rest = [Skipped(f.path, "not one of the splits") for f in contents.data_files if f not in used]
    return replace(source, skipped=(*source.skipped, *rest))


def _of_files(
    name: str,
    takes: Callable[[list[File]], object],
    read: Callable[[list[File], ReadContext, Progress], Source],
) -> Reader:
    """A reader that needs nothing but the list of files."""
    return Reader(
        name,
        lambda contents: takes(contents.files),
        lambda contents, context, progress: read(contents.files, context, progress),
    )


READERS: tuple[Reader | TableReader, ...] = (
    _of_files("CIFAR", cifar.find, cifar.read),
    _of_files("IDX", idx.find, idx.read),
    _of_files("Teachable Machine", is_teachable_machine, image_folder.read_teachable_machine),
    Reader("Pictures", _holds_pictures, _read_pictures),
    Reader("NumPy arrays", lambda contents: contents.ending(".npy"), _read_npy),
    Reader("MAT or HDF5", _one_file(containers.is_container), _read_container),
    Reader("zip", _one_file(_is_zip), _read_zip),
    Reader("tar", _one_file(_is_tar), _read_tar),
    TableReader("Workbook", workbook.is_workbook, workbook.read, workbook.OPTIONS),
    TableReader("Parquet", parquet.is_parquet, parquet.read),
    TableReader("ARFF", arff.is_arff, arff.read, ("encoding",)),
    TableReader("LIBSVM", libsvm.is_libsvm, libsvm.read, ("encoding",)),
    TableReader("Delimited text", lambda _: True, text.read, TEXT_OPTIONS),
    Reader("A table for each split", _split_tables, _read_split_tables),
    Reader("Arrays for each split", _split_arrays, _read_split_arrays),
)
