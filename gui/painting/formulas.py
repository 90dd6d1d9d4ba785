"""Converts LaTeX to SVG. Results are cached on disk, as even loading the typesetter is slow."""

import hashlib
from contextlib import suppress
from functools import lru_cache

from PySide6.QtGui import QGuiApplication

from linearlens.engine.common.errors import LensError
from linearlens.engine.data import cache_folder
from linearlens.gui.painting.maths.boxes import OUTLINE_EM, Box, FormulaError, check_size

# Increase this when a change to `maths/` alters how formulas look, to invalidate the cache.
LAYOUT_VERSION = 3
# The margin around the glyphs, in ems, so that their antialiased edges are not cut off.
MARGIN = 0.04
LONGEST_QUOTE = 80


def svg_of(source: str) -> str:
    """A formula as black SVG, with `OUTLINE_EM` units to the em and the baseline at y = 0.

    Raises `LensError`, naming the cause, for a formula that cannot be set.
    """
    if source.isascii() or isinstance(QGuiApplication.instance(), QGuiApplication):
        return _kept_svg(source)
    # Without a window, system fonts cannot be measured. The result only checks the formula, so it
    # is not cached.
    return _typeset(source)


@lru_cache(maxsize=1024)
def _kept_svg(source: str) -> str:
    name = hashlib.sha256(f"{LAYOUT_VERSION} {source}".encode()).hexdigest()[:32]
    path = cache_folder() / "formulas" / f"{name}.svg"
    with suppress(OSError, ValueError):
        if (kept := path.read_text("utf-8")).endswith("</svg>"):
            return kept
    svg = _typeset(source)
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(svg, "utf-8")
    return svg


def _typeset(source: str) -> str:
    from linearlens.gui.painting.maths.reader import formula_box

    try:
        return _svg(formula_box(source))
    except FormulaError as error:
        quote = source if len(source) <= LONGEST_QUOTE else source[:LONGEST_QUOTE] + "…"
        raise LensError(f"the formula ${quote}$ cannot be typeset: {error}") from None


def _svg(box: Box) -> str:
    placed = list(box.outlines())
    left = min([0.0, *(x + outline.left for x, _, outline in placed)]) - MARGIN
    right = max([0.0, box.width, *(x + outline.right for x, _, outline in placed)]) + MARGIN
    top = max([0.0, box.ascent, *(y + outline.top for _, y, outline in placed)]) + MARGIN
    bottom = min([0.0, -box.descent, *(y + outline.bottom for _, y, outline in placed)]) - MARGIN
    check_size(right - left, top - bottom)
    view = " ".join(f"{ems * OUTLINE_EM:.3f}" for ems in (left, -top, right - left, top - bottom))
    paths = "".join(
        f'<path transform="translate({x * OUTLINE_EM:.3f} {-y * OUTLINE_EM:.3f})" '
        f'fill="{outline.colour}" d="{outline.path}"/>'
        for x, y, outline in placed
        if outline.path
    )
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{view}">{paths}</svg>'
