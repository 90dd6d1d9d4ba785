"""An axis range that does not jump about while its data changes."""

import numpy as np

from linearlens.gui.plots.axis import round_step


class SteadyRange:
    """A range that changes only when the data leaves it, or shrinks to a small part of it.

    A new range is padded at each end by `slack` times the data's span. It is replaced when the data
    fills less than the share `least_fill` of it.
    """

    def __init__(self, slack: float = 0.1, least_fill: float = 0.4) -> None:
        self.slack = slack
        self.least_fill = least_fill
        self.target: tuple[float, float] | None = None
        self._shown = (0.0, 1.0)

    def follow(self, low: float, high: float, glide: bool = False) -> tuple[float, float]:
        """The range to show for data from `low` to `high`. A `low` of 0 stays at 0.

        With `glide`, the range animates toward its target a little on each call, so use that only
        when more frames will follow.
        """
        if high - low <= 1e-9 * max(abs(low), abs(high)):
            low, high = low - (abs(low) / 2), high + (abs(high) / 2 or 1.0)
        old = self.target
        if not (old and old[0] <= low and high <= old[1]) or (
            high - low < (old[1] - old[0]) * self.least_fill
        ):
            step = round_step((high - low) / 20)
            pad = (high - low) * self.slack
            bottom = 0.0 if low == 0 else float(np.floor((low - pad) / step) * step)
            self.target = bottom, float(np.ceil((high + pad) / step) * step)
        assert self.target is not None
        if not self.is_gliding:
            return self._shown
        shown = np.array(self._shown)
        target = np.array(self.target)
        far = np.abs(shown - target).max() > 0.004 * (target[1] - target[0])
        moved = shown + (target - shown) * 0.3 if glide and old and far else target
        self._shown = float(moved[0]), float(moved[1])
        return self._shown

    @property
    def is_gliding(self) -> bool:
        return self._shown != self.target

    def forget(self) -> None:
        self.target = None
