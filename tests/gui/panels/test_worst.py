"""The examples with the highest loss, and the gradient of one of them."""

import numpy as np
import pytest

from linearlens.gui.window.search_entries import all_entries
from linearlens.gui.window.search_ranking import ranked


def loss_of(params, x, label, loss):
    scores = params[:, :-1] @ x + params[:, -1]
    if loss == "softmax":
        return np.log(np.exp(scores).sum()) - scores[label]
    return np.maximum(0, scores - scores[label] + 1).sum() - 1


@pytest.mark.parametrize("loss", ["svm", "softmax"])
def test_the_highest_losses_come_first(stand, loss):
    made = stand("worst", steps=20, loss=loss)
    moment = made.session.moment
    labels = moment.data.val.y
    inputs = moment.inputs.rows(np.arange(len(labels)), "val")
    losses = [loss_of(moment.params, x, y, loss) for x, y in zip(inputs, labels, strict=True)]
    rows = made.panel.grid.rows
    assert len(rows) > 4
    assert rows.tolist() == np.argsort(losses)[::-1][: len(rows)].tolist()


@pytest.mark.parametrize("loss", ["svm", "softmax"])
def test_one_examples_gradient_agrees_with_finite_differences(stand, loss):
    made = stand("step", "blobs", loss=loss, options={"one_example": True})
    made.session.select(split="val", row=7)
    made.session.settle()
    moment = made.session.moment
    params = moment.params.astype(float)
    example = moment.inputs.rows([7], "val")[0], moment.data.val.y[7], loss
    nudges = 1e-6 * np.eye(params.size).reshape(-1, *params.shape)
    rises = [loss_of(params + h, *example) - loss_of(params - h, *example) for h in nudges]
    shown = made.panel.example.maps.maps.values
    assert shown.any()
    assert shown == pytest.approx(np.reshape(rises, params.shape)[:, :-1] / 2e-6, abs=1e-5)


def test_the_search_finds_both(window_on):
    window = window_on("blobs")
    entries = all_entries(window, window.menus)
    assert ranked(entries, "worst")[0].title == "Highest loss"
    assert ranked(entries, "gradient of one")[0].title == "Gradient of one image"
