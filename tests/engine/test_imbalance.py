"""Baselines, balanced accuracy and balanced class weights, against scikit-learn."""

import csv
import io

import numpy as np
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.utils.class_weight import compute_class_weight

from linearlens.engine import FULL_BATCH, LensError, Run, Settings, load_dataset, loss_surface
from linearlens.engine.data import exclude
from linearlens.engine.explain.sweeps import warnings_on_best
from linearlens.engine.model.imbalance import balanced_weights, never_predicted
from linearlens.engine.search import random_search
from linearlens.engine.storage.sweep_table import sweep_csv
from linearlens.engine.sweeps import sweep_grid


def skewed(names=("paid", "late", "=lost"), counts=(450, 35, 15)):
    """The classes overlap so much that the rare ones do not pay to predict."""
    y = np.repeat(np.arange(len(counts)), counts)
    x = np.random.default_rng(0).normal(size=(len(y), 3)) + np.eye(3)[y] * 0.7
    return load_dataset((x, np.array(names)[y]))


DATA = skewed()


def weights_of(data):
    return compute_class_weight("balanced", classes=np.unique(data.train.y), y=data.train.y)


def predictions(run):
    return (run.inputs(slice(None), "val") @ run.weights.T + run.bias).argmax(axis=1)


@pytest.mark.parametrize("weights", [None, "balanced"])
def test_an_evaluation_has_the_balanced_accuracy_and_the_classes_never_predicted(weights):
    run = Run(DATA, Settings(class_weights=weights))
    run.step(200)
    result = run.evaluate()
    predicted = predictions(run)
    assert result.balanced_accuracy == pytest.approx(balanced_accuracy_score(DATA.val.y, predicted))
    assert set(result.never_predicted) == {0, 1, 2} - set(predicted)
    assert len(result.never_predicted) == (0 if weights else 2)


def test_a_class_with_no_examples_is_neither_missed_nor_weighted():
    assert never_predicted(np.array([0, 2, 2]), np.array([0, 0, 3])) == (2,)
    assert balanced_weights(np.array([6, 0, 2])) == pytest.approx([8 / 12, 1, 2])


def test_balanced_weights_reach_the_model_of_scikit_learn():
    l2 = 0.01
    settings = Settings(loss="softmax", class_weights="balanced", l2=l2, batch_size=FULL_BATCH)
    run = Run(DATA, settings.changed(learning_rate=1))
    run.step(400)
    assert run.settings.class_weights == pytest.approx(weights_of(DATA))
    theirs = LogisticRegression(C=1 / (2 * l2 * len(DATA.train)), class_weight="balanced", tol=1e-9)
    theirs.fit(run.inputs(slice(None)), DATA.train.y)
    assert run.weights == pytest.approx(theirs.coef_, abs=1e-4)


def test_balancing_is_one_change_that_is_undone_saved_and_follows_the_data(tmp_path):
    run = Run(DATA)
    run.step(5)
    run.change(class_weights="balanced")
    run.change(class_weights="balanced")
    run.undo()
    assert run.settings.class_weights is None
    run.change(class_weights="balanced")
    run.step(50)
    result = run.evaluate()
    run.save(tmp_path / "run.lens")
    again = Run.open(tmp_path / "run.lens")
    assert again.moment().evaluation == result
    assert again.settings.class_weights == pytest.approx(weights_of(DATA))
    run.change_data(exclude(DATA, "train", 0))
    assert run.settings.class_weights == pytest.approx(weights_of(run.data), rel=1e-12)


def test_every_call_that_takes_settings_takes_balanced_weights():
    named = Settings(class_weights="balanced")
    numbers = Settings(class_weights=weights_of(DATA))
    run = Run(DATA)
    x = run.inputs(slice(None))
    plane = np.random.default_rng(1).normal(size=(3, 3, 4))
    first, second = (
        loss_surface(x, DATA.train.y, *plane, [0, 1], [0, 1], each) for each in (named, numbers)
    )
    assert first == pytest.approx(second)
    first, second = (random_search(run.preprocessing, each, tries=3) for each in (named, numbers))
    assert first.losses == pytest.approx(second.losses)
    run.race("class_weights", [None, "balanced"])
    assert run.racers[1].state.settings.class_weights == pytest.approx(weights_of(DATA))


def test_another_word_is_refused_with_the_choices():
    with pytest.raises(LensError, match="'balanced' or a number for each class, not 'even'"):
        Run(DATA).change(class_weights="even")


def test_a_sweep_gives_the_baseline_and_names_what_its_trials_never_predict():
    run = Run(DATA)
    grid = {"class_weights": [None, "balanced"]}
    sweep = sweep_grid(run.preprocessing, run.settings, grid, steps=200)
    dummy = DummyClassifier().fit(DATA.train.x, DATA.train.y).score(DATA.val.x, DATA.val.y)
    assert sweep.baseline_accuracy == dummy == sweep.best.val_accuracy
    missed, no_better = warnings_on_best(sweep)
    assert "never predicts “=lost” or “late”" in missed
    assert "90.0%" in no_better
    plain, balanced = csv.DictReader(io.StringIO(sweep_csv(sweep).decode()))
    assert float(plain["baseline_accuracy"]) == dummy
    assert (plain["never_predicted"], balanced["never_predicted"]) == ("'=lost; late", "")
    run.open_trial(sweep.trials[1])
    expected = balanced_accuracy_score(DATA.val.y, predictions(run))
    assert float(balanced["balanced_accuracy"]) == pytest.approx(expected)
