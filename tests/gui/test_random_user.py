from contextlib import nullcontext

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from shiboken6 import isValid

from linearlens.engine.timeline.branch import Branch
from linearlens.engine.timeline.timelines import Timelines
from linearlens.gui.lessons.editor.author import Author
from tests.gui.hands import click
from tests.gui.random_user import RandomUser
from tests.gui.support import dataset


def test_a_random_user_meets_no_fault(tmp_path):
    user = RandomUser(0, tmp_path)
    faults = user.act(300)
    assert faults == [], "\n\n".join(faults)
    assert user.checks > 0
    assert user.ledger.trained


def test_the_random_user_notices_a_timeline_that_is_dropped(tmp_path, monkeypatch):
    def forget(timelines, history):
        timelines.histories, timelines.current = [history], history

    monkeypatch.setattr(Timelines, "enter", forget)
    user = RandomUser(0, tmp_path)
    user.window.documents.use_data(dataset("blobs"))
    user.window.session.step(3)
    user.check()
    user.edit_data()
    with pytest.raises(AssertionError, match=r"Lost.*\(0, 3\)"):
        user.quit()


def test_the_random_user_notices_weights_that_are_overwritten(tmp_path, monkeypatch):
    monkeypatch.setattr(Branch, "list_replaced", lambda branch, weights: None)
    user = RandomUser(0, tmp_path)
    for edit in (user.import_weights, user.edit_weights):
        edit()
        user.look()
    with pytest.raises(AssertionError, match=r"Lost.*\[\(0, 0\)\]"):
        user.quit()


def test_the_random_user_notices_a_panel_that_falls_behind(tmp_path, monkeypatch):
    user = RandomUser(0, tmp_path)
    monkeypatch.setattr(user.window.stage.panels["scores"], "draw", lambda moment: None)
    user.window.session.step(3)
    try:
        with pytest.raises(AssertionError, match="Not equal to tolerance"):
            user.check()
    finally:
        user.window.close()


def test_a_panel_may_go_while_its_menu_is_open(window_on, qtbot):
    window = window_on("blobs")
    stage, view = window.stage, window.stage.view
    for _ in range(5):
        stage.set_shown("polynomial")
        window.session.settle()
        panel = stage.panels["polynomial"]
        panel.menu.aboutToShow.connect(lambda: QTimer.singleShot(0, lambda: stage.show_view(view)))
        button = panel.header.menu_button
        click(button, button.rect().center())
        qtbot.waitUntil(lambda panel=panel: not isValid(panel))
        assert QApplication.activePopupWidget() is None
        assert not QApplication.mouseButtons()


@pytest.mark.parametrize("fault", [None, "undo", "ink"])
def test_the_random_user_notices_words_or_ink_that_are_lost(tmp_path, monkeypatch, fault):
    if fault == "undo":
        monkeypatch.setattr("linearlens.gui.lessons.editor.author.only_adds", lambda *_: True)
        monkeypatch.setattr("linearlens.gui.lessons.editor.draft.STEP_SECONDS", 1e9)
    elif fault == "ink":
        monkeypatch.setattr(Author, "set_ink", lambda *_: None)
    user = RandomUser(0, tmp_path)
    with user.ledger.following_discards():
        user.window.author.new()
        user.check()
        for words in ("A note", "x"):
            user.window.editor.sections["notes"].boxes["text"].setPlainText(words)
            user.look()
        user.scribble()
        user.handout()
        lost = {"undo": "A note", "ink": "'ink'"}
        with pytest.raises(AssertionError, match=lost[fault]) if fault else nullcontext():
            user.quit()
    assert len(list(tmp_path.glob("handout*"))) == 1
