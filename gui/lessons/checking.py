"""Checks the content of a lesson, whether it came from a file or from the editor."""

import hashlib
import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from linearlens.engine.common.errors import LensError
from linearlens.engine.data import BUILTINS
from linearlens.gui.lessons.files import LessonFiles
from linearlens.gui.lessons.formula_check import formula_problems
from linearlens.gui.lessons.model import Lesson, Scene
from linearlens.gui.panels import panel_class
from linearlens.gui.panels.shared.live_text import check_text
from linearlens.gui.panels.shared.slide import Slide

FieldPath = Sequence[str | int]
Model = TypeVar("Model", bound=BaseModel)

# Limits on the size of any integer in a lesson, and on the nesting of its lists and tables.
LARGEST_NUMBER = 2**53
DEEPEST = 40


class Mistake(LensError):
    """An error in a lesson. `place` is the path to its field, such as `("scene", 2, "data")`."""

    def __init__(self, place: FieldPath, problem: str) -> None:
        super().__init__(f"{describe_place(place)}: {problem}")
        self.place = place
        self.problem = problem


def validated(content: Any) -> Lesson:
    """Build a lesson from plain data, with an ID for each scene."""
    return with_ids(parse_as(Lesson, content, ()))


def parse_as(model: type[Model], content: Any, place: FieldPath) -> Model:
    """Validate `content` as a `model`. Its first error is raised as a `Mistake` under `place`."""
    _check_numbers(content, place)
    try:
        return model.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        problem = {"extra_forbidden": "there is no such field", "missing": "it is missing"}.get(
            first["type"], first["msg"].removeprefix("Value error, ")
        )
        raise Mistake((*place, *first["loc"]), problem) from error


def _check_numbers(content: Any, place: FieldPath) -> None:
    if len(place) > DEEPEST:
        raise Mistake(place[:3], "its lists are nested too deeply")
    if isinstance(content, dict | list):
        for key, part in content.items() if isinstance(content, dict) else enumerate(content):
            _check_numbers(part, (*place, key))
    elif isinstance(content, int) and abs(content) > LARGEST_NUMBER:
        raise Mistake(place, "the number is too large")
    elif isinstance(content, float) and not math.isfinite(content):
        raise Mistake(place, "the number must be finite")


def with_ids(lesson: Lesson) -> Lesson:
    """The lesson with an ID for each scene.

    An ID is made from the titles, so that ink stays on its scene when a TOML file is edited.
    """
    taken = {""}
    counts: Counter[str] = Counter()
    scenes = []
    for scene in lesson.scene:
        name = scene.id
        stem = hashlib.sha256(f"{lesson.title}\n{scene.title}".encode()).hexdigest()[:8]
        while name in taken:
            counts[stem] += 1
            name = f"{stem}-{counts[stem]}"
        taken.add(name)
        scenes.append(scene.model_copy(update={"id": name}))
    return lesson.model_copy(update={"scene": scenes})


def check_lesson(lesson: Lesson, files: LessonFiles) -> None:
    """Raise a `Mistake` if a scene names a missing file, or if its text is invalid."""
    for number, scene in enumerate(lesson.scene):
        sources = {"data": None if scene.run else scene.data}
        for field, source in (sources | {"larger": scene.larger and scene.larger.data}).items():
            if source and source not in BUILTINS and not files.has(source):
                problem = f"{source!r} is neither built-in data nor a file beside the lesson"
                raise Mistake(("scene", number, field), problem)
        for index, page in enumerate(scene.pages):
            place: FieldPath = (
                ["scene", number, "reveal", index - 1] if index else ["scene", number]
            )
            if page.run and not files.has(page.run):
                raise Mistake((*place, "run"), f"{page.run!r} is not a file beside the lesson")
            for field, check in _checks(scene, index, files):
                try:
                    check()
                except LensError as error:
                    raise Mistake((*place, field), str(error)) from error


def _checks(
    scene: Scene, index: int, files: LessonFiles
) -> Iterator[tuple[str, Callable[[], object]]]:
    """The checks of a page that pydantic cannot make, each with the field that it concerns."""
    page = scene.pages[index]
    panels = scene.layout_at(index).panels
    texts = [
        ("caption", page.caption),
        ("formula", page.formula),
        ("explanation", page.explanation),
    ]
    for field, text in texts + [("reasons", reason) for reason in page.reasons]:
        yield field, partial(check_text, text or "", panels)
    for text in scene.task.texts if scene.task else ():
        yield "task", partial(check_text, text, panels)
    if name := page.options.get("page", {}).get("file"):
        yield "options", partial(files.page, name)
    for key, options in page.options.items():
        if issubclass(kind := panel_class(key), Slide):
            for name in kind.pictures(kind.options_model(**options)):
                yield "options", partial(files.picture, name)


def first_bad_formula(lesson: Lesson) -> Mistake | None:
    """The first formula that cannot be typeset, as a `Mistake` that has not been raised."""
    for number, scene in enumerate(lesson.scene):
        for field, problem in formula_problems(scene):
            return Mistake(("scene", number, *field), problem)
    return None


def describe_place(place: FieldPath) -> str:
    """A field's path as the user reads it, such as "scene 3, data"."""
    parts = (f" {part + 1}" if isinstance(part, int) else f", {part}" for part in place)
    return "".join(parts).removeprefix(", ") or "the top"
