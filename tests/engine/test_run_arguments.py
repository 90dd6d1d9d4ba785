import inspect

import numpy as np
import pytest

from linearlens.engine import LensError, Run
from tests.engine.tiny import fingerprint_of, made_up

SNAPSHOTS = [Run(made_up()).state.params * scale for scale in (1, 2)]
# For each call: good arguments, of which each in turn is replaced by a bad one.
CALLS = {
    "step": [1],
    "train": [1],
    "seek": [1],
    "seek_epoch": [1],
    "steps_toward_epoch": [1],
    "inputs": [[0], "val"],
    "edit": [None, None],
    "edit_params": [None],
    "restart_from": [None],
    "change_data": [None],
    "restore_weights": [1, 0],
    "add_recording": [SNAPSHOTS, 1, "Mine", None],
    "add_recorded": [None, "Mine"],
    "switch_data": [1],
    "switch": [1, 0],
    "pin": [1, True],
    "open_trial": [None],
    "race": ["l2", [0, 1]],
    "race_between": [[{"l2": 0}, {"l2": 1}]],
    "rename": [1, "First"],
    "delete": [1],
    "retry": [0.1],
    "measure_states": [None],
    "save": [None],
    "open": [None],
}
BAD = ["", "\0", -1, -2.5, float("nan"), [[1], [1, 2]], [10**6], object(), {}, 1j]


def test_every_call_that_takes_arguments_is_tried():
    takes = {
        name
        for name, call in inspect.getmembers(Run, callable)
        if name[0] != "_" and set(inspect.signature(call).parameters) - {"self", "progress"}
    }
    assert takes == {*CALLS, "change", "resume"}


@pytest.mark.parametrize("name", CALLS)
def test_a_bad_argument_is_refused_and_changes_nothing(name):
    run = Run(made_up())
    run.step(3)
    before, good = (fingerprint_of(run), run.history.revision), CALLS[name]
    extra = [lambda fraction: None] if name == "train" else []
    for place in range(len(good)):
        for bad in BAD:
            with pytest.raises(LensError):
                getattr(run, name)(*good[:place], bad, *good[place + 1 :], *extra)
            assert (fingerprint_of(run), run.history.revision) == before


@pytest.mark.parametrize(
    ("act", "cause"),
    [
        (lambda run: run.step(2.5), "whole number.*2.5"),
        (lambda run: run.seek(1e9), "whole number"),
        (lambda run: run.inputs([0], "validation"), "'val'.*not 'validation'"),
        (lambda run: run.edit(bias=[np.inf] * 3), "bias must be finite"),
        (lambda run: run.change(rate=1), "rate"),
        (lambda run: run.change(l2="much"), "l2"),
        (lambda run: Run("fashion"), "Dataset"),
        (lambda run: Run(run.data, {"l2": 1}), "Settings"),
        (lambda run: Run.open("no such file.lens"), "no such file.lens"),
    ],
)
def test_the_refusal_names_the_cause(act, cause):
    with pytest.raises(LensError, match=cause):
        act(Run(made_up()))


def test_numpy_integers_will_do():
    run = Run(made_up())
    run.step(np.uint8(200))
    run.step(np.uint8(200))
    run.switch(np.int64(1), np.int32(300))
    assert (run.iteration, run.length) == (300, 400)
