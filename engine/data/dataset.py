"""`Dataset`, the form in which data from every source is loaded."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, TypeAlias

from linearlens.engine.common.arrays import Array, Floats, Ints, Pixels
from linearlens.engine.data.derived import Derived, digest_of
from linearlens.engine.data.options import LoadOptions, Role

SplitName: TypeAlias = Literal["train", "val", "test"]
SPLIT_NAMES: tuple[SplitName, ...] = ("train", "val", "test")
SPLIT_TITLES: dict[SplitName, str] = {"train": "training", "val": "validation", "test": "test"}
# The category of a table's empty cells.
BLANK = "(blank)"


@dataclass(frozen=True, eq=False)
class Split:
    """The examples and labels of one split.

    `x` is C-contiguous: uint8 images (N, H, W, 1 or 3) or float rows (N, D). `y` is (N,).
    """

    x: Array
    y: Ints
    # (N,) strings: each picture's file, relative to the dataset. None if there are no files.
    names: Array | None = None

    def __len__(self) -> int:
        return len(self.y)

    def __repr__(self) -> str:
        return f"<Split: x {self.x.shape} {self.x.dtype}, y {self.y.shape}>"

    def take(self, rows: Ints) -> "Split":
        names = None if self.names is None else self.names[rows]
        return Split(self.x.take(rows, axis=0), self.y[rows], names)

    def labelled(self, y: Ints) -> "Split":
        return replace(self, y=y)

    def name_of(self, row: int, split: SplitName) -> str:
        if self.names is not None:
            return str(self.names[row])
        return f"{split} {'image' if self.x.ndim > 2 else 'example'} {row}"


@dataclass(frozen=True)
class Skipped:
    """A file, row, column or value that was left out, and why."""

    item: str
    reason: str
    kind: Literal["file", "column", "row", "example", "class", "value", "sheet"] = "file"


@dataclass(frozen=True)
class ColumnUse:
    """What became of one column of a table."""

    name: str
    role: Role
    # The values that a category has in training, each of which is a feature.
    categories: tuple[str, ...] = ()
    # What replaces a missing value: the training median, or a category.
    fill: float | str | None = None
    # How many values were missing. Saved runs and `data --json` hold it under this name.
    gaps: int = 0
    # The unit that follows each number, such as "cm".
    unit: str = ""

    @property
    def is_tick(self) -> bool:
        """Whether this is a tick-box column: one feature, 1 where marked and 0 where blank."""
        return self.role == "category" and len(self.categories) == 1 and self.fill is None


@dataclass(frozen=True)
class Correction:
    """A user's change to one example. `now` is its new class, or None if it is excluded."""

    item: str
    split: SplitName
    # The example's row in the split as it was loaded.
    row: int
    was: str
    now: str | None


@dataclass(frozen=True)
class Copy:
    """A user's files that look like a built-in dataset. Only a fingerprint can confirm it."""

    builtin: str
    path: Path


@dataclass(frozen=True, eq=False)
class Dataset:
    """Three disjoint splits. Validation and test may be empty; training never is."""

    name: str
    class_names: list[str]
    train: Split
    val: Split
    test: Split
    feature_names: tuple[str, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    # The built-in name that, with `options`, loads this again. None for a user's own data.
    builtin: str | None = None
    options: LoadOptions = field(default_factory=LoadOptions)
    # Worked examples are `raw` (not preprocessed), and `start` holds their (K, D + 1) initial
    # weights. `presets` are the settings that this dataset changes from their defaults.
    raw: bool = False
    start: Floats | None = None
    presets: Mapping[str, Any] = field(default_factory=dict)
    copy_of: Copy | None = None
    # The column that the labels came from, and how each column was used, pixel columns aside.
    label_column: str | None = None
    columns: tuple[ColumnUse, ...] = ()
    # The file's values for black and white, if its pixels were not bytes.
    value_range: tuple[float, float] | None = None
    # Sentences for the summary, on choices that were made in reading the source.
    notes: tuple[str, ...] = ()
    # The value of each option that the reader had to guess. A saved run keeps only the `notes`.
    guessed: Mapping[str, Any] = field(default_factory=dict)
    # What the user has relabelled or excluded, and the data from before any of that.
    corrections: tuple[Correction, ...] = ()
    original: "Dataset | None" = None
    derived: Derived = field(default_factory=Derived)

    def __repr__(self) -> str:
        counts = ", ".join(f"{len(split):,} {name}" for name, split in self.splits.items())
        classes = len(self.class_names)
        return f"<Dataset {self.name!r}: {classes} classes, shape {self.shape}, {counts}>"

    @property
    def as_loaded(self) -> "Dataset":
        return self.original or self

    @property
    def splits(self) -> dict[SplitName, Split]:
        return {"train": self.train, "val": self.val, "test": self.test}

    @property
    def count(self) -> int:
        """How many examples there are in all."""
        return len(self.train) + len(self.val) + len(self.test)

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of one example."""
        return tuple(self.train.x.shape[1:])

    @property
    def is_images(self) -> bool:
        return len(self.shape) == 3

    @property
    def noun(self) -> str:
        """The word for one of its examples, in messages."""
        return "image" if self.is_images else "example"

    def images_by_digest(self) -> dict[bytes, Pixels]:
        """Every distinct image as loaded, which includes any that were excluded since."""
        splits = self.as_loaded.splits.values()
        return {digest_of(image): image for split in splits for image in split.x}

    @cached_property
    def digests(self) -> frozenset[bytes]:
        return (
            frozenset(self.images_by_digest()) if self.original is None else self.original.digests
        )

    def rewritten(self, **fields: Any) -> "Dataset":
        """A copy with different examples, which no longer counts as a built-in dataset.

        Any corrections become permanent.
        """
        return replace(self, builtin=None, copy_of=None, corrections=(), original=None, **fields)

    def split(self, name: SplitName) -> Split:
        return self.splits[name]

    def mapped(self, change: Callable[[Split], Array], **fields: Any) -> "Dataset":
        """A copy with `change(split)` as each split's examples, and any other fields replaced."""
        train, val, test = (replace(split, x=change(split)) for split in self.splits.values())
        return replace(self, train=train, val=val, test=test, **fields)
