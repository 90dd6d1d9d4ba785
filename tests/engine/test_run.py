import numpy as np
import pytest
from pydantic import ValidationError
from threadpoolctl import threadpool_limits

from linearlens.engine import FULL_BATCH, LensError, Run, Settings, load_dataset
from linearlens.engine.data import Dataset, Split
from linearlens.engine.data.editing import add_example
from linearlens.engine.explain.wording import branch_labels
from linearlens.engine.kernels.products import scores_of
from tests.engine.tiny import fingerprint_of, made_up, objective


@pytest.mark.parametrize("loss", ["svm", "softmax"])
def test_defaults_reach_82_percent_on_fashion(loss):
    run = Run(load_dataset("fashion"), Settings(loss=loss))
    run.seek_epoch(10)
    assert run.iteration == 450
    assert run.test().accuracy >= 0.82


@pytest.mark.parametrize("optimizer", ["sgd", "momentum", "nesterov", "adam"])
@pytest.mark.parametrize("loss", [{}, {"squared": True}, {"loss": "softmax"}])
def test_the_automatic_rate_suits_every_rule(loss, optimizer):
    run = Run(load_dataset("blobs"), Settings(optimizer=optimizer, **loss))
    run.seek_epoch(10)
    assert run.evaluate().train.accuracy > 0.93


def test_the_seed_decides_the_run():
    runs = [Run(made_up(), Settings(seed=seed, batch_size=4)) for seed in (1, 1, 2)]
    for run in runs:
        run.step(30)
    assert fingerprint_of(runs[0]) == fingerprint_of(runs[1])
    assert not np.array_equal(runs[0].weights, runs[2].weights)


def test_the_number_of_threads_does_not_change_a_bit():
    runs = [Run(load_dataset("fashion"), Settings(loss="softmax")) for _ in range(2)]
    for threads, run in enumerate(runs, start=1):
        with threadpool_limits(threads):
            run.step(3)
    assert fingerprint_of(runs[0]) == fingerprint_of(runs[1])


def test_an_epoch_uses_each_row_once_through_changes_of_batch_and_seed():
    run, used = Run(made_up(23), Settings(batch_size=4)), []
    for change in ({}, {"batch_size": 3}, {"seed": 9}, {}, {"seed": 2, "batch_size": 6}, {}):
        run.change(**change)
        used += run.next_batch.tolist()
        run.step()
    assert sorted(used) == list(range(23))
    assert run.epoch == 1
    assert run.next_batch.tolist() != used[:6]


@pytest.mark.parametrize("batch_size", [23, 24, FULL_BATCH])
def test_a_batch_as_large_as_the_set_is_all_of_it(batch_size):
    run = Run(made_up(23), Settings(batch_size=batch_size))
    run.seek_epoch(3)
    assert (run.iteration, run.next_batch.tolist()) == (3, list(range(23)))


def test_tables_are_standardized_by_the_training_split_alone():
    data = made_up()
    expected = (data.val.x - data.train.x.mean(axis=0)) / data.train.x.std(axis=0)
    assert Run(data).inputs(range(7), "val") == pytest.approx(expected)


def test_the_trace_holds_each_batchs_own_loss():
    run, expected = Run(made_up(), Settings(batch_size=5, l2=0.1)), []
    for step in range(12):
        run.change(loss="softmax" if step > 6 else "svm")
        rows = run.next_batch
        batch = run.inputs(rows), run.data.train.y[rows]
        expected.append(objective(run.state.params, *batch, run.settings))
        run.step()
    assert run.batch_losses["loss"] + run.batch_losses["penalty"] == pytest.approx(expected)


@pytest.mark.parametrize(
    "settings", [{"learning_rate": 1e6}, {"learning_rate": 1e3, "squared": True, "l2": 0}]
)
def test_a_diverging_run_stops_on_its_last_finite_state(settings):
    run = Run(made_up(40, (9, 9, 1)), Settings(**settings))
    run.step(500)
    assert run.diverged_at == run.iteration + 1 < 100
    assert np.isfinite([run.evaluate().total_loss, *run.batch_losses["loss"]]).all()
    run.retry(run.divergence.suggested_rate)
    assert (run.iteration, run.divergence) == (0, None)
    run.step(500)
    assert run.iteration == 500


