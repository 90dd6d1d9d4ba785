"""How long to train when no length is given, and whether that was long enough."""

import numpy as np

from linearlens.engine.common.arrays import slices
from linearlens.engine.kernels.blas import one_thread
from linearlens.engine.model.inputs import CHUNK_VALUES, Inputs
from linearlens.engine.model.objective import data_loss, penalty
from linearlens.engine.training.batches import Cursor
from linearlens.engine.training.state import State

USUAL_EPOCHS = 10
# An epoch of a small table is a single step, so epochs alone would stop it far too soon.
FEWEST_STEPS = 2000
USUAL_LENGTH = f"{USUAL_EPOCHS} epochs or {FEWEST_STEPS:,} steps, whichever is more"
# The trend is judged on at most this many training examples, always the same ones.
TREND_EXAMPLES = 2000
# The loss is still falling if its drop over the last quarter of the steps exceeds this share of its
# final value, or this share of its whole drop. The second test catches a learning rate that is far
# too small.
SHARE_OF_LOSS = 0.02
SHARE_OF_FALL = 0.05


def training_steps(count: int, batch_size: int, epochs: int | None = None) -> int:
    """The steps in so many epochs of `count` examples or, with no `epochs`, the default length."""
    if epochs is None:
        return max(FEWEST_STEPS, training_steps(count, batch_size, USUAL_EPOCHS))
    return Cursor().steps_until(epochs, count, batch_size)


class LossTrend:
    """Tells whether a model's loss is still falling after `steps` steps.

    Call `observe` with the state at each of the iterations in `marks`.
    """

    def __init__(self, inputs: Inputs, steps: int) -> None:
        self._inputs = inputs
        self.marks = 0, steps // 2, steps * 3 // 4, steps
        self._losses: dict[int, float] = {}

    def observe(self, state: State) -> None:
        if state.iteration in self.marks:
            self._losses[state.iteration] = self._total_loss(state)

    @one_thread()
    def _total_loss(self, state: State) -> float:
        inputs = self._inputs
        rows = inputs.sample(TREND_EXAMPLES)
        blocks = slices(len(rows), CHUNK_VALUES // inputs.width)
        products = [inputs.rows(rows[block]) @ state.params[:, :-1].T for block in blocks]
        scores = np.vstack(products) + state.params[:, -1]
        loss = data_loss(scores, inputs.labels(rows), state.settings)
        return loss + penalty(state.params, state.settings)[0]

    @property
    def is_falling(self) -> bool:
        """Whether the total loss had yet to level off. False if training stopped early."""
        if self.marks[-1] not in self._losses:
            return False
        start, halfway, late, end = (self._losses[mark] for mark in self.marks)
        # If the loss rose between any two marks, its late drop is only batch noise.
        is_steady = start >= halfway >= late > end
        return is_steady and late - end > min(SHARE_OF_LOSS * end, SHARE_OF_FALL * (start - end))
