"""Every key can be typed on a MacBook, and on a German or French keyboard."""

import ast
import re
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from linearlens.gui.widgets.figure import Figure
from linearlens.gui.widgets.keys import keys_with_alternatives, local_key_name
from linearlens.gui.window.actions import ACTIONS
from tests.gui.support import hit

ROOT = Path(__file__).parents[3]
# None of these needs Fn, AltGr or Option. A sign or a digit may need Shift, so it cannot add one.
NAMED = "[A-Z]|Space|Left|Right|Up|Down|Return|Backspace|Esc"
EASY = re.compile(rf"(Ctrl\+)?((Shift\+)?({NAMED})|[-+=.,;:?<>/0-9])")
# With Ctrl as ⌘.
TAKEN_BY_MACOS = {"Ctrl+H", "Ctrl+M", "Ctrl+Space", "Ctrl+Shift+Q"}


@pytest.fixture
def on_a_mac(monkeypatch):
    monkeypatch.setattr("linearlens.gui.widgets.keys.sys", type("sys", (), {"platform": "darwin"}))


def test_every_action_has_a_key_that_all_can_type_and_a_mac_shows_it(on_a_mac):
    shown = {
        action.id: keys_with_alternatives(action.keys)[0]
        for action in ACTIONS.values()
        if action.keys
    }
    hard = {id: key for id, key in shown.items() if not EASY.fullmatch(key)}
    assert not hard, "Add a stand-in to widgets/keys.py."
    assert not TAKEN_BY_MACOS & set(shown.values())


def test_a_sentence_names_this_systems_key(qapp):
    assert local_key_name("F1") == ("?" if sys.platform == "darwin" else "F1")


def test_no_sentence_names_a_key_that_a_mac_lacks():
    fixed = re.compile(r"\b(Ctrl|F\d|Page (Up|Down))\b")
    for path in ROOT.glob("gui/**/*.py"):
        if fixed.search(source := path.read_text("utf-8")):
            nodes = list(ast.walk(ast.parse(source)))
            docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
            for node in set(nodes) - docstrings:
                if isinstance(node, ast.Constant) and " " in str(node.value):
                    assert not fixed.search(str(node.value)), f"{path.name}: use local_key_name."


def test_the_stand_ins_drive_the_window(window_on):
    window = window_on("worked-svm")
    for keys, step in [("N N N", 3), ("Shift+N", 2), ("0", 0), ("Shift+E", 3)]:
        hit(window, *keys.split())
        assert window.session.moment.iteration == step
    hit(window, "Ctrl+Return")
    assert window.presenter.active


def test_a_macbooks_delete_key_deletes(qtbot):
    figure, pressed = Figure("A figure"), []
    qtbot.addWidget(figure)
    figure.keys = {Qt.Key.Key_Delete: lambda: pressed.append(True)}
    qtbot.keyClick(figure, Qt.Key.Key_Backspace)
    assert pressed


@pytest.mark.parametrize("key", ["L", "Ctrl+G", "Ctrl+D"])
def test_no_dialog_would_be_a_sheet_on_a_mac(window_on, key):
    hit(window_on("worked-svm"), key)
    modality = QApplication.activeModalWidget().windowModality()
    assert modality == Qt.WindowModality.ApplicationModal
