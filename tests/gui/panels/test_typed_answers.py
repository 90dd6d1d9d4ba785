"""Typing the answer over a question mark in the score table."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest


def answer(table, text):
    """Type into the cell under the cursor."""
    QTest.keyClicks(table.panel.table, text[0])
    QTest.keyClicks(table.panel.editor, text[1:])
    QTest.keyClick(table.panel.editor, Qt.Key.Key_Return)
    table.session.settle()


def test_a_right_loss_uncovers_its_cell_and_a_wrong_one_does_not(stand):
    table = stand("scores", "worked-svm", options={"reveal": 0})
    panel = table.panel
    for _ in range(4):
        QTest.keyClick(panel.table, Qt.Key.Key_Down)
    answer(table, "3")
    assert (panel.values()["unanswered"], panel.options.answers) == ("4", {})
    assert table.notices[-1].text.startswith("Not quite")
    for text in ("2,9", "0", "12.9", "79/15"):
        answer(table, text)
    assert panel.values()["unanswered"] == "0"
    assert panel.sheet().grid[4] == ["loss", "", "2.9", "", "0", "", "12.9"]
    assert panel.sheet().summaries[0].text == "5.27"
    assert not table.session.moment.can_undo


def test_an_answer_is_covered_again_once_it_is_no_longer_right(stand):
    options = {"reveal": 0, "answers": {"cat image, loss": 2.9}}
    table = stand("scores", "worked-svm", options=options)
    assert table.panel.values()["unanswered"] == "3"
    table.session.change(margin=2)
    table.session.settle()
    assert table.panel.values()["unanswered"] == "4"


@pytest.mark.parametrize(("typed", "left"), [("0.13", "6"), ("0.15", "7"), ("0", "7")])
def test_the_true_class_probability_can_be_asked_for(stand, typed, left):
    options = {"reveal": 0, "ask_terms": True}
    table = stand("scores", "worked-svm", options=options, loss="softmax")
    QTest.keyClick(table.panel.table, Qt.Key.Key_Down)
    answer(table, typed)
    assert table.panel.values()["unanswered"] == left
