import numpy as np
import pytest

from linearlens.engine.common.errors import LensError
from linearlens.engine.data import load_dataset
from linearlens.engine.run import Run
from linearlens.engine.search import random_search
from linearlens.engine.settings import Settings


@pytest.mark.parametrize("loss", ["svm", "softmax"])
def test_the_best_try_has_the_loss_reported_and_descent_beats_it(loss):
    run, reports = Run(load_dataset("blobs"), Settings(loss=loss, l2=0.01)), []
    found = random_search(run.preprocessing, run.settings, 120, report=reports.append)
    assert [len(report.losses) for report in reports] == [50, 100, 120]
    assert found.best_losses.tolist() == [min(found.losses[: i + 1]) for i in range(120)]
    run.step(120)
    assert run.evaluate().total_loss < found.best_losses[-1]
    for report in reports:
        run.edit_params(report.params)
        assert run.evaluate().total_loss == pytest.approx(report.losses.min())
        assert run.evaluate().val == pytest.approx(report.evaluation.val)


def test_more_tries_extend_the_same_seeded_search():
    inputs = Run(load_dataset("xor")).preprocessing
    short, long, other = (
        random_search(inputs, Settings(seed=seed), tries).losses
        for seed, tries in ((0, 7), (0, 70), (1, 7))
    )
    np.testing.assert_allclose(short, long[:7])
    assert not np.allclose(short, other)


def test_frozen_weights_keep_their_start():
    run = Run(load_dataset("blobs"), Settings(trainable=((0, 1), (2, 0))))
    found = random_search(run.preprocessing, run.settings, 5)
    assert np.argwhere(found.params != run.state.params).tolist() == [[0, 1], [2, 0]]


def test_no_tries_are_refused():
    with pytest.raises(LensError, match="number of tries"):
        random_search(Run(load_dataset("xor")).preprocessing, Settings(), 0)
