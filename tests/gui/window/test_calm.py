"""The sidebar's fold, where messages go, and the pace of numbers."""

import threading
from unittest.mock import patch

import pytest
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtWidgets import QComboBox

from linearlens.gui.panels.templates.panel import LEAST_CHANGE
from tests.gui.audit import text_faults, texts


def test_rare_settings_are_folded_unless_set_and_no_choice_is_clipped(window_on, qtbot):
    window = window_on(seed=3)
    sidebar, controls = window.sidebar, window.sidebar.controls
    assert [controls[name].isVisible() for name in ("loss", "seed", "l1")] == [True, True, False]
    qtbot.mouseClick(sidebar.more, Qt.MouseButton.LeftButton)
    window.session.settle()
    assert controls["l1"].isVisible()
    for box in sidebar.findChildren(QComboBox):
        assert box.width() >= box.sizeHint().width(), box.accessibleName()


@pytest.mark.parametrize("presenting", [False, True])
def test_a_message_covers_no_panel_and_a_short_one_moves_none(window_on, presenting):
    window = window_on("blobs")
    if presenting:
        window.presenter.start(full_screen=False)
    notices, stage = window.audience.notices, window.stage
    before = stage.size()
    for words in (3, 60, 3):
        window.session.notify("word " * words, "Undo", print)
        window.session.settle()
        here, there = (QRect(w.mapTo(window, QPoint()), w.size()) for w in (notices, stage))
        assert notices.isVisible()
        assert window.rect().contains(here)
        assert not here.intersects(there)
        assert notices.text.height() >= notices.text.heightForWidth(notices.text.width())
        assert (words > 3 and not presenting) or stage.size() == before


def test_progress_and_all_of_a_long_message_show_under_a_presentation(window_on, qtbot):
    window, done = window_on("blobs"), threading.Event()
    window.presenter.start(full_screen=False)
    session, notices = window.session, window.audience.notices
    session.settle()
    before, words, seen = window.stage.geometry(), [f"word{n}" for n in range(50)], []
    session.notify(" ".join(words))
    session.do(lambda run, progress: done.wait(10) and None, "Waiting")
    qtbot.waitUntil(notices.bar.isVisible)
    qtbot.wait(1)
    faults, during = text_faults(notices), window.stage.geometry()
    done.set()
    qtbot.waitUntil(notices.text.isVisible)
    for _ in range(4):
        seen += notices.text.text().removesuffix(" …").split()
        faults += text_faults(notices)
        notices._next_line.timeout.emit()
    assert (faults, seen[:50]) == ([], words)
    assert before == during == window.stage.geometry()


def test_in_fast_play_pictures_move_while_numbers_wait_and_a_pause_joins_them(
    window_on, qtbot, monkeypatch
):
    monkeypatch.setattr("linearlens.gui.session.frames.READOUTS_A_SECOND", 1e-12)
    window = window_on()
    session, panels = window.session, window.stage.panels
    session.play()
    qtbot.waitUntil(lambda: session.moment.iteration > 1)
    held, step = panels["scores"].sheet(), window.transport.readout.figures[0].value
    qtbot.waitUntil(lambda: session.moment.iteration > held.state.iteration + 3)
    assert (panels["scores"].sheet(), window.transport.readout.figures[0].value) == (held, step)
    qtbot.waitUntil(lambda: panels["landscape"].maps[0].paths is not None)
    assert f"step {step}" in texts(panels["landscape"])
    assert step in texts(window.timeline)
    pictured, weights = panels["templates"].grid.maps.values, session.moment.params[:, :-1]
    assert (pictured != held.state.params[:, :-1]).any()
    assert abs(pictured - weights).max() <= LEAST_CHANGE * abs(weights).max()
    session.pause()
    session.settle()
    assert panels["scores"].table.cells.sheet.state is session.moment.state
    assert (panels["templates"].grid.maps.values == session.moment.params[:, :-1]).all()
    assert window.transport.readout.figures[0].value == str(session.moment.iteration)


def test_a_message_leaves_its_row_after_a_layout_pass_and_never_during_one(window_on, qtbot):
    window = window_on("blobs")
    notices, rows = window.audience.notices, window.audience.layout()
    window.session.notify("word " * 45, "Undo", print)
    window.session.settle()
    with patch.object(rows, "removeWidget", wraps=rows.removeWidget) as leave:
        window.transport.resize(2560, window.transport.height())
        assert (rows.indexOf(notices) >= 0, leave.called) == (True, False)
        window.resize(2560, 720)
        qtbot.waitUntil(lambda: leave.called)
    assert notices.parentWidget() is window.transport
