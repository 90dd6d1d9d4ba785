"""When the measurer starts a pass over the data during fast play."""

from unittest.mock import Mock

import pytest

from linearlens.engine import Run
from linearlens.gui.session.measuring import READOUTS_BETWEEN, Measurer
from linearlens.gui.session.worker import FLAT_OUT
from tests.gui.support import dataset


@pytest.mark.parametrize(
    ("steps", "tick", "speed", "is_resting", "starts"),
    [
        pytest.param(1, READOUTS_BETWEEN - 1, 30, False, False, id="nothing new to read or see"),
        pytest.param(1, READOUTS_BETWEEN, 30, True, True, id="time for a new number"),
        pytest.param(20, 0, 30, True, True, id="the curve would visibly grow"),
        pytest.param(20, READOUTS_BETWEEN, FLAT_OUT, True, False, id="training needs the cores"),
        pytest.param(20, READOUTS_BETWEEN, FLAT_OUT, False, True, id="rested"),
        pytest.param(1, None, FLAT_OUT, True, True, id="paused"),
    ],
)
def test_a_pass_starts_only_when_it_is_of_use(steps, tick, speed, is_resting, starts):
    run = Run(dataset("blobs"))
    run.step(100)
    run.measure_states([run.moment().state])
    run.step(steps)
    runner = Mock(busy=False, is_resting=is_resting)
    Measurer(runner, Mock(current_speed=speed)).measure_next(run.moment(), tick is not None, tick)
    assert runner.request.called == starts
