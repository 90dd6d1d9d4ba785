"""Finds the formulas of a scene that cannot be typeset.

The editor rejects such a formula as it is typed. In a saved lesson it is only reported, since the
rest of that lesson must still open.
"""

from collections.abc import Iterator
from typing import Any

from linearlens.engine.common.errors import LensError
from linearlens.gui.lessons.assets import content_of, pages_in
from linearlens.gui.lessons.model import Scene
from linearlens.gui.panels import panel_class
from linearlens.gui.panels.shared.live_text import check_formulas
from linearlens.gui.panels.shared.slide import Slide

FieldPath = tuple[str | int, ...]
FIELDS_WITH_FORMULAS = ("caption", "formula", "notes", "reasons", "explanation", "task")


def formula_problems(scene: Scene) -> Iterator[tuple[FieldPath, str]]:
    """Yield the field and the error message of each formula that cannot be typeset."""
    for index, page in enumerate(pages_in(content_of(scene))):
        place: FieldPath = ("reveal", index - 1) if index else ()
        for field, text in _texts(page):
            try:
                check_formulas(text)
            except LensError as error:
                yield (*place, *field), str(error)


def _texts(page: dict[str, Any]) -> Iterator[tuple[FieldPath, str]]:
    for field in FIELDS_WITH_FORMULAS:
        for text in _strings(page.get(field)):
            yield (field,), text
    for key, options in page.get("options", {}).items():
        if issubclass(slide := panel_class(key), Slide):
            for text in _strings(options):
                for part in slide.typeset_parts(text):
                    yield ("options", key), part


def _strings(content: Any) -> Iterator[str]:
    if isinstance(content, str):
        yield content
    elif isinstance(content, dict | list):
        for part in content.values() if isinstance(content, dict) else content:
            yield from _strings(part)
