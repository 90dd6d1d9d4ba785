"""Resident memory of the real window over a long play, or over many changes of lesson.

python -m tests.benchmarks.soak --minutes 30
python -m tests.benchmarks.soak --lessons 1000
"""

import argparse
import os
import sys
import tempfile
import time
from itertools import cycle, islice
from statistics import median

import psutil
from PySide6.QtCore import QEventLoop, QTimer

from linearlens.gui.lessons.library import headings
from linearlens.gui.session.worker import FLAT_OUT
from tests.gui.oversight import Overseer
from tests.gui.support import open_window

SAMPLES, PRINTED = 120, 20


def run_events(seconds):
    """In a real event loop, as only there does Qt delete the widgets that are done with."""
    loop = QEventLoop()
    QTimer.singleShot(round(seconds * 1000), loop.quit)
    loop.exec()


def playing(window, minutes):
    window.session.set_speed(FLAT_OUT)
    window.session.play()
    for _ in range(SAMPLES):
        run_events(minutes * 60 / SAMPLES)
        assert window.session.playing
        yield f"step {window.session.moment.iteration:,}"


def changing_lessons(window, count):
    """Each round of the lessons opens each on its next scene, with every reveal."""
    player, keys = window.player, list(headings())
    for number, key in enumerate(islice(cycle(keys), count)):
        player.open(key)
        scene = number // len(keys) % len(player.lesson.scene)
        player.go_to(scene, len(player.lesson.scene[scene].reveal), animate=False)
        window.session.settle()
        run_events(0.02)
        yield f"lesson {number + 1}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--lessons", type=int, help="change the lesson this often, and do not play")
    parser.add_argument("--data", default="fashion")
    arguments, start, sizes = parser.parse_args(), time.perf_counter(), []
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as folder, Overseer().watching() as overseer:
        os.environ["LINEARLENS_HOME"] = folder
        window, count = open_window(arguments.data, remembers=True), arguments.lessons
        for place in (
            changing_lessons(window, count) if count else playing(window, arguments.minutes)
        ):
            overseer.note(place)
            sizes.append(psutil.Process().memory_info().rss / 1e6)
            if len(sizes) % max(1, (count or SAMPLES) // PRINTED) == 0:
                print(
                    f"{time.perf_counter() - start:6.0f} s {sizes[-1]:6.0f} MB  {place}", flush=True
                )
        window.close()
    # Memory rises and falls as history is thinned, so each end is a median of several samples.
    half, few = len(sizes) // 2, max(1, len(sizes) // 6)
    middle, end = median(sizes[half - few // 2 :][:few]), median(sizes[-few:])
    print(f"Second half: {middle:.0f} to {end:.0f} MB ({end / middle - 1:+.1%})", end="; ")
    print(f"peak {max(sizes):.0f} MB", *overseer.faults.values(), sep="\n\n")
    return bool(overseer.faults)


if __name__ == "__main__":
    sys.exit(main())
