"""What Qt's accessibility tree and announcements give a screen reader."""

import re

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import QWidget

from linearlens.engine.explain.wording import fixed
from linearlens.gui.panels import PANELS, descriptions
from linearlens.gui.stage.layout import Layout
from linearlens.gui.window import screen_readers
from tests.gui.support import hit

DATA = {"matrices": "worked-pixels", "plane": "blobs"}


def text_of(widget, kind=QAccessible.Text.Description):
    return QAccessible.queryAccessibleInterface(widget).text(kind)


@pytest.fixture
def announced(monkeypatch):
    texts = []
    monkeypatch.setattr(screen_readers, "announce", lambda widget, text: texts.append(text))
    monkeypatch.setattr(screen_readers, "has_listener", lambda: True)
    monkeypatch.setattr(screen_readers, "SETTLE_MS", 20)
    return texts


def test_the_run_the_timeline_and_the_table_are_read_as_they_stand(window_on):
    window = window_on("worked-svm")
    table = window.stage.panels["scores"]
    assert "data loss 5.267" in text_of(window.transport.readout)
    assert "cat 3.2, car 5.1, frog −1.7" in text_of(table)
    assert "Its loss is 2.9." in text_of(table)
    hit(window, "Right", "Right", "Left")
    assert text_of(window.transport.readout).startswith("Step 1, epoch 1.00, data loss 4.378")
    assert text_of(window.timeline.track).startswith("Step 1 of 2.")
    assert "4.378, from 5.267 at the start" in text_of(window.stage.panels["curve"])


def test_every_panel_gives_its_numbers_and_names_all_that_takes_focus(window_on):
    windows = {data: window_on(data) for data in {"fashion", *DATA.values()}}
    for key in descriptions.SENTENCES | descriptions.DESCRIBERS:
        window = windows[DATA.get(key, "fashion")]
        window.stage.set_layout(Layout(tree=[[key]]))
        panel = window.stage.panels[key]
        if key == "sweep":
            panel.set_options(over="l2", values=[0, 1], epochs=1, auto=True)
        window.session.settle()
        assert re.search(r"\d", text_of(panel)), key
        assert text_of(panel, QAccessible.Text.Name) == PANELS[key].title
        for widget in panel.findChildren(QWidget):
            takes_focus = widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not widget.focusProxy()
            if takes_focus and widget.isVisible():
                assert text_of(widget, QAccessible.Text.Name), (key, widget)
        for sentence in descriptions.SENTENCES.get(key, []):
            assert set(descriptions.FIGURE.findall(sentence)) <= panel.values().keys()


def test_what_a_lesson_covers_is_not_read_out(window_on):
    window = window_on("worked-svm")
    window.player.animates = False

    def read(lesson, scene, page, panel):
        window.player.open(lesson, scene, page)
        window.session.settle()
        return text_of(window.stage.panels[panel])

    assert "loss" not in read("svm-loss", 0, 0, "scores")
    assert "probability" not in read("softmax", 0, 0, "softmax")
    assert "437.9" not in read("scores", 1, 0, "matrices")
    assert "437.9" in read("scores", 2, 0, "matrices")
    points = read("lecture-1", 1, 0, "points")
    assert "An image is numbers" in points
    assert "Weights" not in points


def test_nothing_is_described_until_it_is_asked_for(window_on, monkeypatch):
    asked = []
    monkeypatch.setattr(descriptions, "describe_panel", asked.append)
    monkeypatch.setattr(screen_readers, "describe_run", asked.append)
    window = window_on("worked-svm")
    hit(window, "Right", "Right")
    assert asked == []


def test_a_step_and_a_page_are_announced_but_not_each_step_of_play(window_on, qtbot, announced):
    window = window_on("worked-svm")
    session = window.session
    hit(window, "Right")
    qtbot.waitUntil(lambda: bool(announced))
    assert announced[-1].startswith("Step 1, epoch 1.00, data loss 4.378")
    announced.clear()
    session.set_speed(250)
    hit(window, "Space")
    qtbot.waitUntil(lambda: session.moment.iteration > 40)
    assert len(announced) <= 1
    hit(window, "Space")
    session.settle()
    loss = fixed(session.moment.evaluation.train.loss, 3)
    last = f"Step {session.moment.iteration:,}, "
    qtbot.waitUntil(lambda: any(last in text and loss in text for text in announced))
    window.player.open("svm-loss")
    qtbot.waitUntil(lambda: announced[-1].startswith("How bad are these scores?"))
    assert announced[-1].endswith("Which are worst? A: The cat. B: The car. C: The frog.")
