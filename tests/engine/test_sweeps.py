from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from linearlens.engine import neighbours, sweeps
from linearlens.engine.common.arrays import seeded
from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Cancelled
from linearlens.engine.data import Split, load_dataset
from linearlens.engine.model.inputs import Inputs
from linearlens.engine.run import Run
from linearlens.engine.settings import Settings
from linearlens.engine.sweeps import open_test, sweep_grid, sweep_neighbours, sweep_setting

BLOBS = load_dataset("blobs")


def few_images():
    data = load_dataset("fashion")
    splits = {name: data.split(name) for name in ("train", "val", "test")}
    return replace(data, **{name: Split(s.x[:250], s.y[:250]) for name, s in splits.items()})


@pytest.mark.parametrize(
    ("data", "name", "values"),
    [
        (BLOBS, "learning_rate", [1e-4, 0.1]),
        (BLOBS, "l2", [0.0, 0.3]),
        (BLOBS, "l1", [0.0, 0.3]),
        (few_images(), "features", ["pixels", "colour", "hog"]),
    ],
)
def test_each_trial_is_the_run_with_that_setting(data, name, values):
    seen, reports = [], []
    sweep = sweep_setting(Inputs(data), Settings(), name, values, 3, seen.append, reports.append)
    assert [len(report.trials) for report in reports] == list(range(1, len(values) + 1))
    assert seen == sorted(seen)
    assert sweep.best.val_accuracy == max(trial.val_accuracy for trial in sweep.trials)
    for value, trial in zip(values, sweep.trials, strict=True):
        run = Run(data, Settings(**{name: value}))
        run.seek_epoch(3)
        # A feature set trains alone, and so to the bit. Others are stacked.
        slack = 0 if name == "features" else 1e-13
        np.testing.assert_allclose(trial.state.params, run.state.params, rtol=0, atol=slack)
        assert trial[:3] == (value, run.evaluate().train.accuracy, run.evaluate().val.accuracy)
        if trial is sweep.best:
            assert open_test(sweep) == run.test().accuracy


def test_neighbours_agree_with_scikit_learn():
    sweep = sweep_neighbours(Inputs(BLOBS), [1, 4, 60])
    assert len(sweep.trials) == 6
    for trial in sweep.trials:
        voter = KNeighborsClassifier(trial.value, metric=trial.metric)
        peer = make_pipeline(StandardScaler(), voter).fit(BLOBS.train.x, BLOBS.train.y)
        assert trial.train_accuracy == peer.score(BLOBS.train.x, BLOBS.train.y)
        assert trial.val_accuracy == peer.score(BLOBS.val.x, BLOBS.val.y)
        if trial is sweep.best:
            assert open_test(sweep) == peer.score(BLOBS.test.x, BLOBS.test.y)


def test_the_test_split_has_no_say():
    spoilt = replace(BLOBS, test=Split(BLOBS.test.x, (BLOBS.test.y + 1) % 3))
    true, false = (sweep_setting(Inputs(d), Settings(), "l2", epochs=1) for d in (BLOBS, spoilt))
    assert [trial[:3] for trial in true.trials] == [trial[:3] for trial in false.trials]
    assert true.best.value == false.best.value
    assert open_test(false) < 0.1 < 0.9 < open_test(true)


def test_a_diverged_trial_is_marked_and_never_chosen():
    sweep = sweep_setting(Inputs(BLOBS), Settings(), "learning_rate", [1e6, 0.1], 2)
    run = Run(BLOBS, Settings(learning_rate=1e6))
    run.seek_epoch(2)
    assert sweep.trials[0].diverged_at == run.diverged_at > 0
    assert sweep.trials[0].val_accuracy is None
    assert sweep.best.value == 0.1
    with pytest.raises(LensError, match="Every trial diverged"):
        open_test(sweep_setting(Inputs(BLOBS), Settings(), "learning_rate", [1e6], 2))


def test_cancelling_keeps_what_has_arrived_but_not_the_test():
    reports = []

    def cancel(fraction):
        if reports:
            raise Cancelled

    with pytest.raises(Cancelled):
        sweep_neighbours(Inputs(BLOBS), [1, 3], progress=cancel, report=reports.append)
    assert len(reports[-1].trials) == 2
    with pytest.raises(LensError, match="Finish the sweep"):
        open_test(reports[-1])


def test_a_sweep_needs_validation_data():
    inputs = Inputs(load_dataset("worked-svm"))
    with pytest.raises(LensError, match="no validation split"):
        sweep_setting(inputs, Settings(), "l2")
    with pytest.raises(LensError, match="no validation split"):
        sweep_neighbours(inputs)


def grid_of(data=BLOBS, steps=20, **axes):
    return sweep_grid(Inputs(data), Settings(), axes, steps)


def test_a_grid_keeps_the_order_of_its_values_whatever_they_share():
    axes = {"l2": [0.0, 0.1], "batch_size": [5, 32], "seed": [0, 1], "start_spread": [0.0, 1.0]}
    sweep = sweep_grid(Inputs(BLOBS), Settings(), axes, epochs=1)
    assert [tuple(trial.value.values()) for trial in sweep.trials] == list(product(*axes.values()))
    for trial in sweep.trials:
        run = Run(BLOBS, Settings(**trial.value))
        run.seek_epoch(1)
        assert (trial.steps, trial.val_accuracy) == (run.iteration, run.evaluate().val.accuracy)
        np.testing.assert_allclose(trial.state.params, run.state.params, rtol=0, atol=1e-13)


