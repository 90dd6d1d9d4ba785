"""What the search can find, and the order in which a query finds it."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

# Between equal matches, the earlier kind wins.
KINDS = "setting", "what if", "panel", "dataset", "option", "command", "term", "lesson", "scene"
# Stop words. They are dropped if a query, such as "what is a logit", finds nothing with them.
FILLER = frozenset(
    ["a", "an", "are", "define", "do", "does", "how", "is", "mean", "my", "the", "what", "why"]
)


class Entry(NamedTuple):
    """Something that the search can find. With no `act` it cannot be used now, and `tip` says why.

    `aliases` is another name for it, and `synonyms` are further words that find it. `aside` is
    shown in the place of its kind. `given` takes the last word of a query such as "margin 5". It
    returns an entry that sets that value, or None if the word is not a value.
    """

    kind: str
    title: str
    tip: str
    act: Callable[[], object] | None
    aliases: str = ""
    aside: str = ""
    given: "Callable[[str], Entry | None] | None" = None
    synonyms: str = ""


def ranked(entries: Sequence[Entry], query: str) -> list[Entry]:
    """The entries that match a query, best first.

    Each word of the query must be a prefix of a word in the entry, except that the last may be a
    value for `Entry.given`.
    """
    subject = " ".join(word for word in query.split() if word.casefold() not in FILLER)
    return _matches(entries, query) or (_matches(entries, subject) if subject else [])


def _matches(entries: Sequence[Entry], query: str) -> list[Entry]:
    *before, last = query.replace("=", " ").split() or [""]
    whole = _words(query)
    name = _words(" ".join(word for word in before if word != "to"))
    found = []
    for entry in entries:
        rank = _match_rank(entry, name) if name and entry.given else None
        if rank and entry.given and (valued := entry.given(last)):
            found.append((rank, valued))
        elif rank := _match_rank(entry, whole):
            found.append((rank, entry))
    return [entry for _, entry in sorted(found, key=lambda pair: pair[0])]


def _match_rank(entry: Entry, query: tuple[str, ...]) -> tuple[int, ...] | None:
    """A sort key that is smaller for a better match, or None if the entry does not match."""
    title = _words(entry.title)
    names = title + _words(f"{entry.aliases} {entry.synonyms} {entry.kind}")

    def missing(words: tuple[str, ...]) -> int:
        return sum(not any(word.startswith(part) for word in words) for part in query)

    if missing(names + _words(entry.tip)):
        return None
    is_exact = query in (title, _words(entry.aliases))
    return missing(names), entry.act is None, not is_exact, missing(title), KINDS.index(entry.kind)


@lru_cache(maxsize=4096)
def _words(text: str) -> tuple[str, ...]:
    """Split into words. A hyphen after one character is dropped, so "2d" finds "2-D"."""
    return tuple(re.findall(r"[^\W_]+", re.sub(r"\b(\w)-", r"\1", text.casefold())))
