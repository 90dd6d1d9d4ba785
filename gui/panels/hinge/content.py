"""What the hinge plot shows: its options, its loss, and the handles that can be dragged."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from pydantic import Field

from linearlens.engine.analysis.score_differences import ScoreDifferences
from linearlens.engine.common.arrays import Floats
from linearlens.engine.model.losses import Loss
from linearlens.engine.model.losses.hinge import HingeLoss
from linearlens.gui.panels.base import PanelOptions

# A handle is something that can be dragged. Points are identified by their class's index, and the ε
# line by MARGIN.
MARGIN = -1
# The most incorrect classes that get a point.
MOST_LABELLED = 9


class HingeOptions(PanelOptions):
    batch: bool = Field(default=True, description="Draw the next batch's terms as a histogram.")
    selected: bool = Field(default=True, description="Draw the selected example's terms.")
    curve: bool = Field(default=True, description="Draw the hinge. Off, only 0-1 loss shows.")
    zero_one: bool = Field(default=True, description="Draw the 0-1 loss.")
    band: bool = Field(
        default=True,
        description="Shade the score differences that are correct but within the margin.",
    )


@dataclass(frozen=True, eq=False)
class HingeContent:
    loss: Loss
    options: HingeOptions
    names: list[str]
    incorrect: ScoreDifferences
    batch: Floats
    picked: int | None
    # Set only in fast play. The labels and the bars are then repainted only when it changes.
    readout_tick: int | None = None

    @property
    def margin(self) -> float | None:
        return self.loss.margin if isinstance(self.loss, HingeLoss) else None

    @property
    def hinge(self) -> HingeLoss | None:
        """The loss, if its curve is on show and is a hinge."""
        return self.loss if isinstance(self.loss, HingeLoss) and self.options.curve else None

    @cached_property
    def handles(self) -> dict[int, float]:
        """The x position of each handle: ε, and the selected and top-scoring incorrect classes."""
        classes = self.incorrect.classes
        differences = self.incorrect.differences
        order = np.argsort(differences, kind="stable")[:MOST_LABELLED].tolist()
        if self.picked in classes:
            order.insert(0, classes.index(self.picked))
        points = {classes[i]: float(differences[i]) for i in order if self.options.selected}
        return points | ({MARGIN: self.hinge.margin} if self.hinge else {})

    def height_of(self, differences: Floats) -> Floats:
        return (
            self.loss.term_loss(differences)
            if self.options.curve
            else (differences <= 0).astype(float)
        )
