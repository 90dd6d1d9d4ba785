"""Prints one measurement of the window: `probe.py play|gif CIFAR_FOLDER`.

It runs in earlier versions' trees as well as this one, so it imports only what all have.
"""

import os
import sys
import time

from linearlens.engine import load_dataset
from linearlens.gui.export.animation import film, frame_steps, gif_bytes
from tests.benchmarks import screen
from tests.benchmarks.bench_window import five_panels

PLAY_SECONDS = 10
DEFAULT_SPEED = 30
LATER_STEP = 1000


def play(cifar):
    """Default play's figures from the start of a run, when most moves, and then further on."""
    with five_panels("fashion") as window:
        session = window.session
        session.set_speed(DEFAULT_SPEED)
        early = play_a_while(session)
        session.pause()
        session.step(LATER_STEP - session.moment.iteration)
        session.settle()
        return *early, *play_a_while(session)


def play_a_while(session):
    """The share of a core that every thread takes together, and the new steps shown each second."""
    steps_shown = set()
    session.frame.connect(lambda: steps_shown.add(session.moment.iteration))
    start = time.process_time()
    session.play()
    took = screen.wait(PLAY_SECONDS)
    return (time.process_time() - start) / took, len(steps_shown) / took


def gif(cifar):
    """The time on the clock, and the CPU time of every thread."""
    with five_panels(load_dataset(cifar, per_class=450)) as window:
        window.session.step(1000)
        window.session.settle()
        start, cpu = time.perf_counter(), time.process_time()
        gif_bytes(film(window.session, window.whole_view, frame_steps(0, 1000, 40)))
        return time.perf_counter() - start, time.process_time() - cpu


if __name__ == "__main__":
    scale = int(os.environ["QT_SCALE_FACTOR"])
    screen.SHAPE = "{}x{}x24".format(*(side * scale for side in screen.SIZE))
    screen.find_screen()
    print(*{"play": play, "gif": gif}[sys.argv[1]](sys.argv[2]))
