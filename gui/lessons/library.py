"""Finding the built-in lessons. It loads no Qt, as `linearlens lessons` lists them."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from linearlens import resources
from linearlens.engine.common.errors import LensError
from linearlens.engine.explain.glossary import Term, term_named

FOLDER = resources.FOLDER / "lessons"


class Done(NamedTuple):
    """How many of a lesson's tasks and practice topics are solved. An unknown total is 0."""

    tasks: int = 0
    of_tasks: int = 0
    topics: int = 0
    of_topics: int = 0

    @property
    def is_complete(self) -> bool:
        return (self.tasks, self.topics) == (self.of_tasks, self.of_topics)

    @property
    def text(self) -> str:
        """A summary of what has been solved, which is empty until something has."""
        if not (self.tasks or self.topics):
            return ""
        parts = (("Tasks", self.tasks, self.of_tasks), ("Practice", self.topics, self.of_topics))
        known = [f"{name} {count} of {total}" for name, count, total in parts if total]
        return " · ".join(known) or f"Tasks solved: {self.tasks}"


def lectures() -> dict[str, list[str]]:
    """The IDs of the built-in lessons, under each lecture's title. A recap is not listed."""
    return {
        title: [key for key in included if key != f"{lecture}-recap"]
        for title, (lecture, *included) in sequences().items()
    }


@cache
def sequences() -> dict[str, list[str]]:
    """Each lecture's title, with its own ID and then the IDs of the lessons that it includes."""
    return {
        title: [key, *(each["include"] for each in _built_in(key)["scene"] if "include" in each)]
        for key, title in _built_in("index").items()
    }


def built_in_ids() -> list[str]:
    return [key for keys in sequences().values() for key in keys]


@cache
def outlines() -> dict[str, tuple[str, str, list[str]]]:
    """Each built-in lesson's title, summary and scene titles, read without validation.

    Included scenes are left out. They come after a lecture's own, so the indices are still right.
    """
    found = {}
    for key in built_in_ids():
        file = _built_in(key)
        titles = [scene["title"] for scene in file["scene"] if "include" not in scene]
        found[key] = file["title"], file.get("summary", ""), titles
    return found


def headings() -> dict[str, tuple[str, str]]:
    """The title and the summary of each lesson between a lecture's opening and its recap."""
    return {key: outlines()[key][:2] for keys in lectures().values() for key in keys}


@cache
def work_in(key: str) -> tuple[list[str], list[str]]:
    """The titles of a built-in lesson's tasks, and its practice topics."""
    scenes = _built_in(key)["scene"]
    tasks = [scene["title"] for scene in scenes if "task" in scene]
    return tasks, [topic for scene in scenes for topic in scene.get("practice", [])]


def path_of(source: str) -> Path:
    """The file for a built-in lesson's ID, or for a path."""
    built_in = built_in_ids()
    if source in built_in:
        return FOLDER / f"{source}.toml"
    if not Path(source).expanduser().is_file():
        raise LensError(f"{source!r} is neither a lesson file nor one of {', '.join(built_in)}.")
    return Path(source).expanduser()


def lecture_of(path: Path) -> Path:
    """The file of the lecture that a built-in lesson is in. Any other lesson stands alone."""
    lists = sequences().values() if path.parent == FOLDER else []
    return next((path_of(keys[0]) for keys in lists if path.stem in keys), path)


def place_of(term: Term) -> tuple[int, int]:
    """The scene and page that introduce a term.

    That is the first page with the term in bold, or else the scene's last page.
    """
    number = outlines()[term.lesson][2].index(term.scene)
    scene = _built_in(term.lesson)["scene"][number]
    pages = [scene, *scene.get("reveal", [])]
    for index, page in enumerate(pages):
        text = page.get("caption", "") + page.get("formula", "")
        if term in map(term_named, re.findall(r"\*\*([^*]+)\*\*", text)):
            return number, index
    return number, len(pages) - 1


@cache
def _built_in(name: str) -> dict[str, Any]:
    return tomllib.loads((FOLDER / f"{name}.toml").read_text("utf-8"))
