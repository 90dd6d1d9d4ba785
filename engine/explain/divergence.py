"""Explains why training diverged, and suggests a smaller learning rate."""

from linearlens.engine.explain.wording import significant
from linearlens.engine.model.inputs import Inputs
from linearlens.engine.training.rates import Divergence, automatic_rate
from linearlens.engine.training.state import State


def diagnose(inputs: Inputs, state: State) -> Divergence:
    settings = state.settings
    rate = state.rate
    written = significant(rate)
    if rate * settings.l2 > 1:
        cause = (
            f"at learning rate {written}, L2 regularization alone multiplies every weight by "
            f"{significant(1 - 2 * rate * settings.l2, 4)} a step"
        )
    else:
        cause = (
            f"at learning rate {written}, each step overshoots the minimum by more than the last"
        )
    suggested = min(automatic_rate(inputs, settings), float(f"{rate / 10:.1g}"))
    reason = f"Training diverged at step {state.iteration + 1:,}: {cause}."
    return Divergence(state.iteration + 1, reason, suggested)
