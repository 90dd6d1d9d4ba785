"""One of anything is not called several."""

import numpy as np
import pytest
from PySide6.QtWidgets import QMenu

from linearlens.engine import load_dataset
from linearlens.gui.panels import PANELS
from linearlens.gui.window.branch_menu import fill_branches
from tests.gui.audit import PLURAL_OF_ONE, texts


@pytest.fixture
def window(window_on):
    """Two classes far apart on one input, after one step on one example."""
    x = np.array([[-9.0], [-8.0], [-7.0], [7.0], [8.0], [9.0]])
    data = load_dataset((x, np.arange(6) // 3))
    window = window_on(data, batch_size=1, learning_rate=9, schedule="inverse")
    window.session.step()
    window.session.settle()
    return window


def test_the_panels_count_one_step_and_one_input(window):
    shown = []
    for key in PANELS:
        window.stage.toggle_enlarged(key)
        window.session.settle()
        shown += texts(window)
    assert any("rows of 1 number:" in text for text in shown)
    assert [text for text in shown if PLURAL_OF_ONE.search(text)] == []


def test_the_menu_of_branches_counts_one_step(window):
    fill_branches(window.session, menu := QMenu())
    assert menu.actions()[0].text().endswith("(1 step, current)")
