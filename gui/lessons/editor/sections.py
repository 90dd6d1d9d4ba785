"""Converts between a page's fields and the plain texts in the editor's boxes.

A section is a group of boxes: a field such as `caption`, the `question`, the `task`, or a slide
such as `slide.points`. The boxes of an entry in a list are named like `2.note`.
"""

from typing import Any, TypeAlias, get_args

from linearlens.engine.common.errors import LensError
from linearlens.gui.lessons.assets import content_of, pages_in
from linearlens.gui.lessons.checking import Mistake
from linearlens.gui.lessons.editor.draft import Draft, Place
from linearlens.gui.lessons.editor.task_words import task_content, task_texts
from linearlens.gui.lessons.formula_check import formula_problems
from linearlens.gui.lessons.model import MOST_CHOICES, Lesson, Scene
from linearlens.gui.panels import panel_class
from linearlens.gui.panels.shared.slide import Item

Texts: TypeAlias = dict[str, str]

PROSE = ("title", "caption", "formula", "explanation", "notes")
# Each is a list of names, which one box holds with spaces between them.
NAMES = ("controls", "hidden")
SLIDES = ("title", "points", "picture", "derivation", "pipeline", "code")


def slide_section(key: str) -> str:
    return f"slide.{key}"


def list_of(slide: str) -> tuple[str, list[str]] | None:
    """The name of a slide's list option and the fields of its entries. None if it has no list."""
    for name, field in panel_class(slide).options_model.model_fields.items():
        kind = next(iter(get_args(field.annotation)), None)
        if isinstance(kind, type) and issubclass(kind, Item):
            return name, list(kind.model_fields)
    return None


def entries_in(texts: Texts) -> list[Texts]:
    entries: dict[int, Texts] = {}
    for box, text in texts.items():
        index, _, name = box.partition(".")
        if index.isdecimal():
            entries.setdefault(int(index), {})[name] = text
    return [entries[index] for index in sorted(entries)]


def with_entries(texts: Texts, entries: list[Texts]) -> Texts:
    boxes = {f"{i}.{name}": text for i, entry in enumerate(entries) for name, text in entry.items()}
    return {box: text for box, text in texts.items() if "." not in box} | boxes


def texts_of(scene: Scene, page: int, section: str) -> Texts:
    """The texts for a section's boxes. They are what was last typed, even if it has a mistake."""
    own = scene.pages[page]
    if section in own.unfinished:
        return own.unfinished[section]
    if section == "title":
        return {"text": scene.title}
    if section == "practice":
        return {"text": " ".join(scene.practice)}
    if section in PROSE:
        return {"text": " ".join((scene.latest(section, page) or "").split("\n")).strip()}
    if section in NAMES:
        return {"text": " ".join(scene.latest(section, page) or [])}
    if section == "task":
        return task_texts(scene)
    if section == "question":
        pairs = zip(own.choices, own.reasons or [""] * len(own.choices), strict=True)
        entries = [{"choice": choice, "reason": reason} for choice, reason in pairs]
        return with_entries({"answer": str(own.answer or 1)}, entries)
    slide = section.removeprefix("slide.")
    options = _options(scene, page, slide)
    listed = list_of(slide)
    rows = options.pop(listed[0]) if listed else []
    # A `row` of "" starts a row with no heading. Show it as a space, to tell it from None.
    rows = [{k: " " if (k, v) == ("row", "") else v or "" for k, v in row.items()} for row in rows]
    return with_entries({name: str(value) for name, value in options.items()}, rows)


def written(draft: Draft, place: Place, section: str, texts: Texts) -> tuple[Lesson, str]:
    """The lesson with a section's new texts, and a message on any mistake in them.

    Texts with a mistake go in the page's `unfinished`, and the last valid ones are still played.
    """
    scene = draft.lesson.scene[place.scene]
    content = content_of(scene)
    pages = pages_in(content)
    pages[place.page].get("unfinished", {}).pop(section, None)
    try:
        _put(scene, pages, place.page, section, texts)
        lesson = draft.with_scene(place.scene, content)
        _check_new_formulas(scene, lesson.scene[place.scene])
        return lesson, ""
    except ValueError as error:
        problem = (error.problem if isinstance(error, Mistake) else str(error)).rstrip(".")
        content = content_of(scene)
        pages_in(content)[place.page].setdefault("unfinished", {})[section] = texts
        return draft.with_scene(place.scene, content), f"{problem[:1].upper()}{problem[1:]}."


def _check_new_formulas(old: Scene, new: Scene) -> None:
    """Raise for a formula that cannot be typeset, unless the `old` scene had that fault too."""
    known = set(formula_problems(old))
    for field, problem in formula_problems(new):
        if (field, problem) not in known:
            raise LensError(problem)


def only_adds(old: Texts, new: Texts) -> bool:
    """Whether every box still has all that it held, with at most one insertion."""
    return all(_is_within(text, new.get(box, "")) for box, text in old.items())


def _is_within(old: str, new: str) -> bool:
    """Whether `new` is `old` with at most one piece of text inserted."""
    differences = (at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    kept = next(differences, len(old))
    return len(new) >= len(old) and new.endswith(old[kept:])


def _put(scene: Scene, pages: list[dict[str, Any]], page: int, section: str, texts: Texts) -> None:
    """Write a section's texts into `pages`, which is the scene's content, in place."""
    text = texts.get("text", "")
    if section in PROSE:
        pages[0 if section == "title" else page][section] = text
    elif section == "practice":
        pages[0][section] = text.split()
    elif section in NAMES:
        pages[page][section] = text.split()
    elif section == "task":
        pages[0]["task"] = task_content(scene, texts)
    elif section == "question":
        pages[page] |= _question(texts)
    else:
        slide = section.removeprefix("slide.")
        old = _options(scene, page, slide)
        for name, value in _slide(slide, texts).items():
            if value != old.get(name):
                # Change the option on the page that set it, so that all its reveals change too.
                pages_setting_it = [
                    b for b in pages[: page + 1] if name in b.get("options", {}).get(slide, {})
                ]
                owner = pages[page] if name == "shown" else [pages[0], *pages_setting_it][-1]
                owner.setdefault("options", {}).setdefault(slide, {})[name] = value


def _question(texts: Texts) -> dict[str, Any]:
    asked = [str(n + 1) for n in range(MOST_CHOICES) if texts.get(f"{n}.choice", "").strip()]
    choices, reasons = (
        [texts.get(f"{int(n) - 1}.{name}", "") for n in asked] for name in ("choice", "reason")
    )
    unasked = (n for n in range(MOST_CHOICES) if str(n + 1) not in asked)
    if any(texts.get(f"{n}.reason", "").strip() for n in unasked):
        raise LensError("a reason has no choice above it")
    if asked and texts.get("answer") not in asked:
        raise LensError("the choice that is marked as right has no words")
    answer = asked.index(texts["answer"]) + 1 if asked else None
    return {"choices": choices, "answer": answer, "reasons": reasons if any(reasons) else []}


def _slide(slide: str, texts: Texts) -> dict[str, Any]:
    values: dict[str, Any] = {box: text for box, text in texts.items() if "." not in box}
    if "shown" in values:
        values["shown"] = int(values["shown"])
    if "numbered" in values:
        values["numbered"] = values["numbered"] == "True"
    if listed := list_of(slide):
        values[listed[0]] = [
            {"text": ""} | {k: v.strip() if k == "row" else v for k, v in entry.items() if v}
            for entry in entries_in(texts)
        ]
    return values


def _options(scene: Scene, page: int, slide: str) -> dict[str, Any]:
    return scene.view_at(page).options_of(slide).model_dump(mode="json")
