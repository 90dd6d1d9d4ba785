"""Loads a `Dataset` from a built-in name, a path or a pair of arrays."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from importlib import resources
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from pydantic import ValidationError

from linearlens.engine.common import checks
from linearlens.engine.common.arrays import Pixels
from linearlens.engine.common.atomic import protect_input
from linearlens.engine.common.errors import LensError, describe
from linearlens.engine.common.progress import Progress, portion, silent
from linearlens.engine.data import cache, files, limits
from linearlens.engine.data.batch_size import batch_presets
from linearlens.engine.data.catalog import BUILTINS, builtin_named, resembled
from linearlens.engine.data.dataset import Copy, Dataset, Split
from linearlens.engine.data.derived import PHOTO_SIDE, Derived
from linearlens.engine.data.encoding import encode
from linearlens.engine.data.fingerprints import fingerprint
from linearlens.engine.data.listing import listing
from linearlens.engine.data.networks import is_network, keep_copy
from linearlens.engine.data.options import LoadOptions, Role
from linearlens.engine.data.readers.labelled import from_memory
from linearlens.engine.data.readers.registry import TABLE_SUFFIXES, parse_table, read_path
from linearlens.engine.data.readers.tables.roles import label_choices
from linearlens.engine.data.selection import at_size, select
from linearlens.engine.data.source import ReadContext, Source, refuse_other_options
from linearlens.engine.data.splits import assemble, sized

Reader: TypeAlias = Callable[[Path, LoadOptions, Progress], Source]


class NotDownloaded(LensError):
    """The built-in dataset `name` must be downloaded, or a copy of it opened, first."""

    def __init__(self, name: str, problem: str = "is not on this computer yet") -> None:
        super().__init__(
            f"{BUILTINS[name].title} {problem}. "
            f"Run `linearlens data {name} --download`, or open a copy of it."
        )
        self.name = name


def load_dataset(
    source: str | os.PathLike[str] | tuple[ArrayLike, ArrayLike],
    *,
    label: str | None = None,
    image_size: int | None = None,
    classes: Sequence[str] | None = None,
    per_class: int | None = None,
    roles: Mapping[str, Role] | None = None,
    val_size: float | str | None = None,
    test_size: float | str | None = None,
    class_level: int | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    header_row: int | None = None,
    picture_shape: Sequence[int] | str | None = None,
    column_major: bool | None = None,
    whole_picture: bool | None = None,
    progress: Progress = silent,
) -> Dataset:
    """Loads a dataset. It never uses the network or changes a file.

    Parameters
    ----------
    source
        A name in `BUILTINS`, the path of a file or folder, or a pair of arrays `(X, y)`.
    label, roles
        A table's label column, and what other columns are for.
    image_size, whole_picture
        The side of square images, and whether to fit each whole picture instead of cropping it.
    classes, per_class
        The classes to keep, and the most training examples to keep of each.
    val_size, test_size
        The share or the count of examples to hold out.
    class_level, sheet
        The depth of the class folders, from 1, and a workbook's sheet.
    encoding, delimiter, decimal
        How text is read. Each is guessed unless it is given.
    header_row
        The line that names the columns, from 1, or 0 if there is none.
    picture_shape, column_major
        The (height, width) or (height, width, channels) that rows of numbers fold into, and
        whether they were unrolled column by column. `"none"` keeps them as rows.
    progress
        A function that is called with the fraction done.

    Examples
    --------
    >>> X = np.arange(120).reshape(20, 6)
    >>> load_dataset((X, [0, 1] * 10), picture_shape=(2, 3), val_size=4)
    <Dataset 'Arrays': 2 classes, shape (2, 3, 1), 16 train, 4 val, 0 test>
    """
    given = {name: value for name, value in locals().items() if name in LoadOptions.model_fields}
    try:
        options = LoadOptions.model_validate(given)
    except ValidationError as error:
        raise LensError(describe(error)) from error
    checks.function(progress, "progress")
    if not isinstance(source, tuple | list):
        return load(source, options, _read, progress)
    _check_size(options)
    return _built("Arrays", from_memory(source, ReadContext(options)), options, progress)


def load(
    source: str | os.PathLike[str], options: LoadOptions, read: Reader, progress: Progress
) -> Dataset:
    """Load a built-in name or a path. `read` reads the files, so that a caller can cache them."""
    _check_size(options)
    if not isinstance(source, str) or source not in BUILTINS:
        return _load_path(_existing(source), options, read, progress)
    refuse_other_options(options)
    entry = BUILTINS[source]
    if entry.make:
        data = narrowed(entry.make(), options, progress)
    elif entry.needs_download:
        data = _load_downloaded(source, options, read, progress)
    else:
        bundled = resources.files("linearlens.resources") / "data" / f"{source}.npz"
        with resources.as_file(bundled) as path:
            data = _from_builtin_file(source, read(path, options, silent), options, progress)
    return replace(data, name=entry.title, builtin=source, copy_of=None)


def narrowed(data: Dataset, options: LoadOptions, progress: Progress) -> Dataset:
    """Apply options to data that is already split and encoded. Its arrays may be overwritten."""
    if data.raw and options != LoadOptions():
        raise LensError("A worked example is fixed: it has no classes, counts or size to choose.")
    if options.val_size is not None or options.test_size is not None:
        train, val, test = sized(data.splits, np.arange(len(data.train)), data.class_names, options)
        data = replace(data, train=train, val=val, test=test)
    # Rows move, so any corrections become part of the data.
    data = replace(data, corrections=(), original=None)
    data = at_size(select(data, options), options, progress)
    progress(1.0)
    return data


def table_columns(path: str | os.PathLike[str], progress: Progress = silent) -> list[str]:
    """The columns of the table in the file at `path`, with the likeliest label first.

    The list is empty for any other kind of source. `progress` is called with the fraction done.

    >>> _ = Path("pets.csv").write_text("mass,species\\n4.5,cat\\n20.5,dog\\n3.5,cat\\n9.5,dog")
    >>> table_columns("pets.csv")
    ['species', 'mass']
    """
    checks.function(progress, "progress")
    if isinstance(path, str) and path in BUILTINS:
        return []
    found = _existing(path)
    if not found.is_file() or not found.name.casefold().endswith((*TABLE_SUFFIXES, ".txt")):
        return []
    return label_choices(parse_table(files.on_disk(found), ReadContext(), progress))


def remember_copy(
    name: str, path: str | os.PathLike[str], progress: Progress = silent
) -> Dataset | None:
    """Checks that `path` holds the built-in dataset `name`, which from then on loads from there.

    It returns the dataset. `progress` is called with the fraction done. For `"resnet18"`, `path` is
    the file of that network's weights, which is copied to the cache, and nothing is returned.

    >>> try:
    ...     data = remember_copy("cifar10", "cifar-10-batches-py")
    ... except LensError:
    ...     print("There is no whole copy here.")
    There is no whole copy here.
    """
    checks.function(progress, "progress")
    if is_network(name):
        keep_copy(name, files.as_path(path, "path").expanduser())
        return None
    entry = builtin_named(name)
    data = _load_path(_existing(path), LoadOptions(), _read, progress)
    if not data.copy_of or data.copy_of.builtin != name:
        raise LensError(f"{data.name} is not a whole copy of {entry.title}.")
    if entry.fingerprint not in (None, fingerprint(data)):
        raise LensError(f"This copy differs from the published {entry.title}.")
    try:
        cache.note_copy(name, data.copy_of.path, fingerprint(data))
    except OSError as error:
        raise LensError(f"Could not remember this copy: {describe(error)}.") from error
    return replace(data, builtin=name, copy_of=None)


def _check_size(options: LoadOptions) -> None:
    limits.check(options.image_size or 0, limits.MAX_IMAGE_SIZE, "pixels along an image's side")


def _existing(source: object) -> Path:
    if not isinstance(source, str | os.PathLike):
        raise LensError(
            "The source must be a built-in name, a path or a pair (X, y), not a "
            f"{type(source).__name__}."
        )
    text = os.fsdecode(source)
    path = Path(os.path.abspath(os.path.expanduser(text)))  # noqa: PTH100, PTH111
    if not text or not os.path.exists(path):  # noqa: PTH110
        raise LensError(
            f"{text!r} is not a file or folder that exists, nor a built-in dataset: "
            f"{listing(BUILTINS, 'or')}."
        )
    return path


def _read(path: Path, options: LoadOptions, progress: Progress) -> Source:
    return read_path(path, ReadContext(options), progress)


def _built(name: str, source: Source, options: LoadOptions, progress: Progress) -> Dataset:
    """Make a dataset from a source.

    The splits are chosen before anything is learnt from the values.
    """
    data = select(assemble(name, source, options), options)
    data = at_size(encode(data, source.high_bit_depth), options, progress)
    _refuse_identical_pictures(data)
    progress(1.0)
    return replace(data, presets=batch_presets(len(data.train)))


def _refuse_identical_pictures(data: Dataset) -> None:
    first = data.train.x[0]
    pictures = (picture for split in data.splits.values() for picture in split.x)
    if data.is_images and all(np.array_equal(picture, first) for picture in pictures):
        raise LensError(
            "All the pictures come out the same, so there is nothing to learn. If they differ "
            "only near their edges, fit the whole picture instead of cropping it."
        )


def _stages(options: LoadOptions, progress: Progress) -> tuple[Progress, Progress]:
    """The callbacks for reading, and for what follows."""
    share = 0.95 if options.image_size is None else 0.6
    return portion(progress, 0, share), portion(progress, share, 1)


def _load_path(path: Path, options: LoadOptions, read: Reader, progress: Progress) -> Dataset:
    first, then = _stages(options, progress)
    source = read(path, options, first)
    protect_input(path)
    if name := resembled(source):
        return replace(_from_builtin_file(name, source, options, then), copy_of=Copy(name, path))
    data = _built(files.clean_name(path.name) or "Data", source, options, then)
    if not source.is_reduced:
        return data
    derived = Derived(_named_images(data.splits.values()), partial(_read_photos, path, options))
    return replace(data, derived=derived)


def _read_photos(
    path: Path, options: LoadOptions, names: Collection[str], progress: Progress
) -> dict[str, Pixels]:
    if not path.exists():
        raise LensError(f"{files.clean_name(path.name)} has moved or gone. Open the data again.")
    larger = options.model_copy(update={"image_size": PHOTO_SIDE})
    source = read_path(path, ReadContext(larger, wanted_files=names), progress)
    return {name: image for image, name in _named_images(source.parts.values())}


def _named_images(splits: Iterable[Split]) -> Iterator[tuple[Pixels, str]]:
    for split in splits:
        if split.names is not None:
            yield from zip(split.x, split.names, strict=True)


def _from_builtin_file(
    name: str, source: Source, options: LoadOptions, progress: Progress
) -> Dataset:
    entry = BUILTINS[name]
    if len(entry.class_names) == len(source.class_names):
        source = replace(source, class_names=list(entry.class_names))
    return _built(entry.title, source, options, progress)


def _load_downloaded(name: str, options: LoadOptions, read: Reader, progress: Progress) -> Dataset:
    """Load a dataset from the cache, else the user's own copy, else the app's data folder."""
    problem = NotDownloaded(name)
    source = None
    plain = LoadOptions()
    first, then = _stages(options, progress)
    if cache.downloaded_path(name).is_file():
        try:
            source = read(cache.downloaded_path(name), plain, first)
        except LensError as error:
            problem = _unopened(name, "the cache", error)
    if source is None and (note := cache.noted_copy(name)):
        problem = NotDownloaded(name, "has changed since your copy of it was last opened")
        whole = None
        keeps_splits = options.val_size is None and options.test_size is None
        with suppress(LensError):
            found = read(note.path, plain, first)
            # Copy the source only if it must be split again, since a copy doubles the memory.
            whole = _whole(name, found if keeps_splits else found.copy())
        if whole and fingerprint(whole) == note.fingerprint:
            if keeps_splits:
                return narrowed(whole, options, then)
            source = found
    for path in cache.added_copies(name):
        if source is None:
            try:
                source = _added_copy(name, read(path, plain, first))
            except LensError as error:
                problem = _unopened(name, path, error)
    if source is None:
        raise problem
    return _from_builtin_file(name, source, options, then)


def _added_copy(name: str, source: Source) -> Source:
    """Check that a source from the app's data folder is the built-in dataset `name`."""
    if resembled(source) != name:
        raise LensError("it is not a whole copy")
    published = BUILTINS[name].fingerprint
    if published and fingerprint(_whole(name, source.copy())) != published:
        raise LensError("it differs from the published one")
    return source


def _whole(name: str, source: Source) -> Dataset:
    """A built-in dataset with no options applied, which is the form that is fingerprinted."""
    return _from_builtin_file(name, source, LoadOptions(), silent)


def _unopened(name: str, place: str | Path, error: LensError) -> NotDownloaded:
    return NotDownloaded(name, f"did not open from {place} ({str(error).rstrip('.')})")
