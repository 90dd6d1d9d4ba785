"""The curve's horizontal axis, which can be logarithmic to spread out the early steps."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from linearlens.engine.common.arrays import Floats
from linearlens.engine.data.dataset import Dataset
from linearlens.engine.explain.wording import significant
from linearlens.engine.timeline.curves import Clock, epoch_ends, position_of
from linearlens.engine.timeline.moment import BranchView
from linearlens.engine.training.state import State
from linearlens.gui.plots.axis import round_step
from linearlens.gui.plots.plot import Plot

CLOCK_TITLES = {"steps": "step", "epochs": "epoch", "examples": "examples seen"}
# A log axis is linear for about this many steps, so that it can show step 0.
KNEE_STEPS = 3


class TimeAxis(NamedTuple):
    """Converts between times, in the units of `clock`, and positions on the plot.

    `batch` is the number of examples in a step.
    """

    plot: Plot
    data: Dataset
    clock: Clock
    batch: int
    log: bool

    def after(self, steps: int) -> float:
        """The time after this many steps."""
        return float(position_of(steps, steps * self.batch, self.clock, self.data))

    def time_of(self, state: State) -> float:
        return float(position_of(state.iteration, state.cursor.seen, self.clock, self.data))

    def place(self, time: ArrayLike) -> Floats:
        """Convert times to the plot's x coordinates."""
        time = np.asarray(time, float)
        return np.log1p(time / self.after(KNEE_STEPS)) if self.log else time

    def time_at(self, place: float) -> float:
        return math.expm1(min(place, 100)) * self.after(KNEE_STEPS) if self.log else place

    def pixel(self, time: float) -> float:
        return self.plot.to_pixel(self.place(time).item(), 0).x()

    def label(self, end: float) -> None:
        """Give the plot's axis its title and, if it is logarithmic, its ticks up to `end`."""
        axis = self.plot.x_axis
        look = self.plot.look
        title = CLOCK_TITLES[self.clock]
        axis.title = f"{title} (log scale)" if self.log else title
        axis.whole_numbers = self.clock != "epochs"
        axis.lowest_tick = 0
        axis.is_continuous = True
        axis.fixed_ticks = None
        axis.knee = self.after(KNEE_STEPS) if self.log else None
        if self.log:
            gap = look.text_width(f"{end:,.0f}", "small") + look.px(20)
            times = [0.0, *_round_times(self.after(1), end, self.pixel, gap)]
            texts = (f"{time:,.0f}" if time >= 1 else significant(time) for time in times)
            axis.fixed_ticks = list(zip(self.place(times).tolist(), texts, strict=True))

    def epoch_marks(self, branch: BranchView) -> dict[float, float]:
        """The time at which each marked epoch ends, by epoch. Crowded marks are thinned out."""
        tip = branch.path[-1]
        epochs = tip.cursor.seen / len(self.data.train)
        end = self.time_of(tip)
        if epochs < 1 or epochs == tip.iteration or self.clock == "epochs":
            return {}
        gap = self.plot.look.px(75)
        if self.log:
            marked = np.array(_round_times(1, epochs, lambda n: self.pixel(end * n / epochs), gap))
        else:
            every = max(1.0, round_step(epochs * gap / max(1, self.pixel(end) - self.pixel(0))))
            marked = np.arange(every, epochs + 1e-9, every)
        ends = epoch_ends(branch, marked, self.clock, self.data).round(3)
        return dict(zip(marked.tolist(), ends.tolist(), strict=True))


def _round_times(
    least: float, most: float, pixel_of: Callable[[float], float], gap: float
) -> list[float]:
    """Round values from `least` to `most`, at least `gap` pixels from each other and from 0.

    Powers of ten are chosen first, then 5 and 2 times those.
    """
    powers = range(math.ceil(math.log10(max(most, least))), math.floor(math.log10(least)) - 1, -1)
    kept = {0.0: pixel_of(0.0)}
    for value in (factor * 10.0**power for factor in (1, 5, 2) for power in powers):
        if least <= value <= most:
            pixel = pixel_of(value)
            if all(abs(pixel - other) >= gap for other in kept.values()):
                kept[value] = pixel
    return sorted(kept)[1:]
