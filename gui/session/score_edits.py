"""The one way in which panels change an example's score."""

import math

from linearlens.engine.analysis.examples import Example, with_score
from linearlens.engine.common.progress import Progress
from linearlens.engine.run import Run
from linearlens.gui.session.session import Session


def selected_example(session: Session) -> Example:
    selection = session.selection
    return Example(selection.split, selection.row)


def set_score(session: Session, example: Example, klass: int, score: float) -> None:
    """Pause, and edit the class's weights. In a drag, only the newest score is applied."""
    data = session.moment.data

    def act(run: Run, progress: Progress) -> None:
        if run.data is data:
            run.edit_params(with_score(run.preprocessing, run.state.params, example, klass, score))

    session.pause_and_do(act, kind=f"score {example} {klass}")


def drag_decimals(low: float, high: float) -> int:
    """The decimals that drags and keys round to: tenths, or coarser values on a longer axis."""
    return min(1, 2 - math.floor(math.log10(high - low)))
