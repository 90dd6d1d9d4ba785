"""Loads one source with changing options, as `load_dataset` would, but reusing earlier work."""

from collections.abc import Hashable
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from linearlens.engine.common.arrays import Array, Ints, frozen
from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress, portion
from linearlens.engine.data.dataset import Dataset
from linearlens.engine.data.loading import load, narrowed
from linearlens.engine.data.options import TEXT_OPTIONS, LoadOptions
from linearlens.engine.data.readers.registry import read_path
from linearlens.engine.data.rows import rows_by_class
from linearlens.engine.data.source import ReadContext, Source, SourceChoices

# The options that select or shrink examples.
_NARROWING = ("classes", "per_class", "image_size")
# The options that make the cached tables and pictures stale.
_PARSING = ("image_size", "whole_picture", *TEXT_OPTIONS)


class ClassPreview(NamedTuple):
    """A class, whose training examples are `x[rows]`. `number` is None if it is not kept."""

    name: str
    number: int | None
    x: Array
    rows: Ints


class Preview(NamedTuple):
    """The data as loaded, and all of the source's classes, kept in `data` or not."""

    data: Dataset
    classes: list[ClassPreview]


class Previewer:
    """Loads the chooser's previews of a dataset.

    `source` is a built-in name, a path, or a dataset that has no file to read again. `loaded` is a
    dataset already loaded from that source, which is reused while the options match its own.
    """

    def __init__(self, source: str | Path | Dataset, loaded: Dataset | None = None) -> None:
        self.source = source
        # Known once a load has been tried, whether or not it failed.
        self.choices = SourceChoices()
        self._loaded = loaded
        # The data with all its classes, and the options that it was loaded with.
        self._every_class: tuple[LoadOptions, Dataset] | None = None
        # The last source that was read, after its `_key`.
        self._last_read: tuple[object, Source] | None = None
        # The readers' cache of tables and pictures, and the `_PARSING` values that it is for.
        self._memory: dict[Hashable, Any] = {}
        self._parsing: list[object] = []
        # Whether the last reader applied the `_NARROWING` options itself.
        self._reader_narrows = False

    def preview(self, options: LoadOptions, progress: Progress) -> Preview:
        if options.classes is None:
            data = self._load(options, progress)
            if options == options.without(*_NARROWING):
                self._every_class = options, data
            return Preview(data, by_class(data))
        whole = self._whole(options, portion(progress, 0, 0.5))
        data = self._load(options, portion(progress, 0.5, 1))
        kept = {each.name: each for each in by_class(data)}
        every = by_class(whole or data)
        return Preview(data, [kept.get(each.name, each._replace(number=None)) for each in every])

    def _whole(self, options: LoadOptions, progress: Progress) -> Dataset | None:
        """Load every class at the source's own image size or, if that fails, at the chosen size.

        Returns None if both fail.
        """
        plain = options.without(*_NARROWING)
        if self._every_class and self._every_class[0] == plain:
            return self._every_class[1]
        for trial in dict.fromkeys([plain, options.without("classes", "per_class")]):
            with suppress(LensError):
                self._every_class = plain, self._load(trial, progress)
                return self._every_class[1]
        return None

    def _load(self, options: LoadOptions, progress: Progress) -> Dataset:
        if isinstance(self.source, Dataset):
            if options == LoadOptions():
                return self.source
            # Read-only views make `narrowed` copy the arrays instead of overwriting them.
            return narrowed(self.source.mapped(lambda split: frozen(split.x)), options, progress)
        if self._loaded and options == self._loaded.options:
            return self._loaded
        return load(self.source, options, self._read, progress)

    def _read(self, path: Path, options: LoadOptions, progress: Progress) -> Source:
        if not self._last_read or self._last_read[0] != self._key(path, options):
            # Cached tables and pictures are out of date once these options change.
            parsing = [getattr(options, name) for name in _PARSING]
            if parsing != self._parsing:
                self._memory = {}
                self._parsing = parsing
            self._last_read = None
            context = ReadContext(options, self._memory)
            try:
                source = read_path(path, context, progress)
            except LensError:
                self.choices = context.choices
                raise
            self.choices = context.choices
            self._reader_narrows = context.narrowed
            self._last_read = self._key(path, options), source
        return self._last_read[1].copy()

    def _key(self, path: Path, options: LoadOptions) -> object:
        """Everything that the result of reading the source depends on."""
        if self._reader_narrows:
            return path, options
        return path, options.without(*_NARROWING, "val_size", "test_size")


def by_class(data: Dataset) -> list[ClassPreview]:
    groups = rows_by_class(data.train.y, len(data.class_names))
    return [
        ClassPreview(name, number, data.train.x, groups[number])
        for number, name in enumerate(data.class_names)
    ]


def one_of_each(classes: list[ClassPreview], most: int) -> list[tuple[ClassPreview, int]]:
    """Up to `most` training rows, each with its class, taking the classes in turn."""
    turns = ((each, turn) for turn in range(most) for each in classes if turn < len(each.rows))
    return [(each, int(each.rows[turn])) for each, turn in islice(turns, most)]
