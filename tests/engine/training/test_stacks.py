import os
import threading
from itertools import product

import numpy as np
import pytest

from linearlens.engine import FULL_BATCH, Run, Settings
from linearlens.engine.common.progress import Cancelled
from linearlens.engine.kernels import blocks
from linearlens.engine.model.inputs import Inputs
from linearlens.engine.model.losses import LOSSES
from linearlens.engine.model.optimizers import OPTIMIZERS
from linearlens.engine.model.schedules import SCHEDULES
from linearlens.engine.sweeps import sweep_grid
from linearlens.engine.training import stacks
from tests.engine.tiny import made_up

GRID = {"learning_rate": [0.001, 0.01, 0.1], "l2": [0, 0.01, 0.1]}


@pytest.mark.parametrize(
    ("loss", "shape", "batch"), list(product(LOSSES, [(3,), (4, 4, 3)], [7, FULL_BATCH]))
)
def test_each_stacked_model_follows_its_own_run(monkeypatch, loss, shape, batch):
    monkeypatch.setattr(blocks, "MOST_BLOCK_ROWS", 10)
    data = made_up(shape=shape)
    weights = tuple(range(1, len(data.class_names) + 1))
    base = Settings(loss=loss, batch_size=batch, decay_steps=3, l1=0.01, class_weights=weights)
    runs = [
        Run(data, base.changed(optimizer=optimizer, schedule=schedule, bias=number % 3 > 0))
        for number, (optimizer, schedule) in enumerate(product(OPTIMIZERS, SCHEDULES))
    ]
    ends = stacks.train_stack(runs[0].preprocessing, [run.state for run in runs], 6)
    for run, end in zip(runs, ends, strict=True):
        run.step(6)
        # Where a gradient cancels to nothing, an optimizer that normalizes magnifies its rounding.
        np.testing.assert_allclose(end.params, run.state.params, rtol=0, atol=1e-6)


def test_the_bits_do_not_depend_on_the_cores(monkeypatch):
    monkeypatch.setattr(stacks, "THREADED_PRODUCT", 0)
    inputs, found = Inputs(made_up(shape=(16, 16, 3))), set()
    for cores in (1, 2, 8):
        monkeypatch.setattr(os, "cpu_count", lambda cores=cores: cores)
        trials = sweep_grid(inputs, Settings(), GRID, 10).trials
        found.add(b"".join(trial.state.params.tobytes() for trial in trials))
    assert len(found) == 1


def test_progress_stays_on_the_callers_thread_and_stops_every_other():
    before, callers = threading.active_count(), []

    def progress(fraction):
        callers.append(threading.current_thread())
        if fraction > 0:
            raise Cancelled

    with pytest.raises(Cancelled):
        sweep_grid(Inputs(made_up()), Settings(), GRID, 10**9, progress=progress)
    assert set(callers) == {threading.current_thread()}
    assert threading.active_count() == before
