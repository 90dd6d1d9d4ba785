"""Reading a lesson file. A mistake in one is reported with its line."""

import re
import tempfile
import tomllib
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from linearlens.engine.common.atomic import Stamp, protect_input, stamp_of
from linearlens.engine.common.errors import USER_ERRORS, LensError, describe
from linearlens.engine.common.file_kinds import kind_of_file
from linearlens.engine.common.progress import Progress, in_stages, silent
from linearlens.engine.data import limits
from linearlens.gui.lessons.archive import SUFFIX, Contents, check_inside, open_archive
from linearlens.gui.lessons.assets import Asset, assets_of, content_of, replace_assets
from linearlens.gui.lessons.checking import (
    FieldPath,
    Mistake,
    check_lesson,
    describe_place,
    first_bad_formula,
    parse_as,
    validated,
    with_ids,
)
from linearlens.gui.lessons.files import Folder, LessonFiles
from linearlens.gui.lessons.including import Include, as_section, borrowed
from linearlens.gui.lessons.library import FOLDER, lecture_of, path_of
from linearlens.gui.lessons.model import MOST_SCENES, Lesson, LessonInk, Scene, ink_of
from linearlens.gui.lessons.pdf_pages import page_scene
from linearlens.gui.lessons.store import Store

MOST_TOML_BYTES = 1_000_000
TOML_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
DEEPEST_INCLUDE = 20


class Opened(NamedTuple):
    """A lesson, its path, and the source of its assets.

    `stamp` detects later changes on disk, and is set only for a `.lesson` file.
    """

    lesson: Lesson
    path: Path
    files: LessonFiles
    stamp: Stamp | None = None
    ink: LessonInk = {}  # noqa: RUF012 (ink is replaced, and never changed in place)
    # The first formula that cannot be typeset, with its place. The lesson plays all the same.
    problem: str | None = None


def open_lesson(source: str) -> Opened:
    """Open a lesson, given a built-in lesson's ID or the path of a lesson file or a PDF."""
    return _Reader().open(path_of(source))


def whole_lecture(opened: Opened) -> Opened:
    """The lecture that a built-in lesson is in. Any other lesson is returned unchanged."""
    path = lecture_of(opened.path)
    return opened if path == opened.path else _open_built_in(path)


@cache
def _open_built_in(path: Path) -> Opened:
    """Open a built-in lesson without checking it.

    Typesetting every formula of a lecture would be slow, so only the tests do that.
    """
    return _Reader().read_toml(path, checks=False)


class _Reader:
    """Opens one lesson, and all that it includes. Each file is read once."""

    def __init__(self) -> None:
        self._opened: dict[Path, Opened] = {}
        # The files that are being read, each of which includes the next.
        self._chain: list[Path] = []

    def open(self, path: Path) -> Opened:
        if path.parent == FOLDER:
            return _open_built_in(path)
        real = path.resolve()
        if real in self._chain:
            names = [each.name for each in (*self._chain[self._chain.index(real) :], real)]
            raise LensError(f"a lesson cannot include itself: {' includes '.join(names)}")
        limits.check(len(self._chain), DEEPEST_INCLUDE, "levels of lessons within lessons")
        if real not in self._opened:
            self._chain.append(real)
            self._opened[real] = self._read(path)
            self._chain.pop()
        return self._opened[real]

    def _read(self, path: Path) -> Opened:
        if kind_of_file(path) == "pdf":
            return _read_pdf(path)
        if path.suffix.lower() == SUFFIX or zipfile.is_zipfile(path):
            return _read_archive(path)
        return self.read_toml(path)

    def read_toml(self, path: Path, checks: bool = True) -> Opened:
        text, content = _parsed(path)
        folder = Folder(path.parent)
        try:
            lesson, includes = _own_scenes(content)
            if checks:
                check_lesson(lesson, folder)
            bad_formula = first_bad_formula(lesson) if checks else None
            for asset in assets_of(lesson):
                protect_input(path.parent / asset.file)
            scenes: list[Scene] = []
            for number, scene in enumerate(lesson.scene):
                include = includes.get(number)
                scenes += self._included(include, number, folder) if include else [scene]
                with _blamed_on("scene", number):
                    limits.check(len(scenes), MOST_SCENES, "scenes in a lesson")
            lesson = with_ids(lesson.model_copy(update={"scene": scenes}))
            with _blamed_on("scene", 0, "skip"):
                lesson.check_length()
        except Mistake as mistake:
            raise LensError(_with_line(mistake, path, text)) from mistake
        problems = [_with_line(bad_formula, path, text) if bad_formula else None]
        problems += [included.problem for included in self._opened.values()]
        return Opened(lesson, path, folder, problem=next(filter(None, problems), None))

    def _included(self, include: Include, number: int, folder: Folder) -> list[Scene]:
        with _blamed_on("scene", number, "include"):
            path = include.path_in(folder.path)
            protect_input(path)
            is_pdf = kind_of_file(path) == "pdf"
            source = self.open(path)
        with _blamed_on("scene", number, "only"):
            scenes = include.chosen_from(as_section(source.lesson), "page" if is_pdf else "scene")
        return [borrowed(scene, source.files, folder) for scene in scenes]


def _with_line(mistake: Mistake, path: Path, text: str) -> str:
    where = f"line {_line_of(text, mistake.place)} ({describe_place(mistake.place)})"
    return f"{path.name}, {where}: {mistake.problem}"


