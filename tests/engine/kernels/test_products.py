import numpy as np
import pytest

from linearlens.engine import Settings
from linearlens.engine.kernels import blocks, products
from linearlens.engine.model.inputs import Inputs
from tests.engine.tiny import made_up


@pytest.mark.parametrize("shape", [(2,), (800,), (4, 4, 3), (32, 32, 3), (1, 769, 1)])
@pytest.mark.parametrize("count", [1, 8, 9, 25, 99])
@pytest.mark.parametrize("halved_product", [0, np.inf])
@pytest.mark.parametrize("classes", [3, 4, 10])
def test_the_products_are_those_of_plain_numpy(monkeypatch, shape, count, halved_product, classes):
    monkeypatch.setattr(blocks, "MOST_BLOCK_ROWS", 30)
    monkeypatch.setattr(products, "HALVED_PRODUCT", halved_product)
    inputs = Inputs(made_up(100, shape, classes))
    random = np.random.default_rng(0)
    rows = random.permutation(100)[:count]
    params = random.normal(0, inputs.width**-0.5, inputs.params_shape).astype(inputs.dtype)
    values = inputs.data.train.x[rows].reshape(count, -1)
    x = np.column_stack([(values - inputs.mean) / inputs.spread, np.ones(count)])
    scores = x @ params.T
    slopes = np.exp(scores) / np.exp(scores).sum(axis=1, keepdims=True)
    slopes[np.arange(count), inputs.labels(rows)] -= 1

    found = products.batch_gradient(inputs, rows, params, Settings(loss="softmax"))
    close = {"rtol": 0, "atol": 100 * np.finfo(inputs.dtype).eps}
    np.testing.assert_allclose(found[0], scores, **close)
    np.testing.assert_allclose(found[1], slopes.T @ x / count, **close)
    np.testing.assert_allclose(products.split_scores(inputs, params, rows=rows), scores, **close)
