"""Finding the built-in lessons. It loads no Qt, as `linearlens lessons` lists them."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from linearlens import resources
from linearlens.engine.common.errors import LensError
from linearlens.engine.explain.glossary import Term, term_named

FOLDER = resources.FOLDER / "lessons"


def lectures() -> dict[str, list[str]]:
    """The IDs of the built-in lessons, under each lecture's title."""
    return {each["title"]: each["lessons"] for each in _built_in("index")["lecture"]}


def sequences() -> dict[str, list[str]]:
    """As `lectures`, with each one's opening before its lessons and its recap after them."""
    listed = _built_in("index")["lecture"]
    return {each["title"]: [each["opening"], *each["lessons"], each["recap"]] for each in listed}


@cache
def outlines() -> dict[str, tuple[str, str, list[str]]]:
    """Each built-in lesson's title, summary and scenes' titles, without the work of checking it."""
    files = {key: _built_in(key) for keys in sequences().values() for key in keys}
    return {
        key: (file["title"], file.get("summary", ""), [scene["title"] for scene in file["scene"]])
        for key, file in files.items()
    }


def headings() -> dict[str, tuple[str, str]]:
    """The title and the summary of each lesson between a lecture's opening and its recap."""
    return {key: outlines()[key][:2] for keys in lectures().values() for key in keys}


def path_of(source: str) -> Path:
    """The file for a built-in lesson's ID, or for a path."""
    built_in = [key for keys in sequences().values() for key in keys]
    if source in built_in:
        return FOLDER / f"{source}.toml"
    if not Path(source).expanduser().is_file():
        raise LensError(f"{source!r} is neither a lesson file nor one of {', '.join(built_in)}.")
    return Path(source).expanduser()


def lecture_of(path: Path) -> list[str]:
    """The sequence that a built-in lesson is part of. Empty for any other lesson."""
    lists = sequences().values() if path.parent == FOLDER else []
    return next((keys for keys in lists if path.stem in keys), [])


def neighbour_of(path: Path, direction: int) -> str | None:
    """The lesson after or before a built-in one, in its lecture."""
    keys = lecture_of(path)
    place = keys.index(path.stem) + direction if keys else -1
    return keys[place] if 0 <= place < len(keys) else None


def place_of(term: Term) -> tuple[int, int]:
    """The number of a term's scene, and of its page that has the term in bold or else its last."""
    number = outlines()[term.lesson][2].index(term.scene)
    scene = _built_in(term.lesson)["scene"][number]
    pages = [scene, *scene.get("reveal", [])]
    for index, page in enumerate(pages):
        text = page.get("caption", "") + page.get("formula", "")
        if term in map(term_named, re.findall(r"\*\*([^*]+)\*\*", text)):
            return number, index
    return number, len(pages) - 1


def _built_in(name: str) -> dict[str, Any]:
    return tomllib.loads((FOLDER / f"{name}.toml").read_text("utf-8"))
