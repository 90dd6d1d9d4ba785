"""The words in the name of a folder or an array, however they are joined."""

import re

from linearlens.engine.data.dataset import SplitName

_SPLIT_WORDS: dict[str, SplitName] = {
    "train": "train", "training": "train", "val": "val", "valid": "val", "validation": "val",
    "dev": "val", "test": "test", "testing": "test", "t10k": "test",
    "holdout": "test", "eval": "val",
}  # fmt: skip
# Between words: a separator, a capital after a small letter, or the start of a number.
_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])|(?<=[a-zA-Z]{2})(?=\d)")
_JOINED = re.compile(r"(?i)\b([xy]?)(train|valid|val|test)([xy]|set|data)?\b")


def words(name: str) -> list[str]:
    """Split a name such as `Xtrain`, `trainX`, `TrainSet` or `test1` into lower-case words."""
    return _JOINED.sub(r"\1 \2 \3", _BREAK.sub(" ", name)).casefold().split()


def split_named(name: str) -> SplitName | None:
    """The split that a file, folder or array is named after, as in `seg_train` or `t10k-images`."""
    return next((_SPLIT_WORDS[word] for word in words(name) if word in _SPLIT_WORDS), None)
