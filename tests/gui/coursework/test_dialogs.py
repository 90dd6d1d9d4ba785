from pathlib import Path

import pytest
from numpy.random import RandomState
from pypdf import PdfReader
from PySide6.QtCore import QMimeData, Qt, QUrl
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

from linearlens.engine.coursework.topics import TOPICS
from linearlens.gui.coursework.answers import ChoiceField
from linearlens.gui.coursework.check_dialog import CheckDialog
from linearlens.gui.coursework.progress import PracticeRecord, Tally
from linearlens.gui.coursework.topic_list import TopicList
from linearlens.gui.painting import pictures
from linearlens.gui.widgets.controls import Dropdown
from tests.engine.coursework.test_checker import SVM
from tests.gui import audit


@pytest.fixture
def window(window_on):
    return window_on("worked-svm")


def dialog_of(window, action):
    window.menus.actions[action].trigger()
    window.session.settle()
    return QApplication.activeModalWidget()


def choose(window, path):
    dialog = QApplication.activeModalWidget()
    assert isinstance(dialog, QFileDialog)
    dialog.fileSelected.emit(str(path))
    dialog.reject()
    window.session.settle()


def answer(dialog, *texts):
    for text in texts:
        field = dialog.focusWidget().parentWidget()
        if isinstance(field, ChoiceField):
            for _ in range(field.blank.choices.index(text)):
                QTest.keyClick(dialog.focusWidget(), Qt.Key.Key_Right)
            QTest.keyClick(dialog.focusWidget(), Qt.Key.Key_Space)
        else:
            QTest.keyClicks(dialog.focusWidget(), text.replace("−", "-"))
        QTest.keyClick(dialog.focusWidget(), Qt.Key.Key_Return)


def test_every_topic_is_typed_into_its_panel_and_leaves_the_run_alone(window, qtbot):
    window.session.step(2)
    window.session.settle()
    moment, layout = window.session.moment, window.stage.shown
    dialog = dialog_of(window, "practice")
    dialog.random = RandomState(1)
    window.documents.back_up_now()
    for row in reversed(range(len(TOPICS))):
        dialog.topics.setCurrentRow(row)
        board = dialog.view
        window.session.settle()
        qtbot.waitUntil(lambda board=board: all(field.width() > 40 for field in board.fields))
        for field in board.fields:
            assert field.blank.choices or board.childAt(field.geometry().center()) is field
        assert audit.text_faults(board.panel) == []
        answer(dialog, *(blank.key for blank in dialog.problem.blanks))
        assert dialog.feedback.text.startswith("Right")
        assert dialog.topics.item(row).text().endswith("1 of 1 solved, 1 first time")
    QTest.keyClick(dialog, Qt.Key.Key_Escape)
    window.session.settle()
    # An autosave may have made a new moment meanwhile, so the run in it is what is compared.
    assert window.session.moment.state is moment.state
    assert window.session.moment.revision == moment.revision
    assert window.stage.shown == layout
    assert window.documents.previous is None


def test_a_mistake_is_named_then_retried_or_worked(window, qtbot):
    dialog = dialog_of(window, "practice")
    dialog.random = RandomState(1)
    dialog.topics.setCurrentRow(list(TOPICS).index("descent"))
    (blank,) = dialog.problem.blanks
    qtbot.waitUntil(lambda: dialog.view.fields[0].width() > 40)
    after = dialog.view.panel.figure.page.texts["W_next"]
    assert {text.strip() for row in after for text in row} == {"?"}
    answer(dialog, "soon")
    assert "not a number" in dialog.feedback.text
    answer(dialog, f"{next(iter(blank.mistakes.values())):.2f}")
    assert "uphill" in dialog.feedback.text
    answer(dialog, blank.key)
    assert dialog.topics.currentItem().text().endswith("1 of 1 solved, 0 first time")
    answer(dialog, "")
    assert dialog.problem.blanks != [blank]
    assert not dialog.working.lines
    QTest.mouseClick(dialog.working_button, Qt.MouseButton.LeftButton)
    assert dialog.working.lines == dialog.problem.working
    assert dialog.view.fields[0].text() == dialog.problem.blanks[0].key
    assert dialog.topics.currentItem().text().endswith("1 of 2 solved, 0 first time")


