import math
import runpy

import pytest

from linearlens.engine import Run, Settings, load_dataset
from linearlens.engine.one_weight import descend
from linearlens.engine.storage.exports import write_script
from linearlens.engine.training.state import take_step
from tests.engine.tiny import fingerprint_of, made_up

# The factors at t = 0, 3, 4, 8 and 9, for T = 4.
FACTORS = {
    "constant": [1, 1, 1, 1, 1],
    "step": [1, 1, 0.5, 0.25, 0.25],
    "inverse": [1, 4 / 7, 0.5, 1 / 3, 4 / 13],
    "cosine": [1, (1 - math.sqrt(0.5)) / 2, 0, 0, 0],
}


@pytest.mark.parametrize("name", FACTORS)
def test_each_step_moves_by_the_scheduled_rate(name):
    run = Run(made_up(), Settings(loss="softmax", learning_rate=0.2, schedule=name, decay_steps=4))
    for t, factor in zip((0, 3, 4, 8, 9), FACTORS[name], strict=True):
        run.seek(t)
        assert run.rate == pytest.approx(0.2 * factor)
        before, gradient = run.state.params, take_step(run.preprocessing, run.state).gradient
        run.step()
        assert run.state.params == pytest.approx(before - 0.2 * factor * gradient)


@pytest.mark.parametrize(
    ("change", "rate"),
    [
        ({"learning_rate": 0.4}, 0.4),
        ({"schedule": "cosine"}, 0.2),
        ({"decay_steps": 9}, 0.2),
        ({"l2": 0.01}, 0.1),
        ({"optimizer": "adam"}, 0.1),
    ],
)
def test_only_the_rate_the_schedule_and_its_length_restart_the_clock(change, rate):
    run = Run(made_up(), Settings(learning_rate=0.2, schedule="inverse", decay_steps=5))
    run.step(5)
    run.change(**change)
    assert run.rate == pytest.approx(rate)


def test_an_edit_leaves_the_schedule_alone():
    run = Run(made_up(), Settings(learning_rate=0.2, schedule="inverse", decay_steps=5))
    run.step(5)
    run.edit(bias=[1, 2, 3])
    run.step(10)
    assert run.rate == pytest.approx(0.05)


def test_a_schedule_survives_rewinding_saving_and_a_script(tmp_path):
    run = Run(load_dataset("blobs"), Settings(optimizer="momentum"))
    run.step(7)
    run.change(schedule="inverse", decay_steps=3)
    run.step(6)
    run.change(l2=0.1)
    run.step(6)
    run.save(tmp_path / "run.lens")
    write_script(tmp_path / "again.py", run.moment(), run.snapshot())
    others = [Run.open(tmp_path / "run.lens"), runpy.run_path(str(tmp_path / "again.py"))["run"]]
    run.seek(2)
    for each in (run, *others):
        each.seek(30)
    assert fingerprint_of(others[0]) == fingerprint_of(run)
    assert (others[1].state.params == run.state.params).all()


def test_one_weight_follows_a_schedule():
    path = descend(12, 0.5, 2, Settings(schedule="step", decay_steps=1))
    assert path.weights.tolist() == [12, 9, 8.25]
