"""How long the window is busy after a gesture, on a small input and on a large one.

Each figure is CPU time on the window's thread, until every result is painted.
"""

import os
import time
from functools import partial
from statistics import median

import numpy as np
from PySide6.QtCore import QEventLoop, QPoint
from PySide6.QtWidgets import QApplication

from linearlens.engine import load_dataset
from linearlens.gui.widgets.term_tips import terms_at
from tests.benchmarks.timing import Ratio

os.environ["QT_QPA_PLATFORM"] = "offscreen"
from tests.gui.support import open_window

SIZE = 1920, 1080
REPEATS = 7


def busy_seconds(session, act):
    start = time.thread_time()
    act()
    # Unlike `settle`, this uses no CPU while it waits for other threads.
    while session.playing or not session.caught_up or any(each.busy for each in session.runners):
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    session.settle()
    return time.thread_time() - start


def usual(work, session, act):
    times = [busy_seconds(session, act) for _ in range(REPEATS)]
    return Ratio(work, median(times) * 1e3, f"the first took {times[0] * 1e3:.0f} ms", unit="ms")


def zooming_and_tips(data, steps):
    window = open_window(data, SIZE)
    session = window.session
    session.step(steps)
    session.settle(timeout=600)
    panels = window.stage.panels
    size = f"{len(session.moment.data.train):,} images, {steps:,} steps"
    for name, plot in {
        "curve": panels["curve"].plot,
        "landscape": panels["landscape"].maps[0],
    }.items():
        yield usual(f"Zoom the {name}, {size}", session, partial(plot.zoom_by, 1))
    table = panels["scores"].table.viewport()
    yield usual(f"Find a term, {size}", session, partial(terms_at, table, QPoint(20, 20)))
    window.close()


def threshold(count):
    generator = np.random.default_rng(0)
    labels = generator.integers(2, size=count)
    values = generator.normal(size=(count, 4)) + labels[:, None]
    window = open_window(load_dataset((values, labels)), SIZE)
    session = window.session
    window.stage.toggle_enlarged("confusion")
    panel = window.stage.panel("confusion")
    panel.set_options(split="train")
    session.settle()

    def move():
        panel.set_options(threshold=panel.options.threshold + 0.01)

    yield usual(f"Move the threshold, {count:,} rows", session, move)
    yield usual(f"Step with the ROC curve on show, {count:,} rows", session, session.step)
    window.close()


def lecture(key):
    window = open_window(size=SIZE)
    session = window.session
    player = window.player
    player.animates = False
    opening = busy_seconds(session, partial(player.open, key))
    yield Ratio(f"Open {key}", opening * 1e3, f"{len(player.lesson.scene)} scenes", unit="ms")
    turns = {}
    while player.place_beside(1) and len(turns) < 40:
        seconds = busy_seconds(session, player.next)
        turns[len(turns), player.scene.title] = seconds
    slowest = max(turns, key=turns.get)
    detail = f"the slowest of {len(turns)} took {turns[slowest] * 1e3:.0f} ms: {slowest[1]}"
    yield Ratio(f"Turn a page of {key}", median(turns.values()) * 1e3, detail, unit="ms")
    window.close()


def measure(cifar):
    yield from zooming_and_tips("fashion", 100)
    yield from zooming_and_tips(str(cifar), 5000)
    for count in (1000, 1_000_000):
        yield from threshold(count)
    for key in ("lecture-1", "lecture-2"):
        yield from lecture(key)