def test_progress_is_kept_and_shared_between_windows(tmp_path):
    path = tmp_path / "practice.json"
    path.write_text("{damaged")
    one, other = PracticeRecord(path), PracticeRecord(path)
    one.record("hinge", is_first_try=True, is_solved=True)
    other.record("hinge", is_first_try=True, is_solved=False)
    one.record("hinge", is_first_try=False, is_solved=True)
    assert PracticeRecord(path).of("hinge") == Tally(tried=2, solved=2, at_once=1)


def test_the_window_prints_a_key(window, tmp_path):
    dialog = dialog_of(window, "problems")
    QTest.keyClicks(dialog.focusWidget(), "12")
    QTest.keyClick(dialog.findChild(Dropdown), Qt.Key.Key_Down)
    topics = dialog.findChild(TopicList)
    for row in range(topics.count()):
        topics.item(row).setCheckState(Qt.CheckState.Unchecked)
    assert topics.chosen == ["neighbours"]
    QTest.keyClick(dialog, Qt.Key.Key_Return)
    choose(window, tmp_path / "key.pdf")
    text = PdfReader(tmp_path / "key.pdf").pages[0].extract_text()
    assert "worked key, seed 12 1. A kNN vote" in " ".join(text.split())


def test_a_wrong_choice_gets_a_hint_and_can_be_changed(window):
    dialog = dialog_of(window, "practice")
    dialog.topics.setCurrentRow(list(TOPICS).index("doubling"))
    (field,) = dialog.view.fields
    for wrong in (True, False):
        field.buttons[(field.blank.value + wrong) % 3].click()
        QTest.mouseClick(dialog.check_button, Qt.MouseButton.LeftButton)
        assert (field.blank.hint in dialog.feedback.text) == wrong
    assert dialog.topics.currentItem().text().endswith("1 of 1 solved, 0 first time")


def test_a_score_problem_shows_a_drawing_of_its_class(window, monkeypatch, qtbot):
    drawn = set()
    monkeypatch.setattr(pictures, "draw_drawing", lambda painter, square, name: drawn.add(name))
    dialog = dialog_of(window, "practice")
    dialog.topics.setCurrentRow(list(TOPICS).index("hinge"))
    drawn.clear()
    qtbot.waitUntil(lambda: bool(drawn))
    assert f"y is {drawn.pop()}" in dialog.problem.text


def test_the_check_lights_wrong_entries_and_repeats_on_save(window, qtbot, tmp_path):
    path, right = tmp_path / "svm.py", f"import numpy as np\n{SVM}"
    path.write_text(right.replace("return", "dW[1, 2] = 9; return"))
    dialog_of(window, "check")
    choose(window, path)
    dialog = QApplication.activeModalWidget()
    qtbot.waitUntil(lambda: "gradient is wrong" in dialog.view.verdict.text, timeout=60_000)
    lit = {
        table.title: table.wrong
        for row in dialog.view.matrices.rows
        for table in row
        if table.wrong
    }
    assert lit == {"your dW": [(1, 2)]}
    assert audit.text_faults(dialog.view.matrices) == []
    # As an editor saves: to another file, which then takes its place.
    Path(f"{path}~").write_text(right)
    Path(f"{path}~").replace(path)
    qtbot.waitUntil(lambda: "are right" in dialog.view.verdict.text, timeout=60_000)
    assert not dialog.view.matrices.rows


def test_a_dropped_file_is_never_run(window, tmp_path):
    (path := tmp_path / "svm.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(path)])
    window.session.attempt(lambda: window.files.take(dropped))
    window.session.settle()
    assert not window.findChildren(CheckDialog)
    assert not (tmp_path / "ran").exists()
