import numpy as np
import pytest

from linearlens.engine.analysis.evidence import evidence_for
from linearlens.engine.data import load_dataset
from linearlens.engine.data.dataset import Dataset, Split
from linearlens.engine.explain.step_working import evidence_sum
from linearlens.engine.model.inputs import Inputs


def test_the_worked_image_splits_as_by_hand():
    inputs = Inputs(load_dataset("worked-pixels"))
    evidence = evidence_for(inputs, inputs.rows([0])[0], inputs.data.start)
    assert evidence.products[0] == pytest.approx([11.2, -115.5, 2.4, 4])
    assert evidence.scores == pytest.approx([-96.8, 437.9, 60.75])
    assert evidence.ranking == [1, 2, 0]
    assert evidence_sum(evidence, 0) == ("17.6 + (−115.5) + 1.1", "=", "−96.8")


def test_a_colour_pixel_counts_as_a_whole():
    split = Split(np.zeros((1, 1, 2, 3), np.uint8), np.array([0]))
    inputs = Inputs(Dataset("two pixels", ["a"], split, split, split))
    evidence = evidence_for(inputs, np.ones(6), np.array([[5.0, -1, -1, 1, -3, 0, 0.5]]))
    assert (evidence.support[0], evidence.against[0], evidence.scores[0]) == (3, -2, 1.5)
