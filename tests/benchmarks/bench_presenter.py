"""What the presenter view adds to a frame of play, and to a press while previews are drawn."""

import statistics
import time

from PySide6.QtWidgets import QApplication

from tests.benchmarks.screen import find_screen, wait
from tests.benchmarks.timing import Ratio

ROUNDS = 3
SECONDS = 3
PRESSES = 10


def frame_cost(window):
    """The window thread's CPU time for each frame."""
    session = window.session
    frames = []

    def count():
        frames.append(None)

    session.seek(0)
    session.settle()
    session.frame.connect(count)
    session.play()
    start = time.thread_time()
    wait(SECONDS)
    spent = time.thread_time() - start
    session.pause()
    session.frame.disconnect(count)
    return spent / len(frames)


def press_times(window):
    """From each press until its page is painted. The pauses let previews start."""
    player = window.player
    arrivals = []
    window.presenter_view.previews.close()
    player.open("svm-loss")
    window.session.settle()
    connection = player.arrived.connect(arrivals.append)
    paintings = []

    def note_painting():
        if arrivals:
            paintings.append(time.perf_counter())

    window.presenter.painted.connect(note_painting)
    times = []
    for _ in range(PRESSES):
        wait(0.5)
        arrivals.clear()
        paintings.clear()
        start = time.perf_counter()
        player.next()
        wait(5, lambda: paintings, window.presenter.painted)
        times.append(paintings[0] - start)
    window.presenter.painted.disconnect(note_painting)
    player.arrived.disconnect(connection)
    return times


def measure(cifar):
    where = find_screen()
    from tests.gui.support import open_window

    window = open_window("fashion", size=(1280, 700))
    window.player.animates = False
    window.presenter.start(on=window.presenter.chosen_screen())
    view = window.presenter_view
    costs = {False: [], True: []}
    for shown in [False, True] * ROUNDS:
        view.setVisible(shown)
        QApplication.processEvents()
        costs[shown].append(frame_cost(window))
    alone, mirrored = (statistics.median(costs[shown]) for shown in (False, True))
    detail = f"{mirrored * 1000:.1f} ms against {alone * 1000:.1f} ms, on {where}"
    yield Ratio("CPU for a frame with the presenter view", mirrored / alone, detail, at_most=1.25)

    want = view.previews.want
    rounds = {False: [], True: []}
    for previews in [False, True] * ROUNDS:
        view.previews.want = want if previews else lambda *wanted: None
        rounds[previews].append(press_times(window))
    # Each press counts at its quickest, since other programs can only slow it.
    idle, drawing = (statistics.mean(map(min, *rounds[each])) for each in (False, True))
    detail = f"{drawing * 1000:.0f} ms against {idle * 1000:.0f} ms"
    yield Ratio("A press while previews are drawn", drawing / idle, detail, at_most=1.1)
    window.close()
