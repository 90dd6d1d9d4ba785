"""Works out the next training step, for the panels that show its arithmetic."""

from functools import partial

from linearlens.engine.analysis.step import Explanation, explain
from linearlens.engine.timeline.moment import Moment
from linearlens.engine.training.state import multiplications
from linearlens.gui.session.background import Background

# A step of up to this many multiplications is explained within the frame.
QUICK_WHILE_PAUSED = 8_000_000
QUICK_WHILE_PLAYING = 50_000


def next_step(slot: Background[Explanation], moment: Moment, playing: bool) -> Explanation | None:
    """The explanation of the next step, or None while the first one is being worked out.

    A large step is explained in the background, so the result may be for an earlier state. It is
    never for other data.
    """
    inputs = moment.inputs
    state = moment.state
    quick = multiplications(inputs, state) <= (
        QUICK_WHILE_PLAYING if playing else QUICK_WHILE_PAUSED
    )
    return slot.ask(
        partial(explain, inputs, state), (inputs,), (state,), quick=quick, patient=playing
    )
