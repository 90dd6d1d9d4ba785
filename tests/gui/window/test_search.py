import pytest
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from linearlens.engine.data import BUILTINS
from linearlens.engine.run import Run
from linearlens.engine.settings import Settings
from linearlens.gui.documents.backups import all_backups
from linearlens.gui.panels import PANELS
from linearlens.gui.window.actions import ACTIONS
from linearlens.gui.window.search_entries import all_entries
from linearlens.gui.window.search_ranking import ranked
from tests.gui.audit import text_faults
from tests.gui.support import hit


def ask(window, words):
    hit(window, "/")
    QTest.keyClicks(QApplication.focusWidget(), words)
    hit(window, "Return")


def presenting(window, scene=1, apart=False):
    window.player.animates = False
    window.player.open("svm-loss", scene)
    window.presenter.start(False, QGuiApplication.primaryScreen() if apart else None)
    window.session.settle()
    window.activateWindow()
    QApplication.processEvents()
    return window


def places(window):
    return {key: window.stage.panels[key].geometry() for key in window.stage.shown}


def test_everything_in_a_registry_is_found_first_by_its_title(window_on):
    window = window_on("fashion")
    entries = all_entries(window, window.menus)
    titles = [field.title for field in Settings.model_fields.values()]
    titles += [panel.title for panel in PANELS.values() if panel.in_menus]
    titles += [data.title for data in BUILTINS.values()] + ["Term by term"]
    titles += [item.title for key, item in ACTIONS.items() if key != "search"]
    for title in titles:
        assert title in [entry.title for entry in ranked(entries, title)[:2]]
    for query, title in {
        "margin": "Margin ε",
        "margin=2.5": "Margin ε: 2.5",
        "learning rate 1e-3": "Learning rate: 0.001",
        "batch all": "Batch size: all",
        "relief": "3-D",
        "l2": "L2 regularization",
        "softmax loss": "Loss function: Softmax (cross-entropy)",
        "2d view": "2-D view",
        "draw boundary": "Draw a decision boundary",
        "theme dark": "Theme: Dark",
    }.items():
        assert ranked(entries, query)[0].title == title
    assert ranked(entries, "margin nan") == []


@pytest.mark.parametrize("apart", [False, True])
def test_the_margin_changes_in_a_presented_lesson_and_nothing_moves(window_on, apart):
    window = presenting(window_on("blobs"), apart=apart)
    before = places(window)
    ask(window, "margin 5")
    assert window.session.moment.settings.margin == 5
    assert window.notices[-1].text == "Margin ε is now 5."
    assert (places(window), window.player.scene_number) == (before, 1)
    hit(window, "/")
    assert window.search.window() is window
    assert text_faults(window.search, least_pixels=0 if apart else 720 / 45) == []
    hit(window, "Esc", "Shift+R")
    assert window.presenter.active
    assert window.session.moment.settings.margin == 1


def test_a_setting_without_a_value_gets_its_control_and_a_bad_value_its_reason(window_on):
    window = presenting(window_on("blobs"))
    ask(window, "margin")
    hit(window, "Up", "Up")
    assert window.session.moment.settings.margin == 1.2
    hit(window, "3", "Return")
    assert window.session.moment.settings.margin == 3
    ask(window, "margin -1")
    assert window.notices[-1].is_problem
    ask(window, "momentum")
    assert list(window.search.controls.controls) == ["optimizer", "momentum"]
    hit(window, "PgDown")
    assert window.search.isHidden()
    assert window.player.page_number == 1


def test_a_panel_and_a_dataset_keep_the_place_and_the_training(window_on):
    window = presenting(window_on("worked-svm", remembers=True))
    for words in ("xor dataset", "draw a line"):
        ask(window, words)
    assert window.stage.panels["plane"].options.tool == "line"
    assert (window.session.moment.data.builtin, window.player.scene_number) == ("xor", 1)
    assert "on other data" in window.audience.caption_bar.caption.text
    hit(window, "Right", "Right", "Shift+R")
    assert "on other data" not in window.audience.caption_bar.caption.text
    assert (window.session.moment.data.builtin, window.stage.shown) == ("worked-svm", ["scores"])
    ask(window, "blobs dataset")
    hit(window, "PgDown")
    assert (window.session.moment.data.builtin, window.player.page_number) == ("worked-svm", 1)
    window.close()
    kept = [Run.open(each.path) for each in all_backups()]
    assert [(run.data.builtin, run.iteration) for run in kept] == [("xor", 2)]


def test_a_panels_options_and_another_lessons_scenes_are_found(window_on):
    window = window_on("blobs")
    ask(window, "2d knn")
    ask(window, "k 15")
    options = window.stage.panels["plane"].options
    assert (options.model, options.k) == ("knn", 15)
    ask(window, "term by term")
    assert window.player.scene.title == "Term by term"
