import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.linear_model import LogisticRegression

from linearlens.engine import Run, Settings, load_dataset
from linearlens.engine.data.batch_size import batch_presets
from linearlens.engine.sweeps import sweep_grid, sweep_setting
from linearlens.engine.training.length import training_steps


@pytest.mark.parametrize(
    ("count", "batch", "epochs", "steps"),
    [(120, 200, None, 2000), (45_000, 200, None, 2250), (301, 1, None, 3010), (120, 200, 10, 10)],
)
def test_the_default_is_ten_epochs_or_two_thousand_steps(count, batch, epochs, steps):
    assert training_steps(count, batch, epochs) == steps


def test_sweeps_train_for_the_default_length_and_reach_scikit_learn():
    run = Run(load_dataset(load_wine(return_X_y=True)), Settings(loss="softmax"))
    theirs = LogisticRegression().fit(run.inputs(slice(None)), run.data.train.y)
    expected = theirs.score(run.inputs(slice(None), "val"), run.data.val.y)
    one = sweep_setting(run.preprocessing, run.settings, "l2", [1e-3])
    grid = sweep_grid(run.preprocessing, run.settings, {"l2": [1e-3]})
    for trial in (one.best, grid.best):
        assert trial.steps == 2000
        assert trial.val_accuracy >= expected - 0.03


def test_a_loss_is_still_falling_until_it_levels_off():
    run = Run(load_dataset("blobs"), Settings(loss="softmax", l2=0.05))
    rates = {"learning_rate": [0, 1e-6, 0.003, 0.3, 1e9]}
    sweep = sweep_grid(run.preprocessing, run.settings, rates, steps=300)
    assert [trial.still_falling for trial in sweep.trials] == [False, True, True, False, False]


def test_no_epoch_ends_on_a_tiny_batch_by_default():
    for count in [*range(1, 3000), 40_001, 1_000_001]:
        size = batch_presets(count).get("batch_size", 200)
        assert 200 <= size < 250
        assert count <= size or not 0 < count % size < 50
    assert batch_presets(9000) == batch_presets(650) == {}
    data = load_dataset((np.arange(621.0)[:, None], np.arange(621) % 2), val_size=20)
    assert Run(data).settings.batch_size == 201
    assert Run(data, Settings(batch_size=200)).settings.batch_size == 200
