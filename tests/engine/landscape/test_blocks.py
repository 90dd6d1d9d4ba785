import tracemalloc

import numpy as np
import pytest

from linearlens.engine import Run, Settings
from linearlens.engine.landscape import Request, blocks, examples, make_chart, paths
from tests.engine.tiny import made_up


def trained(side, steps=3):
    run = Run(made_up(20, (side, side, 3), 20), Settings(optimizer="momentum", batch_size=8))
    run.step(steps)
    return run


@pytest.mark.parametrize("view", ["run", "step", "weights"])
def test_a_chart_is_the_same_when_worked_as_for_a_large_model(view, monkeypatch):
    moment, request = trained(6).moment(), Request(view, points=100)
    whole = make_chart(moment, request)
    monkeypatch.setattr(blocks, "BLOCK_SIZE", 250)
    monkeypatch.setattr(blocks, "LARGE_MODEL", 0)
    chart = make_chart(moment, request)
    assert chart.plane.basis.dtype == np.float32
    np.testing.assert_allclose(chart.track.places, whole.track.places, atol=1e-5)
    np.testing.assert_allclose(chart.loss_grids[0].values, whole.loss_grids[0].values, rtol=1e-4)
    assert chart.share == pytest.approx(whole.share)


def test_a_large_models_chart_takes_a_few_copies_of_its_weights(monkeypatch):
    monkeypatch.setattr(examples, "STACKED_SCORES", 0)
    monkeypatch.setattr(paths, "KEPT_WEIGHTS", 0)
    moment = trained(132, steps=1).moment()
    tracemalloc.start()
    make_chart(moment, Request(points=100))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10 * moment.params.nbytes
