import numpy as np
import pytest
from sklearn.metrics import confusion_matrix, recall_score

from linearlens.engine.analysis.predictions import predict_split
from linearlens.engine.data import load_dataset
from linearlens.engine.run import Run


@pytest.fixture(scope="module")
def run():
    run = Run(load_dataset("fashion"))
    run.step(30)
    return run


@pytest.fixture(scope="module")
def predictions(run):
    return predict_split(run.preprocessing, run.state, "val")


@pytest.fixture(scope="module")
def scores(run):
    train, val = (split.x.reshape(len(split), -1) / 255 for split in (run.data.train, run.data.val))
    return (val - train.mean(axis=0)) @ run.weights.T + run.bias


def test_counts_and_accuracies_agree_with_scikit_learn(run, predictions, scores):
    true, predicted = run.data.val.y, scores.argmax(axis=1)
    assert (predictions.counts == confusion_matrix(true, predicted)).all()
    recalls = recall_score(true, predicted, average=None)
    assert [predictions.recall(k) for k in range(10)] == pytest.approx(recalls)
    assert predictions.worst_class() == (recalls.min(), recalls.argmin())
    assert predictions.accuracy == np.mean(true == predicted)


def test_every_example_is_behind_exactly_its_own_cell(run, predictions, scores):
    for true, predicted in np.ndindex(10, 10):
        rows = predictions.rows_in(true, predicted)
        wanted = (run.data.val.y == true) & (scores.argmax(axis=1) == predicted)
        assert sorted(rows) == np.flatnonzero(wanted).tolist()
        assert (np.diff(scores[rows, predicted]) < 1e-5).all()


def test_matches_are_the_ends_of_a_full_sort(run, predictions, scores):
    order = np.argsort(scores[:, 4])
    highest, lowest, own = predictions.matches(4, 5)
    assert highest.tolist() == order[::-1][:5].tolist()
    assert lowest.tolist() == order[:5].tolist()
    assert own.tolist() == order[run.data.val.y[order] == 4][:5].tolist()


def test_mistakes_come_commonest_first_and_choose_the_confused_classes(predictions):
    counts = predictions.counts
    wrong = sorted((counts[t, p] for t, p in np.ndindex(10, 10) if t != p), reverse=True)
    assert [counts[cell] for cell in predictions.mistakes(6)] == wrong[:6]
    assert predictions.most_confused(3, (1,)) == sorted({1, *predictions.mistakes(1)[0]})


def test_a_class_without_examples_has_no_accuracy_and_no_own_matches():
    run = Run(load_dataset("worked-pixels"))
    predictions = predict_split(run.preprocessing, run.state, "train")
    assert [predictions.recall(k) for k in range(3)] == [0, None, None]
    assert [len(rows) for rows in predictions.matches(2, 5)] == [1, 1, 0]
