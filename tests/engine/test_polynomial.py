import numpy as np
import pytest
from sklearn.linear_model import Ridge

from linearlens.engine.common.errors import LensError
from linearlens.engine.polynomial import DEGREES, fit_every_degree, fit_polynomial, noisy_points

TRAIN, TEST = noisy_points()


def test_the_line_underfits_the_cubic_fits_and_degree_nine_overfits():
    results = fit_every_degree(TRAIN, TEST)
    line, cubic, wild = results[1], results[3], results[9]
    assert len(TRAIN) == 10
    assert line.train_loss > 4 * cubic.train_loss
    assert line.test_loss > 4 * cubic.test_loss
    assert min(results, key=lambda result: result.test_loss) is cubic
    assert wild.train_loss < 1e-20
    assert wild.test_loss > 50 * cubic.test_loss
    assert fit_polynomial(TRAIN, 9, l2=1e-3).loss(TEST) < wild.test_loss / 20


@pytest.mark.parametrize("degree", DEGREES)
def test_agrees_with_a_chebyshev_fit(degree):
    peer, fit = np.polynomial.Chebyshev.fit(*TRAIN.T, degree), fit_polynomial(TRAIN, degree)
    x, y = fit.curve().T
    np.testing.assert_allclose(y, peer(x), atol=1e-8)
    np.testing.assert_allclose(fit.residuals(TRAIN)[:, 1, 1], peer(TRAIN[:, 0]), atol=1e-8)


def test_the_penalty_agrees_with_ridge():
    peer = Ridge(alpha=0.01 * 10).fit(TRAIN[:, :1] ** np.arange(1, 10), TRAIN[:, 1])
    ours = fit_polynomial(TRAIN, 9, l2=0.01).coefficients
    np.testing.assert_allclose(ours, [peer.intercept_, *peer.coef_])


@pytest.mark.parametrize(("count", "x"), [(2, TRAIN[0, 0]), (10, 0.0), (10, 0.5)])
def test_points_that_share_an_x_are_split_down_the_middle(count, x):
    points = TRAIN.copy()
    points[:count, 0] = x
    results = fit_every_degree(points, TEST)
    assert np.isfinite([result.test_loss for result in results]).all()
    assert results[9].fit(x) == pytest.approx(points[:count, 1].mean())


@pytest.mark.parametrize(
    ("given", "cause"),
    [((TRAIN, 10), "degree"), ((TRAIN, 1, -1), "L2"), (([], 1), "rows"), (([[0, 1e99]], 1), "fin")],
)
def test_bad_input_is_named(given, cause):
    with pytest.raises(LensError, match=cause):
        fit_polynomial(*given)
