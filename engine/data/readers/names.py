"""The words in the name of a folder or an array, however they are joined."""

import re

from linearlens.engine.data.dataset import SplitName
from linearlens.engine.data.source import split_named

# Between words: a separator, a capital after a small letter, or the start of a number.
_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])|(?<=[a-zA-Z]{2})(?=\d)")
_JOINED = re.compile(r"(?i)\b([xy]?)(train|valid|val|test)([xy]|set|data)?\b")


def words(name: str) -> list[str]:
    """As in `Xtrain`, `trainX`, `TrainSet` or `test1`."""
    return _JOINED.sub(r"\1 \2 \3", _BREAK.sub(" ", name)).casefold().split()


def split_in(name: str) -> SplitName | None:
    found = words(name)
    return split_named(" ".join(found)) or ("val" if "dev" in found else None)