@contextmanager
def _blamed_on(*place: str | int) -> Iterator[None]:
    """Report any error in the `with` block as a `Mistake` at this place in the lesson."""
    try:
        yield
    except (LensError, OSError) as error:
        raise Mistake(place, describe(error)) from error


def _own_scenes(content: dict[str, Any]) -> tuple[Lesson, dict[int, Include]]:
    """Validate a TOML file's content. Returns the lesson, and its includes by scene number.

    A blank scene stands in for each include, so that mistakes are numbered as in the file.
    """
    includes = {}
    entries = content.get("scene")
    for number, entry in enumerate(entries if isinstance(entries, list) else []):
        if isinstance(entry, dict) and "include" in entry:
            includes[number] = parse_as(Include, entry, ("scene", number))
            content["scene"][number] = {"title": "", "panels": ["title"]}
    return validated(content), includes


def _read_pdf(path: Path) -> Opened:
    """A lesson with a scene for each page."""
    protect_input(path)
    folder = Folder(path.parent)
    numbers = range(1, folder.pdf(path.name).page_count + 1)
    scenes = [page_scene(path.name, number) for number in numbers]
    return Opened(with_ids(Lesson(title=path.stem, scene=scenes)), path, folder)


def _read_archive(path: Path) -> Opened:
    stamp = stamp_of(path)
    with open_archive(path) as archive:
        has_undecoded_assets = archive.version == 1
        store = Store() if has_undecoded_assets else archive.store()
        ink = archive.ink()
    try:
        lesson = validated(archive.content)
        for asset in assets_of(lesson):
            check_inside(asset.name)
        if has_undecoded_assets:
            lesson = _from_version_1(path, lesson, store)
        check_lesson(lesson, store)
        Contents(lesson, store, ink).check()
    except LensError as error:
        raise LensError(f"{path.name}, {error}") from error
    bad_formula = first_bad_formula(lesson)
    problem = f"{path.name}, {bad_formula}" if bad_formula else None
    return Opened(lesson, path, store, stamp, ink_of(lesson, ink), problem)


def stored(opened: Opened, progress: Progress = silent) -> Contents:
    """The lesson with all its assets copied into a store, so that it needs no other file."""
    if isinstance(opened.files, Store):
        return Contents(opened.lesson, opened.files, opened.ink)
    store = Store()
    lesson = with_assets(opened.lesson, partial(store.add_from, opened.files), progress)
    return Contents(lesson, store, opened.ink)


def with_assets(
    lesson: Lesson, add: Callable[[Asset, Progress], str], progress: Progress = silent
) -> Lesson:
    """The lesson with each asset renamed to what `add` returns. `add` is called once for each."""
    names: dict[Asset, str] = {}

    def name_of(stage: Progress, asset: Asset) -> str:
        if asset not in names:
            names[asset] = add(asset, stage)
        return names[asset]

    scenes: list[Scene] = []
    for scene, stage in in_stages(lesson.scene, progress):
        content = content_of(scene)
        try:
            replace_assets(content, partial(name_of, stage))
        except USER_ERRORS as error:
            raise LensError(f"Scene {len(scenes) + 1}: {describe(error)}") from error
        scenes.append(Scene.model_validate(content))
    return lesson.model_copy(update={"scene": scenes})


def _from_version_1(path: Path, lesson: Lesson, store: Store) -> Lesson:
    """Upgrade a version 1 lesson, by decoding its raw tables and photographs into `store`."""
    if not assets_of(lesson):
        return lesson

    def add(asset: Asset, progress: Progress) -> str:
        try:
            return store.add_from(folder, asset, progress)
        except USER_ERRORS as error:
            if asset.kind == "picture":
                raise
            # The other scenes still play, and this one says what is wrong when it is reached.
            return store.add_problem(describe(error))

    with tempfile.TemporaryDirectory(prefix="linearlens-", ignore_cleanup_errors=True) as name:
        folder = Folder(Path(name))
        with open_archive(path) as archive:
            archive.unpack(folder.path)
        check_lesson(lesson, folder)
        return with_assets(lesson, add)


def read_lesson(path: Path) -> Lesson:
    """Read and check a lesson that is written in TOML, even if it is built in."""
    opened = _Reader().read_toml(path)
    if opened.problem:
        raise LensError(opened.problem)
    return opened.lesson


def _text_of(path: Path) -> str:
    import chardet

    if path.stat().st_size > MOST_TOML_BYTES:
        raise LensError(
            f"{path.name} is too large for a lesson: the limit is {MOST_TOML_BYTES:,} bytes."
        )
    content = path.read_bytes()
    found = chardet.detect(content, max_bytes=MOST_TOML_BYTES, include_encodings=TOML_ENCODINGS)
    try:
        return content.decode(found["encoding"] or "utf-8")
    except UnicodeError as error:
        raise LensError(f"{path.name} is not a text file.") from error


def _parsed(path: Path) -> tuple[str, dict[str, Any]]:
    text = path.read_text("utf-8") if path.parent == FOLDER else _text_of(path)
    try:
        return text, tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        hint = " Write formulas in 'single quotes'." if "\\" in str(error) else ""
        raise LensError(f"{path.name}: {error}.{hint}") from error
    except ValueError as error:
        # Python refuses to read a whole number of thousands of digits.
        lines = enumerate(text.splitlines(), 1)
        line = next((number for number, each in lines if re.search(r"[\d_]{1000}", each)), 1)
        raise LensError(f"{path.name}, line {line}: the number is too large") from error


def _line_of(text: str, place: FieldPath) -> int:
    """The line number of an error's location, following its tables and keys as far as possible."""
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
