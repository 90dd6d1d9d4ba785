"""The window does not let an accuracy stand alone when one class is rare."""

import pytest

from linearlens.gui.stage.view import open_run
from tests.gui.audit import texts
from tests.gui.panels.gestures import click
from tests.gui.window.test_search import ask


def figures_of(window):
    return {each.name: each for each in window.transport.readout.figures}


def test_equal_classes_add_nothing_to_the_first_screen(window_on):
    window = window_on("fashion")
    figures = figures_of(window)
    assert list(figures) == ["step", "epoch", "data loss", "validation accuracy"]
    assert "The baseline is 10.0%" in figures["validation accuracy"].tip
    assert not window.sidebar.balance.isVisible()


def test_one_click_makes_the_rare_class_count(window_on):
    window = window_on("imbalanced")
    session = window.session
    session.step(200)
    session.settle()
    assert {"baseline", "95.0%", "never predicted", "ill"} <= set(texts(window.transport.readout))
    click(window.sidebar.balance)
    assert session.moment.settings.class_weights == pytest.approx((800 / 1520, 10))
    assert not window.sidebar.balance.isVisible()
    session.step(400)
    session.settle()
    assert "never predicted" not in figures_of(window)
    session.undo()
    session.settle()
    assert session.moment.settings.class_weights is None
    assert window.sidebar.balance.isVisible()


def test_the_threshold_is_saved_with_the_run(window_on, tmp_path):
    window = window_on("imbalanced")
    window.stage.panel("confusion").set_options(threshold=-1.25)
    window.documents.save(tmp_path / "run.lens")
    window.session.settle()
    assert open_run(tmp_path / "run.lens")[1].options_of("confusion").threshold == -1.25


def test_the_search_finds_the_data_and_balances_it(window_on):
    window = window_on("blobs")
    for words in ("rare class", "balance class"):
        ask(window, words)
        window.session.settle()
    assert window.session.moment.settings.class_weights == pytest.approx((800 / 1520, 10))
