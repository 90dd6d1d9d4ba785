"""Settings, data and faults at the edges give a sensible picture or a clear message."""

import sys

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit

from linearlens.engine import Run, load_dataset
from linearlens.engine.timeline import playhead
from linearlens.gui.cli.main import main
from linearlens.gui.documents.preferences import Preferences, home_folder
from linearlens.gui.panels import PANELS, panel_class
from tests.engine.tiny import made_up
from tests.gui.audit import texts
from tests.gui.odd_data import MAKERS
from tests.gui.oversight import assert_panels_agree
from tests.gui.support import hit

IMAGES = made_up(30, (8, 8, 3))


def enter(window, qtbot, setting, text):
    fields = window.sidebar.findChildren(QLineEdit)
    field = next(each for each in fields if each.accessibleName().startswith(setting))
    field.selectAll()
    qtbot.keyClicks(field, text)
    qtbot.keyClick(field, Qt.Key.Key_Return)
    window.session.settle()


def assert_every_panel_makes_sense(window):
    assert_panels_agree(window)
    for key in PANELS:
        window.stage.toggle_enlarged(key)
        window.session.settle()
        words = set(texts(window.stage.panels[key])) - {PANELS[key].title}
        assert bool(words) == (key != "whiteboard"), key
        assert_panels_agree(window)
    assert [notice.text for notice in window.notices if notice.is_problem] == []


@pytest.mark.parametrize("data", [IMAGES, made_up(30, (5,))], ids=["images", "table"])
def test_a_panel_that_cannot_show_the_data_takes_no_input_even_before_its_first_frame(
    window_on, data
):
    window, excused = window_on(data), 0
    for key in PANELS:
        window.stage.toggle_enlarged(key)
        panel = window.stage.panels[key]
        has_excuse = panel.unavailable(window.session.moment) is not None
        assert (panel.isVisible(), panel.body_area.isVisible()) == (True, not has_excuse), key
        excused += has_excuse
    assert excused


def test_a_huge_rate_pauses_says_why_and_offers_a_way_back(window_on, qtbot):
    window = window_on(IMAGES)
    session, notices = window.session, window.audience.notices
    enter(window, qtbot, "Learning rate", "1e6")
    hit(window, "Space")
    session.settle(timeout=20)
    assert not session.playing
    assert np.isfinite(session.moment.params).all()
    assert_every_panel_makes_sense(window)
    assert notices.isVisible()
    assert "rate" in notices.text.text().lower()
    qtbot.mouseClick(notices.action, Qt.MouseButton.LeftButton)
    session.settle()
    start = session.moment.evaluation.train.loss
    session.step(50)
    session.settle()
    assert (session.moment.iteration, session.moment.divergence) == (50, None)
    assert session.moment.evaluation.train.loss < start


def test_at_rate_zero_nothing_moves(window_on, qtbot):
    window = window_on(IMAGES)
    start = window.session.moment.params
    enter(window, qtbot, "Learning rate", "0")
    hit(window, "Right", "Right", "Right")
    assert window.session.moment.iteration == 3
    assert np.array_equal(window.session.moment.params, start)
    assert_every_panel_makes_sense(window)


def test_a_batch_larger_than_the_set_is_the_whole_set(window_on, qtbot):
    window = window_on("blobs")
    enter(window, qtbot, "Batch size", "1000000")
    hit(window, "Right", "Right")
    moment = window.session.moment
    assert (moment.epoch, len(moment.next_batch)) == (2, len(moment.data.train))
    assert_every_panel_makes_sense(window)


@pytest.mark.parametrize("kind", ["one image a class", "identical images"])
def test_the_least_data_trains(window_on, tmp_path, kind):
    data = load_dataset(MAKERS[kind](tmp_path))
    if kind == "identical images":
        # Loading refuses these, but a saved run may hold them.
        data = data.mapped(lambda split: split.x * 0 + 90)
    window = window_on(data)
    hit(window, "Right", "Right", "Right")
    assert window.session.moment.iteration == 3
    assert_every_panel_makes_sense(window)


@pytest.mark.parametrize("content", [b'{"theme": "da', b"\xff\x00", b'{"layout": {"tree": ["x"]}}'])
def test_damaged_preferences_give_the_defaults_and_are_mended(window_on, content):
    (home_folder() / "preferences.json").write_bytes(content)
    window = window_on("worked-svm", remembers=True)
    assert "preferences file was damaged" in window.audience.notices.text.text()
    window.close()
    assert Preferences.load()[1] is None


def break_down(*args):
    raise ZeroDivisionError("a bug")


@pytest.mark.qt_no_exception_capture
@pytest.mark.parametrize("part", ["draw", "paint", "step", "moment"])
def test_an_unexpected_error_is_told_once_and_the_run_survives(
    window_on, monkeypatch, caplog, part
):
    window = window_on("blobs")
    session = window.session
    hit(window, "Right")
    monkeypatch.setattr(sys, "excepthook", lambda kind, error, _: session.report_error(error))
    broken = {
        "draw": (type(window.stage.panels["curve"]), "draw"),
        "paint": (type(window.transport.readout), "paint"),
        "step": (playhead, "work_step"),
        "moment": (Run, "moment"),
    }
    with monkeypatch.context() as meanwhile:
        meanwhile.setattr(*broken[part], break_down)
        for _ in range(4):
            session.step()
            session.settle(timeout=10)
    assert [record.exc_info[0] for record in caplog.records] == [ZeroDivisionError]
    assert len(window.notices) == 1
    assert "a bug" in window.audience.notices.text.text()
    hit(window, "Right")
    assert window.isVisible()
    assert session.moment.iteration == (2 if part == "step" else 6)
    assert_panels_agree(window)


def test_a_panels_menu_says_when_there_is_nothing_to_animate(window_on):
    window = window_on("worked-svm")
    menu = window.stage.panels["scores"].menu
    menu.aboutToShow.emit()
    next(each for each in menu.actions() if "animation" in each.text()).trigger()
    assert "nothing to animate" in window.notices[-1].text


def test_a_panel_that_cannot_be_made_leaves_the_others_working(window_on, monkeypatch):
    window = window_on("worked-svm")
    shown = window.stage.shown
    monkeypatch.setattr(panel_class("descent"), "__init__", break_down)
    window.session.attempt(lambda: window.stage.toggle_enlarged("descent"))
    assert "a bug" in window.notices[-1].text
    window.stage.toggle_enlarged(None)
    hit(window, "Right")
    assert window.stage.shown == shown
    assert_panels_agree(window)


def test_render_writes_no_picture_that_a_panel_failed_to_draw(tmp_path, monkeypatch):
    monkeypatch.setattr(panel_class("scores"), "draw", break_down)
    with pytest.raises(ZeroDivisionError):
        main(["render", "--data", "worked-svm", "--out", str(tmp_path / "half.png")])
    assert not (tmp_path / "half.png").exists()
