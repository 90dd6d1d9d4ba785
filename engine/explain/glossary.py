"""The field's terms, as `resources/glossary.toml` defines them, and where they occur in text."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from linearlens import resources

# "cross entropy" and "cross-entropy" are the same term.
SEPARATOR = r"[\s-]"


@dataclass(frozen=True, eq=False)
class Term:
    """An entry of the glossary."""

    name: str
    definition: str
    synonyms: Sequence[str] = ()
    # Other forms of the name, such as "local minima". A plural in -s needs no entry.
    forms: Sequence[str] = ()
    # LaTeX, without dollar signs.
    formula: str = ""
    # The ID of the built-in lesson that shows the term, and the title of the scene in it.
    lesson: str = ""
    scene: str = ""
    # The setting that the search also finds under this term's names.
    setting: str = ""
    # Questions that the entry answers, for the search.
    questions: Sequence[str] = ()

    @property
    def title(self) -> str:
        """The name as a heading. The k of "k-means" is a symbol, and keeps its case."""
        return self.name if self.name.startswith("k-") else self.name[0].upper() + self.name[1:]

    @property
    def spellings(self) -> list[str]:
        return [self.name, *self.synonyms, *self.forms]


@cache
def glossary() -> list[Term]:
    """Every term, in alphabetical order."""
    entries = tomllib.loads((resources.FOLDER / "glossary.toml").read_text("utf-8"))["term"]
    return sorted((Term(**entry) for entry in entries), key=lambda term: term.name.casefold())


@cache
def term_pattern() -> re.Pattern[str]:
    """A pattern that matches any term as whole words.

    The longest wins, so "high bias" is not "bias".
    """
    longest_first = sorted(_by_spelling(), key=len, reverse=True)
    options = (SEPARATOR.join(map(re.escape, each.split())) for each in longest_first)
    return re.compile(rf"\b(?:{'|'.join(options)})s?\b", re.IGNORECASE)


def term_named(words: str) -> Term | None:
    """The term that has these words as its name, a synonym or a plural."""
    spelling = _normalized(words)
    return _by_spelling().get(spelling) or _by_spelling().get(spelling.removesuffix("s"))


@cache
def _by_spelling() -> dict[str, Term]:
    return {_normalized(spelling): term for term in glossary() for spelling in term.spellings}


def _normalized(words: str) -> str:
    return re.sub(SEPARATOR, " ", words.casefold())
