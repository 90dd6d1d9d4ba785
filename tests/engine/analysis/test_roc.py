"""Precision, recall, thresholds and the ROC curve, against scikit-learn."""

import numpy as np
import pytest
from sklearn import metrics

from linearlens.engine import Run, Settings, load_dataset
from linearlens.engine.analysis.predictions import predict_split
from linearlens.engine.analysis.roc import Roc


def predictions_of(name, steps=30, **settings):
    run = Run(load_dataset(name), Settings(**settings))
    run.step(steps)
    return predict_split(run.preprocessing, run.state, "val")


def test_precision_is_that_of_scikit_learn():
    found = predictions_of("fashion", 3)
    expected = metrics.precision_score(found.labels, found.predicted, average=None)
    assert [found.precision(klass) for klass in range(10)] == pytest.approx(expected)


@pytest.mark.parametrize("positive", [0, 1])
@pytest.mark.parametrize("probability", [0.05, 0.2, 0.8, 0.95])
def test_a_threshold_is_one_on_the_probability(positive, probability):
    found = predictions_of("imbalanced", 200, loss="softmax", class_weights="balanced")
    threshold = np.log(probability / (1 - probability))
    assert found.probability_at(threshold) == pytest.approx(probability)
    exponentials = np.exp(found.scores)
    is_above = exponentials[:, positive] / exponentials.sum(axis=1) > probability
    predicted = np.where(is_above, positive, 1 - positive)
    moved = found.at_threshold(positive, threshold)
    assert (moved.counts == metrics.confusion_matrix(found.labels, predicted)).all()
    truth = found.labels == positive
    assert moved.recall(positive) == pytest.approx(metrics.recall_score(truth, is_above))
    assert moved.false_positive_rate(positive) == pytest.approx(is_above[~truth].mean())
    precision = metrics.precision_score(truth, is_above) if is_above.any() else None
    assert moved.precision(positive) == pytest.approx(precision)


@pytest.mark.parametrize("positive", [0, 1])
def test_a_threshold_of_zero_breaks_ties_as_training_does(positive):
    found = predictions_of("imbalanced", 0, start_spread=0)
    assert (found.at_threshold(positive, 0.0).predicted == found.predicted).all()
    assert found.probability_at(0.0) is None


@pytest.mark.parametrize("decimals", [-3, 0, 6])
def test_the_roc_curve_with_and_without_ties(decimals):
    random = np.random.default_rng(0)
    truth = random.random(300) < 0.2
    differences = random.normal(truth * 1.5).round(decimals)
    roc = Roc.of(differences, truth)
    false_rates, true_rates, _ = metrics.roc_curve(truth, differences, drop_intermediate=False)
    assert roc.false_positive_rates == pytest.approx(false_rates)
    assert roc.true_positive_rates == pytest.approx(true_rates)
    assert roc.area == pytest.approx(metrics.roc_auc_score(truth, differences))
    for rates in zip(false_rates, true_rates, strict=True):
        is_above = differences > roc.threshold_near(*rates)
        assert (is_above[~truth].mean(), is_above[truth].mean()) == pytest.approx(rates)


def test_one_class_has_no_curve():
    assert Roc.of(np.arange(3.0), np.zeros(3, bool)) is None
