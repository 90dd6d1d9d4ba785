"""Ink as plain data, which a run's view and a lesson can save."""

from collections.abc import Iterable
from typing import Literal, TypeAlias

from pydantic import BaseModel, ConfigDict, Field

from linearlens.engine.data import limits

Tool: TypeAlias = Literal["pen", "highlighter", "eraser"]
# The limit for one run or one lesson. Points are about four pixels apart.
MOST_POINTS = 1_000_000


class Stroke(BaseModel):
    """A line of ink.

    `place` is a panel's ID or "caption". For a stroke across several panels, it is the IDs of all
    the panels on show. `points` are fractions of that widget's width and height.

    For a stroke on a plot, `plot` is the plot's index in the widget, and `points` are data values.
    `titles` says what the axes measured, and `overhang` is how many pixels the stroke reached past
    the left, top, right and bottom of the axes.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    place: str | tuple[str, ...]
    tool: Tool
    points: tuple[tuple[float, float], ...] = Field(min_length=1, max_length=MOST_POINTS)
    plot: int | None = Field(default=None, ge=0)
    titles: tuple[str, str] = ("", "")
    overhang: tuple[float, float, float, float] = (0, 0, 0, 0)


Strokes: TypeAlias = tuple[Stroke, ...]


def check_amount(strokes: Iterable[Stroke]) -> None:
    count = sum(len(stroke.points) for stroke in strokes)
    limits.check(count, MOST_POINTS, "points of ink", "Clear some of it first.")
