"""Reading a lesson file. A mistake in one is reported with its line."""

import re
import shutil
import tempfile
import tomllib
import weakref
import zipfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from linearlens.engine.common.atomic import Stamp, stamp_of
from linearlens.engine.common.errors import LensError
from linearlens.engine.data import BUILTINS
from linearlens.gui.lessons.archive import MOST_TEXT_BYTES, SUFFIX, check_inside, unpack
from linearlens.gui.lessons.assets import files_of
from linearlens.gui.lessons.library import FOLDER, path_of
from linearlens.gui.lessons.model import Lesson, Scene
from linearlens.gui.panels import panel_class
from linearlens.gui.panels.shared.live_text import check_text
from linearlens.gui.panels.shared.slide import Slide
from linearlens.gui.panels.shared.slide_pictures import load_picture

FieldPath = Sequence[str | int]


class Scratch:
    """A temporary folder, which lasts as long as this object."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="linearlens-"))
        weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)


class Opened(NamedTuple):
    """A lesson and its file. What it names is in `scratch` or, with none, beside that file."""

    lesson: Lesson
    path: Path
    scratch: Scratch | None = None
    stamp: Stamp | None = None

    @property
    def folder(self) -> Path:
        return self.scratch.path if self.scratch else self.path.parent


class Mistake(LensError):
    def __init__(self, place: FieldPath, problem: str) -> None:
        super().__init__(f"{_words(place)}: {problem}")
        self.place = place
        self.problem = problem


def open_lesson(source: str) -> Opened:
    """From a built-in lesson's ID, or the path of a file of either kind."""
    path = path_of(source)
    if path.suffix.lower() != SUFFIX and not zipfile.is_zipfile(path):
        return Opened(read_lesson(path), path)
    scratch = Scratch()
    stamp = stamp_of(path)
    content = unpack(path, scratch.path)
    try:
        lesson = validated(content)
        for name in files_of(lesson):
            check_inside(name)
        check_lesson(lesson, scratch.path)
    except LensError as error:
        raise LensError(f"{path.name}, {error}") from error
    return Opened(lesson, path, scratch, stamp)


def read_lesson(path: Path) -> Lesson:
    """One that is written in TOML."""
    text, content = _parsed(path)
    try:
        lesson = validated(content)
        check_lesson(lesson, path.parent)
    except Mistake as mistake:
        where = f"line {_line_of(text, mistake.place)} ({_words(mistake.place)})"
        raise LensError(f"{path.name}, {where}: {mistake.problem}") from mistake
    return lesson


def validated(content: Any) -> Lesson:
    try:
        return Lesson.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        problem = {"extra_forbidden": "there is no such field", "missing": "it is missing"}.get(
            first["type"], first["msg"].removeprefix("Value error, ")
        )
        raise Mistake(first["loc"], problem) from error


def check_lesson(lesson: Lesson, folder: Path) -> None:
    for number, scene in enumerate(lesson.scene):
        sources = {"data": None if scene.run else scene.data}
        for field, source in (sources | {"larger": scene.larger and scene.larger.data}).items():
            if source and source not in BUILTINS and not (folder / source).exists():
                problem = f"{source!r} is neither built-in data nor a file beside the lesson"
                raise Mistake(("scene", number, field), problem)
        for index, page in enumerate(scene.pages):
            place: FieldPath = (
                ["scene", number, "reveal", index - 1] if index else ["scene", number]
            )
            if page.run and not (folder / page.run).is_file():
                raise Mistake((*place, "run"), f"{page.run!r} is not a file beside the lesson")
            for field, check in _checks(scene, index, folder):
                try:
                    check()
                except LensError as error:
                    raise Mistake((*place, field), str(error)) from error


def _checks(scene: Scene, index: int, folder: Path) -> Iterator[tuple[str, Callable[[], object]]]:
    """What must hold of a page but its model cannot tell, each with the field that it is about."""
    page = scene.pages[index]
    panels = scene.layout_at(index).panels
    texts = [("caption", page.caption), ("formula", page.formula)]
    for field, text in texts + [("reasons", reason) for reason in page.reasons]:
        yield field, partial(check_text, text or "", panels)
    for key, options in page.options.items():
        if issubclass(kind := panel_class(key), Slide):
            for name in kind.pictures(kind.options_model(**options)):
                yield "options", partial(load_picture, name, folder)


def _text_of(path: Path) -> str:
    from charset_normalizer import from_bytes

    if path.stat().st_size > MOST_TEXT_BYTES:
        raise LensError(
            f"{path.name} is too large for a lesson: the limit is {MOST_TEXT_BYTES:,} bytes."
        )
    text = from_bytes(path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if text is None:
        raise LensError(f"{path.name} is not a text file.")
    return str(text)


def _parsed(path: Path) -> tuple[str, dict[str, Any]]:
    text = path.read_text("utf-8") if path.parent == FOLDER else _text_of(path)
    try:
        return text, tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        hint = " Write formulas in 'single quotes'." if "\\" in str(error) else ""
        raise LensError(f"{path.name}: {error}.{hint}") from error


def _words(place: FieldPath) -> str:
    parts = (f" {part + 1}" if isinstance(part, int) else f", {part}" for part in place)
    return "".join(parts).removeprefix(", ") or "the top"


def _line_of(text: str, place: FieldPath) -> int:
    """Follows a place down the file, as far as its tables and keys can be found."""
    lines = text.splitlines()
    line = 0
    for part, index in zip(place, [*place[1:], None], strict=False):
        if isinstance(part, int):
            continue
        name = re.escape(part)
        tables = [
            i for i in range(line, len(lines)) if re.match(rf"\s*\[\[(.*\.)?{name}]]", lines[i])
        ]
        if isinstance(index, int) and index < len(tables):
            line = tables[index]
            continue
        for number in range(line, len(lines)):
            if number > line and lines[number].lstrip().startswith("[["):
                break
            if re.search(rf"(^|[\s.{{,\[]){name}\s*[=.\]]", lines[number]):
                line = number
                break
    return line + 1
