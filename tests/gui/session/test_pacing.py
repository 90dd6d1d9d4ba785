"""The pacer alone, on a clock that the test moves."""

from types import SimpleNamespace

import pytest
from PySide6.QtCore import QObject

from linearlens.gui.session import pacing
from linearlens.gui.session.pacing import FRAME_SECONDS, Pacer


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=100.0, perf_counter=lambda: clock.now)
    monkeypatch.setattr(pacing, "time", clock)
    return clock


@pytest.fixture
def pacer(clock):
    parent = QObject()
    frames = []
    made = Pacer(lambda: frames.append(clock.now), parent)
    made.frames = frames
    yield made
    made.cancel()


def paint(pacer, clock, seconds, late=0.0, training=True, flat_out=False):
    """Paint a frame when it is due, and give the time from its start to the next frame's."""
    clock.now = start = max(clock.now, pacer.due) + late
    pacer.begin()
    clock.now += seconds
    assert pacer.end(training, flat_out) == pytest.approx(seconds)
    return pacer.due - start


def test_many_requests_make_one_frame(qtbot, pacer):
    for _ in range(3):
        pacer.ask()
    qtbot.waitUntil(lambda: bool(pacer.frames))
    assert len(pacer.frames) == 1
    assert not pacer.cancel()


def test_only_a_very_late_frame_puts_off_the_next(pacer, clock):
    assert paint(pacer, clock, 0.001) == pytest.approx(FRAME_SECONDS)
    assert paint(pacer, clock, 0.001, late=0.002) == pytest.approx(FRAME_SECONDS - 0.002)
    assert paint(pacer, clock, 0.001, late=0.01) == pytest.approx(FRAME_SECONDS)


@pytest.mark.parametrize(("flat_out", "share"), [(False, 0.7), (True, 0.41)])
def test_slow_frames_leave_time_to_train(pacer, clock, flat_out, share):
    assert 0.05 / paint(pacer, clock, 0.05, flat_out=flat_out) == pytest.approx(share)


def test_one_slow_frame_earns_no_long_rest(pacer, clock):
    for _ in range(5):
        paint(pacer, clock, 0.001)
    assert paint(pacer, clock, 0.2) < 0.201


def test_a_frame_that_fits_its_time_does_not_put_off_the_next(pacer, clock):
    for _ in range(5):
        paint(pacer, clock, 0.005, flat_out=True)
    assert paint(pacer, clock, 0.014, flat_out=True) == pytest.approx(FRAME_SECONDS)


def test_nothing_rests_while_paused(pacer, clock):
    assert paint(pacer, clock, 0.05, training=False) == pytest.approx(FRAME_SECONDS)
