import numpy as np
import pytest

from linearlens.engine.model import inputs
from tests.engine.tiny import made_up


@pytest.mark.parametrize("shape", [(7,), (13, 11, 3), (500,)])
def test_the_typical_length_is_the_same_when_summed_in_pieces(shape, monkeypatch):
    monkeypatch.setattr(inputs, "CHUNK_VALUES", 300)
    prepared = inputs.Inputs(made_up(101, shape))
    squares = np.square(prepared.rows(slice(None)), dtype=float)
    assert prepared.typical_length == pytest.approx(np.sqrt(squares.sum() / 101), rel=1e-13)
