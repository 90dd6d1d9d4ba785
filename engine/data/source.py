"""What a reader hands back, before any choice of classes or validation split."""

import re
from dataclasses import dataclass

from linearlens.engine.data.dataset import Skipped, Split, SplitName

_SPLIT_WORDS: dict[str, SplitName] = {
    "train": "train", "training": "train", "val": "val", "valid": "val", "validation": "val",
    "test": "test", "testing": "test", "t10k": "test",
}  # fmt: skip


@dataclass(frozen=True, eq=False)
class Source:
    """Only the splits that the file has. Its arrays are given away: they may be rearranged."""

    class_names: list[str]
    parts: dict[SplitName, Split]
    feature_names: tuple[str, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    label_column: str | None = None


def split_named(name: str) -> SplitName | None:
    """The split that a file, folder or array is named after, as in `seg_train` or `t10k-images`."""
    words = re.split(r"[\W_]+", name.casefold())
    return next((_SPLIT_WORDS[word] for word in words if word in _SPLIT_WORDS), None)
