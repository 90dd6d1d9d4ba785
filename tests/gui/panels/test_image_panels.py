"""What the five panels about images must all do, whatever the data and the room."""

import numpy as np
import pytest

from linearlens.engine.run import Run
from linearlens.gui.panels import panel_class
from linearlens.gui.theme.look import THEMES, Look
from linearlens.gui.theme.style import apply_look
from tests.gui.audit import text_faults, texts
from tests.gui.panels.datasets import noise
from tests.gui.panels.gestures import choose
from tests.gui.support import dataset

VIEWS = {
    "pixels": [{"view": "zoom", "zoom": 8}, {"view": "channels"}, {"view": "vector"}],
    "perturb": [{"kind": "occlusion", "amount": 180}],
    "features": [{}],
    "neighbours": [{"view": "vote", "k": 100, "query": 999}, {"view": "cost"}],
    "clusters": [{"step": 0, "reveal": False}, {"step": 600, "reveal": True}],
}


@pytest.mark.parametrize("panel_id", VIEWS)
def test_text_is_whole_from_the_least_size_to_a_projector(stand, panel_id):
    made = stand(panel_id, noise(), steps=3)
    for size, look in (
        (panel_class(panel_id).least_size, Look(THEMES["dark"])),
        ((495, 520), Look(THEMES["projector"], 1.39, presenting=True)),
        ((1890, 760), Look(THEMES["light"], 1.85, presenting=True)),
    ):
        apply_look(made, look)
        made.setFixedSize(*size)
        for options in VIEWS[panel_id]:
            choose(made, **options)
            assert text_faults(made, look.text_px("small")) == []


@pytest.mark.parametrize("panel_id", VIEWS)
def test_any_data_can_take_over(stand, panel_id):
    made = stand(panel_id, noise(), steps=3, size=(420, 340))
    keys = made.panel.values().keys()
    many = noise((6, 6, 1), [f"class {k}" for k in range(100)], 200)
    for data in (many, noise((5,)), *map(dataset, ("worked-pixels", "xor", "worked-svm"))):
        made.session.select(split="val", row=8, klass=2, column=30)
        made.session.do(lambda run, progress, data=data: Run(data))
        for options in VIEWS[panel_id]:
            choose(made, **options)
            assert (text_faults(made), made.notices) == ([], [])
            assert made.panel.values().keys() == keys
            if made.panel.unavailable(made.session.moment):
                assert set(made.panel.values().values()) == {None}


@pytest.mark.parametrize("panel_id", ["perturb", "features"])
def test_zero_weights_tie_and_huge_ones_fit(stand, panel_id):
    made = stand(panel_id, noise(), steps=3)
    params = made.session.moment.params
    made.session.edit(np.zeros_like(params))
    made.session.settle()
    assert any(text.startswith("All scores tie") for text in texts(made))
    made.session.edit(params / np.abs(params).max() * 1e11)
    made.session.settle()
    assert text_faults(made) == []