def test_identical_examples_and_rate_zero_are_harmless():
    same = Split(np.full((4, 3, 3, 1), 7, np.uint8), np.arange(4) % 2)
    for settings in (Settings(), Settings(learning_rate=0), Settings(optimizer="adam")):
        run = Run(Dataset("Same", ["a", "b"], same, same, same), settings)
        run.step(20)
        assert run.evaluate().train == (pytest.approx(1), 0.5)


def test_a_change_in_the_past_branches_and_keeps_the_old_run():
    run = Run(made_up(), Settings(batch_size=4, learning_rate=0.1))
    run.step(20)
    old = fingerprint_of(run)
    run.seek(5)
    run.change(learning_rate=0.2)
    run.step(2)
    moment = run.moment()
    assert (run.length, [other.length for other in moment.others]) == (7, [20])
    assert branch_labels([moment.branch, *moment.others]) == [
        "learning rate 0.1 → 0.2",
        "learning rate 0.1",
    ]
    run.switch(1)
    assert fingerprint_of(run) == old


def test_reset_returns_to_the_same_start_and_can_be_undone():
    run = Run(made_up(), Settings(optimizer="adam"))
    start = fingerprint_of(run)
    run.step(9)
    end = fingerprint_of(run)
    run.reset()
    assert (fingerprint_of(run), run.length) == (start, 0)
    run.undo()
    assert fingerprint_of(run) == end


@pytest.mark.parametrize("steps", [0, 6])
def test_edits_and_changes_are_undone_in_order(steps):
    run = Run(made_up(), Settings(optimizer="momentum"))
    run.step(steps)
    before = []
    for act in (
        lambda: run.edit(bias=[1, 2, 3]),
        lambda: run.change(optimizer="adam"),
        lambda: run.edit(weights=np.ones((3, 4))),
    ):
        before.append(fingerprint_of(run))
        act()
    while before:
        run.undo()
        assert fingerprint_of(run) == before.pop()


def test_a_pinned_run_stays_as_it_was_and_six_is_the_most():
    run = Run(made_up())
    for number in range(6):
        run.step(3)
        run.pin()
        run.change(l2=number + 1)
    assert [other.length for other in run.moment().others] == [3, 6, 9, 12, 15, 18]
    with pytest.raises(LensError, match="6 runs are pinned"):
        run.pin()


def test_edited_data_keeps_the_models_scores_and_can_be_undone():
    data = load_dataset("blobs")
    run = Run(data)
    run.step(10)
    scores = scores_of(run.inputs([0, 1]), run.state.params)
    run.change_data(add_example(data, np.array([9.0, 9.0]), 0))
    assert scores_of(run.inputs([0, 1]), run.state.params) == pytest.approx(scores)
    run.undo()
    assert (run.data, run.iteration) == (data, 10)


@pytest.mark.parametrize(
    "act",
    [
        lambda run: run.seek(-1),
        lambda run: run.step(-1),
        lambda run: run.switch(7),
        lambda run: run.edit(bias=[1, 2]),
        lambda run: run.edit(bias=[1, 2, np.nan]),
        lambda run: run.change(class_weights=(1, 2)),
        lambda run: run.change(trainable=((3, 0),)),
        lambda run: run.change(features="hog"),
        lambda run: run.change(learning_rate=-1),
        lambda run: run.change(l2=np.inf),
        lambda run: run.change(rate=1),
    ],
)
def test_bad_input_leaves_the_run_as_it_was(act):
    run = Run(made_up())
    run.step(3)
    before = fingerprint_of(run)
    with pytest.raises((LensError, ValidationError)):
        act(run)
    assert fingerprint_of(run) == before


def test_a_script_cannot_corrupt_the_history():
    run = Run(made_up())
    run.step()
    with pytest.raises(ValueError, match="read-only"):
        run.weights[0, 0] = 1
