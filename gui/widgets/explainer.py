"""Keeps a panel supplied with the explanation of the next step."""

from linearlens.engine.moment import Moment
from linearlens.engine.state import State
from linearlens.engine.stepping.explain import Explanation, explain, multiplications
from linearlens.gui.session import Session

# A step of up to this many multiplications is explained within the frame.
QUICK_WHILE_PAUSED, QUICK_WHILE_PLAYING = 8_000_000, 50_000


class Explainer:
    def __init__(self, session: Session) -> None:
        self._session, self._lane = session, session.lane()
        self._asked: State | None = None
        self._told: Explanation | None = None

    def latest(self, moment: Moment) -> Explanation | None:
        """A large step's explanation may be of an earlier state, but never of other data."""
        inputs, state, playing = moment.inputs, moment.state, self._session.playing
        if state is not self._asked:
            self._asked = state
            quick = QUICK_WHILE_PLAYING if playing else QUICK_WHILE_PAUSED
            if multiplications(inputs, state) <= quick:
                self._lane.cancel()
                self._told = explain(inputs, state)
            else:
                self._lane.request(
                    lambda progress: explain(inputs, state, progress),
                    self._receive,
                    interrupt=not playing,
                )
        if self._told is not None and self._told.inputs is not inputs:
            self._told = None
        return self._told

    def _receive(self, told: Explanation) -> None:
        self._told = told
        self._session.redraw()
