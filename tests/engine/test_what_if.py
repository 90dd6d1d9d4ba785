from dataclasses import replace

import numpy as np
import pytest

from linearlens.engine import LensError, Run, Settings, load_dataset, what_if
from linearlens.engine.data import exclude, fingerprint, relabel
from linearlens.engine.data.drawing import erased, painted

FASHION = load_dataset("fashion")
SPLITS = {name: FASHION.split(name).take(np.arange(200)) for name in ("train", "val", "test")}
FEW = replace(FASHION, builtin=None, **SPLITS)
ALL = [what_if.scale_weights, what_if.zero_weights, what_if.shuffle_pixels, what_if.shuffle_labels]


@pytest.fixture
def run():
    run = Run(FEW, Settings(loss="softmax"))
    run.step(20)
    return run


def scores(run, split="val"):
    return run.inputs(slice(None), split) @ run.weights.T + run.bias


def test_doubling_keeps_the_predictions_and_changes_the_loss(run):
    before, old = run.evaluate().train, scores(run)
    assert "no prediction changes" in what_if.scale_weights(run)
    assert np.array_equal(scores(run), 2 * old)
    assert run.evaluate().train.accuracy == before.accuracy
    assert run.evaluate().train.loss != before.loss


@pytest.mark.parametrize(("factor", "fate"), [(-1, "reversed"), (0, "lost")])
def test_other_factors_say_what_becomes_of_the_order(run, factor, fate):
    assert f"their order is {fate}:" in what_if.scale_weights(run, factor)


def test_zero_weights_have_the_loss_of_guessing(run):
    assert what_if.zero_weights(run).endswith("to 2.3.")
    assert run.evaluate().train.loss == pytest.approx(np.log(10))


def test_shuffled_pixels_keep_every_score(run):
    old, weights = scores(run, "test"), run.weights
    what_if.shuffle_pixels(run)
    assert np.mean(run.weights == weights) < 0.05
    assert np.mean(run.data.test.x == FEW.test.x) < 0.5
    np.testing.assert_allclose(scores(run, "test"), old, atol=1e-4)


def test_only_the_training_labels_are_shuffled(run):
    before = run.evaluate()
    what_if.shuffle_labels(run)
    assert sorted(run.data.train.y) == sorted(FEW.train.y)
    assert run.evaluate().train.accuracy < 0.25 < before.train.accuracy
    assert run.evaluate().val.accuracy == before.val.accuracy


@pytest.mark.parametrize("act", ALL)
def test_each_is_one_undo_and_is_saved(run, act, tmp_path):
    stages = []
    for each in (what_if.scale_weights, what_if.shuffle_labels, what_if.scale_weights, act):
        stages.append((run.data, run.weights))
        each(run)
    run.save(tmp_path / "run.lens")
    assert Run.open(tmp_path / "run.lens").evaluate() == run.evaluate()
    for data, weights in reversed(stages):
        run.undo()
        assert run.data is data
        assert np.array_equal(run.weights, weights)


@pytest.mark.parametrize("act", [what_if.scale_weights, what_if.shuffle_labels])
def test_doing_one_twice_takes_two_undos(run, act):
    act(run)
    once = run.evaluate()
    act(run)
    run.undo()
    assert run.evaluate() == once


def test_a_table_has_no_pixels_to_shuffle():
    with pytest.raises(LensError, match="needs images"):
        what_if.shuffle_pixels(Run(load_dataset("xor")))


@pytest.mark.parametrize(
    ("name", "rewrite"),
    [
        ("fashion", what_if.shuffle_pixels),
        ("fashion", what_if.shuffle_labels),
        ("blobs", lambda run: run.change_data(painted(run.data, np.ones((4, 2)), 0))),
        ("blobs", lambda run: run.change_data(erased(run.data, lambda x: x[:, 0] > 1))),
    ],
)
def test_corrected_data_that_is_rewritten_is_saved_and_corrected_again(tmp_path, name, rewrite):
    run = Run(exclude(FEW if name == "fashion" else load_dataset(name), "train", 3))
    rewrite(run)
    data = run.data
    run.save(tmp_path / "run.lens")
    assert fingerprint(Run.open(tmp_path / "run.lens").data) == fingerprint(data)
    again = relabel(data, "train", 0, data.class_names[data.train.y[0] - 1])
    assert np.array_equal(again.train.x, data.train.x)
    assert np.array_equal(again.train.y[1:], data.train.y[1:])
