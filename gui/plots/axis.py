"""A plot's axis: round ticks that never crowd, true minus signs, and a title."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from linearlens.engine.common.arrays import Floats
from linearlens.engine.explain.wording import MINUS, decimals_for, fixed, percent, significant
from linearlens.gui.painting.canvas import CENTRE, RIGHT, draw_note, draw_upright_title
from linearlens.gui.theme.look import Look

# About ln(11). On a scale with a knee, a range wider than this has its ticks at powers of ten.
WIDE_LOG_RANGE = 2.4
# Ticks at higher powers of ten would come near to overflowing a float.
LARGEST_POWER = 300


def round_step(least: float) -> float:
    """The smallest of 1, 2, 5, 10, 20... times a power of ten that is at least `least`."""
    power: float = 10.0 ** math.floor(math.log10(least))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least * 0.999999)


class Axis:
    """One axis of a plot. The vertical one is `upright`.

    With `log`, positions are base-10 logarithms, and ticks show the values themselves.
    """

    def __init__(self, title: str, upright: bool) -> None:
        self.title = title
        self.upright = upright
        # Used when the title does not fit. On an upright axis, each may have two lines.
        self.shorter_titles: tuple[str, ...] = ()
        self.visible = True
        self.log = self.whole_numbers = self.percent = False
        # If set, positions are ln(1 + value / knee): a log scale with a place for 0.
        self.knee: float | None = None
        # No tick stands below this.
        self.lowest_tick = -math.inf
        # Ticks to show in place of round numbers, as (position, label) pairs.
        self.fixed_ticks: Sequence[tuple[float, str]] | None = None
        # Whether values between the fixed ticks mean anything. If so, a zoom gets its own ticks.
        self.is_continuous = False
        self.is_zoomed = False

    @property
    def scale(self) -> object:
        """A key that changes when a position on the axis comes to stand for another value."""
        return self.log, self.knee, self.percent

    @property
    def state(self) -> tuple[Any, ...]:
        """A key that changes when any attribute does."""
        return tuple(vars(self).values())

    def place(self, values: Floats) -> Floats:
        """Convert values to positions. On a log scale, zero and less land far below the rest."""
        if self.knee:
            return np.asarray(np.log((1 + values / self.knee).clip(1e-300)))
        return np.log10(values.clip(1e-300)) if self.log else values

    def value_at(self, places: Floats) -> Floats:
        if self.knee:
            return np.asarray(np.expm1(places.clip(None, 300)) * self.knee)
        return 10 ** places.clip(None, 300) if self.log else places

    def ticks(self, low: float, high: float, length: float, look: Look) -> list[tuple[float, str]]:
        """The (position, label) of each tick from `low` to `high`, on `length` pixels of axis."""
        if self.fixed_ticks is not None and not (self.is_zoomed and self.is_continuous):
            return self._uncrowded(self.fixed_ticks, low, high, length, look)
        if not (high > low and length > 0 and math.isfinite(high - low)):
            return []
        space = look.line_height("small") * (2.0 if self.upright else 4.2)
        step = round_step((high - low) / max(2.0, length / space))
        if self.knee:
            ticks = self._ticks_past_knee(low, high, max(2.0, length / space))
        elif self.log and high - low > 0.9:
            factors = (1, 2, 5) if step <= 0.2 else (1, 3) if step <= 0.5 else (1,)
            stride = max(1, round(step))
            powers = range(math.floor(low / stride) * stride, math.ceil(high) + 1, stride)
            values = [
                factor * 10.0**power
                for power in powers
                if power < LARGEST_POWER
                for factor in factors
            ]
            ticks = [(math.log10(value), significant(value)) for value in values if value]
        elif self.log:
            step = round_step((10**high - 10**low) / max(2.0, length / space))
            values = _multiples(10**low, 10**high, step)
            ticks = [(math.log10(value), significant(value, 6)) for value in values if value]
        else:
            step = max(1.0, step) if self.whole_numbers else step
            ticks = [(value, self._text(value, step)) for value in _multiples(low, high, step)]
        return self._uncrowded(ticks, low, high, length, look)

    def _ticks_past_knee(self, low: float, high: float, count: float) -> list[tuple[float, str]]:
        """Ticks for a scale with a knee: powers of ten if the range is wide, or else even steps."""
        assert self.knee
        first, last = self.value_at(np.array([max(low, 0), max(high, 1e-6)])).tolist()
        step = max(float(self.whole_numbers), round_step((last - first) / count))
        values = _multiples(first, last, step)
        if high - low > WIDE_LOG_RANGE:
            powers = range(math.floor(math.log10(self.knee)), math.ceil(math.log10(last)) + 1)
            factors = (1, 2, 5) if high - low < 0.7 * count else (1,)
            values = [factor * 10.0**power for power in powers for factor in factors]
            step = values[0]
        texts = (self._text(value, step) for value in values)
        return list(zip(self.place(np.array(values)).tolist(), texts, strict=True))

    def thickness(
        self, ticks: Sequence[tuple[float, str]], look: Look, length: float = math.inf
    ) -> int:
        """The pixels that the tick labels and the title need, at right angles to the axis."""
        if not self.visible:
            return 1
        line = look.line_height("small")
        title = line * len(self._title_lines(look, length))
        if not self.upright:
            return line + title + look.px(3)
        # Measure in whole characters, and at least three, so that the plot seldom shifts.
        digit = look.text_width("0", "small")
        widest = max((look.text_width(text, "small") for _, text in ticks), default=0)
        return round(max(3, math.ceil(widest / digit)) * digit) + title + look.px(6)

    def paint(
        self,
        painter: QPainter,
        look: Look,
        ticks: Sequence[tuple[float, str]],
        area: QRectF,
        bounds: QRectF,
    ) -> None:
        """Paint the axis.

        `ticks` are in pixels along the axis of `area`. Nothing is drawn outside `bounds`.
        """
        if not self.visible:
            return
        line = look.line_height("small")
        for at, text in ticks:
            if self.upright:
                place = QRectF(0, at - line / 2, area.left() - look.px(4), line)
                draw_note(painter, look, place, text, RIGHT)
            else:
                width = look.text_width(text, "small")
                place = QRectF(at - width / 2, area.bottom() + look.px(3), width, line)
                if place.left() >= 0 and place.right() <= bounds.right():
                    draw_note(painter, look, place, text, CENTRE)
        if self.upright:
            for index, text in enumerate(self._title_lines(look, bounds.height())):
                # Beside the middle of the plot, or as near to it as the title's length allows.
                length = min(look.text_width(text, "small"), bounds.height())
                foot = min(max(area.center().y() + length / 2, length), bounds.bottom())
                draw_upright_title(painter, look, QPointF(index * line, foot), length, text)
        else:
            place = QRectF(area.left(), bounds.bottom() - line, area.width(), line)
            title = " ".join(self._title_lines(look, area.width()))
            draw_note(painter, look, place, title, CENTRE)

    def _title_lines(self, look: Look, length: float) -> list[str]:
        """The lines of the first title that fits in `length` pixels, or else of the shortest."""
        for title in (self.title, *self.shorter_titles):
            lines = title.split("\n") if self.upright else [title.replace("\n", " ")]
            if all(look.text_width(each, "small") <= length for each in lines):
                break
        return lines if title else []

    def _text(self, value: float, step: float) -> str:
        if self.percent:
            return percent(value, decimals_for(step * 100, 1))
        if abs(value) >= 1e7 or (step >= 1e6 and not self.whole_numbers) or step < 1e-4:
            return significant(value, 6)
        if step >= 1:
            return f"{round(value):,}".replace("-", MINUS)
        return fixed(value, decimals_for(step, 1))

    def _uncrowded(
        self, ticks: Sequence[tuple[float, str]], low: float, high: float, length: float, look: Look
    ) -> list[tuple[float, str]]:
        """The ticks within the range, thinned evenly so that their labels do not overlap."""
        slack = (high - low) * 1e-9
        inside = [
            tick for tick in ticks if max(low, self.lowest_tick) - slack <= tick[0] <= high + slack
        ]
        if len(inside) < 2:
            return inside
        widest = max(look.text_width(text, "small") for _, text in inside) + look.px(8)
        needed = look.line_height("small") if self.upright else widest
        gap = min(b[0] - a[0] for a, b in pairwise(inside))
        return inside[:: math.ceil(needed / max(gap * length / (high - low), 1e-9))]


def _multiples(low: float, high: float, step: float) -> list[float]:
    return [
        n * step for n in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    ]
