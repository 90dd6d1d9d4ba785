"""The real window at 1920 x 1080: its frames, its answer to keys, and what it costs training.

A frame's time covers drawing, painting and the flush to the screen.
"""

import os
import threading
import time
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from linearlens.gui.session.worker import FLAT_OUT
from linearlens.gui.stage.layout import STANDARD
from tests.benchmarks.screen import SIZE, find_screen, wait
from tests.benchmarks.timing import Ratio, slowdown
from tests.gui.support import dataset, open_window

WARM_UP, PLAY, PAUSED = 1.5, 4.0, 4.0
PRESSES = 12
THREE_FRAMES_MS = 50


class Play(NamedTuple):
    frame_times: list
    # The mean, on the window's thread alone, which other processes disturb far less.
    cpu_time: float
    frames_a_second: float
    steps_a_second: float


@contextmanager
def five_panels(data, **settings):
    window = open_window(data, SIZE, **settings)
    try:
        QTest.qWaitForWindowActive(window)
        window.stage.set_layout(STANDARD)
        window.session.set_speed(FLAT_OUT)
        window.session.settle()
        assert len(window.stage.shown) == 5
        yield window
        assert not [notice for notice in window.notices if notice.is_problem]
    finally:
        window.close()


def play(session, seconds=PLAY):
    times, clock = [], []

    def note():
        clock.append(time.thread_time())
        times.append(session.frame_cost)

    session.play()
    wait(WARM_UP)
    first = session.moment.iteration
    session.frame.connect(note)
    took = wait(seconds)
    session.frame.disconnect(note)
    steps = session.moment.iteration - first
    session.pause()
    session.settle()
    return Play(times, np.mean(np.diff(clock)), len(times) / took, steps / took)


def redraw_times(session, count, stride):
    """Frames of the moments that play would show next, trained beforehand."""
    worker, reports, times, ready = session._link.worker, [], [], threading.Event()

    def train_ahead(run, progress):
        for _ in range(count):
            run.step(stride)
            reports.append(worker.status._replace(moment=run.moment(), playing=True))
        ready.set()

    session.do(train_ahead)
    assert ready.wait(60)
    while (last := worker.status).commands_done < worker.commands_sent:
        time.sleep(0.01)
    for report in reports:
        worker.status = report
        session.redraw()
        wait(1, lambda: True, session.panels_drawn)
        times.append(session.frame_cost)
    worker.status = last
    session.redraw()
    session.settle()
    return times


def frames(name, session):
    live = play(session)
    stride = max(1, round(live.steps_a_second / live.frames_a_second))
    idle = redraw_times(session, len(live.frame_times), stride)
    slowest = (np.percentile(times, 95) for times in (live.frame_times, idle))
    yield slowdown(f"95th-percentile frame against an idle redraw, {name}", *slowest, at_most=1.5)
    usual, cpu = np.median(live.frame_times) * 1e3, live.cpu_time * 1e3
    detail = f"aiming at 60; the median frame takes {usual:.1f} ms; the mean, {cpu:.1f} of CPU"
    yield Ratio(f"Frames, {name}", live.frames_a_second, detail, unit="a second")


def key_time(window, key, shows):
    """From the press to the end of the first frame that shows its effect."""
    session, start = window.session, time.perf_counter()
    QTest.keyClick(window.stage, key)
    wait(2, shows, session.panels_drawn)
    assert shows()
    return time.perf_counter() - start


def keys(window, during, start_work=lambda: None, is_working=lambda: True):
    session, times = window.session, {"Step": [], "Back": [], "Pause": []}
    for _ in range(PRESSES):
        start_work()
        session.play()
        wait(0.1)
        for name, key, move in (
            ("Pause", Qt.Key.Key_Space, 0),
            ("Step", Qt.Key.Key_Right, 1),
            ("Back", Qt.Key.Key_Left, -1),
        ):

            def shows(move=move, wanted=session.moment.iteration + move):
                return (
                    session.moment.iteration == wanted if move else not session._link.status.playing
                )

            working = is_working()
            took = key_time(window, key, shows)
            times[name] += [took * 1e3] * working
            wait(0.03)
    for name, each in times.items():
        detail = f"90th percentile of {len(each)} presses; the slowest took {max(each):.0f} ms"
        value = np.percentile(each, 90)
        yield Ratio(f"{name} key to panels, {during}", value, detail, None, THREE_FRAMES_MS, "ms")


def keys_beside_slow_work(window):
    stage = window.stage
    # The landscape is worked out anew after each pause and each step.
    yield from keys(window, "while the landscape computes")
    stage.set_shown("sweep")
    job = stage.panels["sweep"].job
    stage.panels["sweep"].set_options(epochs=100)

    def start_sweep():
        if not job.busy:
            job.start_asked.emit()

    yield from keys(window, "while a sweep computes", start_sweep, lambda: job.busy)


def paused(session):
    session.settle()
    start = time.process_time()
    took = wait(PAUSED)
    share = (time.process_time() - start) / took
    return Ratio("Share of a core when paused", share * 100, "every thread", at_most=1, unit="%")


def frame_at(session, step):
    """The CPU time of the mean frame of play, one step a frame, from that step on."""
    session.do(lambda run, progress: run.seek(step, progress))
    session.settle(timeout=600)
    session.set_speed(60)
    return play(session, PLAY / 2).cpu_time


def measure(cifar):
    print(f"On {find_screen()}.")
    data = dataset(str(cifar))
    with five_panels(data) as window:
        yield from frames("CIFAR-10", window.session)
        yield paused(window.session)
        yield from keys_beside_slow_work(window)
    with five_panels("blobs", batch_size=1) as window:
        yield from frames("2-D, batch 1", window.session)
    with five_panels("blobs", batch_size=1) as window:
        early, late = (frame_at(window.session, step) for step in (100, 1_000_000))
        yield slowdown("A frame at step 1,000,000 against step 100", late, early, at_most=1.2)
    if hasattr(os, "getloadavg"):
        print(f"The load average was {os.getloadavg()[0]:.1f}.")