def test_pixels_of_255_train_alike_under_rescaled_settings():
    data, plain = few_images(), Settings(loss="softmax", bias=False)
    small = sweep_grid(Inputs(data), plain, {"learning_rate": [0.01, 0.1], "l2": [0.1]}, 20)
    axes = {"pixel_range": [255], "learning_rate": [0.01 / 255**2, 0.1 / 255**2], "l2": [6502.5]}
    for one, other in zip(
        small.trials, sweep_grid(Inputs(data), plain, axes, 20).trials, strict=True
    ):
        np.testing.assert_allclose(one.state.params, 255 * other.state.params, atol=1e-5)


@pytest.mark.parametrize(
    ("axes", "edges"),
    [
        ({"learning_rate": [1e-6, 0.1], "l2": [0.0, 5.0]}, {"learning_rate": "highest"}),
        ({"learning_rate": [1e-6, 0.1, 1e8], "l2": [0.01, 1e3]}, {"l2": "lowest"}),
        ({"seed": [0, 1], "loss": ["svm", "softmax"], "momentum": [0.1, 0.5], "l2": [0.1]}, {}),
    ],
)
def test_an_edge_is_a_number_that_could_go_further(axes, edges):
    assert grid_of(**axes).edges == edges


def test_past_its_budget_a_sweep_keeps_only_the_best_weights(monkeypatch):
    axes = {"learning_rate": [1e-6, 0.1, 1e-5], "seed": [0, 1]}
    whole = grid_of(**axes)
    monkeypatch.setattr(sweeps, "KEPT_BYTES", 100)
    with_best_state_only = grid_of(**axes)
    assert [trial for trial in with_best_state_only.trials if trial.state] == [
        with_best_state_only.best
    ]
    assert (with_best_state_only.best[:3], open_test(with_best_state_only)) == (
        whole.best[:3],
        open_test(whole),
    )


def test_a_grid_that_is_too_large_or_unclear_is_refused():
    with pytest.raises(LensError, match="1,000,000 trials"):
        grid_of(l1=range(1000), l2=range(1000))
    with pytest.raises(LensError, match="learning_rate"):
        grid_of(learning_rate=[-1])
    with pytest.raises(LensError, match="not both"):
        sweep_grid(Inputs(BLOBS), Settings(), {"l2": [0]}, 1, 1)


def test_a_first_look_is_a_true_sweep_of_its_sample(monkeypatch):
    monkeypatch.setattr(neighbours, "SLOW_PAIRS", 100)
    monkeypatch.setattr(neighbours, "FIRST_VOTERS", 20)
    monkeypatch.setattr(neighbours, "FIRST_QUERIES", 10)
    inputs, looks = Inputs(load_dataset("ravine")), []
    sweep = sweep_neighbours(inputs, [1, 3], ["l2"], first_look=looks.append)
    (look,) = looks
    assert (look.sample, look.finished, sweep.finished) == ((20, 10, 10), False, True)
    voters, val = inputs.sample(20), seeded(0).permutation(len(inputs.data.val))[:10]
    for trial in look.trials:
        peer = KNeighborsClassifier(trial.value).fit(inputs.rows(voters), inputs.labels(voters))
        assert trial.val_accuracy == peer.score(inputs.rows(val, "val"), inputs.labels(val, "val"))


def test_an_opened_trial_is_a_run_that_replays_and_the_old_one_stays():
    run = Run(BLOBS)
    run.edit(np.ones_like(run.weights))
    run.race("optimizer", ["sgd", "adam"])
    run.step(7)
    before, trial = (
        run.weights,
        grid_of(l2=[0.0, 0.3], loss=["softmax"]).with_best_state_only().trials[1],
    )
    for _ in range(2):
        run.open_trial(trial)
    assert (len(run.moment().branches), run.iteration, run.racers) == (4, 20, ())
    assert run.evaluate().val.accuracy == trial.val_accuracy
    fresh = Run(BLOBS, Settings(l2=0.3, loss="softmax"))
    fresh.step(20)
    np.testing.assert_array_equal(run.weights, fresh.weights)
    run.undo()
    run.undo()
    np.testing.assert_array_equal(run.weights, before)
    with pytest.raises(LensError, match="this run's data"):
        Run(load_dataset("xor")).open_trial(trial)


def test_reprs_fit_a_line():
    run, sweep = Run(BLOBS, Settings(loss="softmax")), grid_of(learning_rate=[0.1, 1e8], l2=[1])
    assert repr(Settings(l2=0.5)) == "Settings(l2=0.5)"
    assert "softmax" in repr(run)
    assert "diverged at step" in repr(sweep.trials[1])
    assert f"val {sweep.best.val_accuracy:.1%}" in repr(sweep)
    assert all(len(repr(each)) < 130 for each in (run, run.evaluate(), sweep, *sweep.trials))


def test_the_usual_rates_suit_pixels_of_255():
    inputs = Inputs(few_images(), pixel_range=255)
    sweep = sweep_setting(inputs, Settings(pixel_range=255), "learning_rate", epochs=3)
    assert (sweep.best.val_accuracy > 0.6, sweep.edges) == (True, {})


def test_a_tie_is_no_reason_to_widen_the_search():
    run = Run(load_dataset("rings"), Settings(features="quadratic"))
    grid = {"learning_rate": [0.1, 0.2], "l2": [1e-4, 1e-3]}
    sweep = sweep_grid(run.preprocessing, run.settings, grid, steps=100)
    assert ({trial.val_accuracy for trial in sweep.trials}, sweep.edges) == ({1.0}, {})
