"""How long the window's slower commands take, on a small job and on one ten times larger."""

import os
import tempfile
from functools import partial
from pathlib import Path
from statistics import median
from time import sleep

from PySide6.QtWidgets import QApplication

from linearlens.engine import load_dataset
from linearlens.gui.lessons.library import lectures
from tests.benchmarks.timing import Ratio, seconds

os.environ["QT_QPA_PLATFORM"] = "offscreen"
from tests.gui.pdfs import write_pdf
from tests.gui.support import open_window


def time_commands(data, steps, folder):
    window = open_window(data, (1920, 1080))
    session, exports = window.session, window.exports
    session.step(steps)
    session.settle()
    name = ""
    exports._ask = lambda title, stem, kinds, use: use(folder / name)

    def timed(act):
        return seconds(lambda: (act(), session.settle()), 1)

    times = {
        "Change the theme": timed(window.appearance.next_theme),
        "Save": timed(lambda: window.documents.save(folder / "run.lens")),
    }
    for name, export in {
        "window.png": lambda: exports.picture(None),
        "window.svg": lambda: exports.picture(None),
        "window.pdf": lambda: exports.picture(None),
        "scores.tex": exports.table,
        "curve.csv": exports.curve,
        "weights.npz": exports.weights,
        "script.py": exports.script,
    }.items():
        times[f"Export {name}"] = timed(export)
    times["Open"] = timed(lambda: window.documents.open(folder / "run.lens"))
    window.close()
    assert not [notice for notice in window.notices if notice.is_problem]
    return times


def time_scenes():
    window, times = open_window(size=(1920, 1080)), {}
    player = window.player
    player.animates = False

    def stage(scene):
        player.go_to(scene, 0)
        window.session.settle()

    for lesson in (key for keys in lectures().values() for key in keys):
        player.open(lesson)
        window.session.settle()
        for scene in range(len(player.lesson.scene)):
            times[lesson, scene + 1] = seconds(partial(stage, scene), 1)
    window.close()
    ordered = sorted(times, key=times.get)
    for work, place in (("median", ordered[len(ordered) // 2]), ("slowest", ordered[-1])):
        yield Ratio(
            f"Change of scene until every view is done, {work}",
            times[place] * 1e3,
            f"{place}",
            unit="ms",
        )


def time_pdf(folder):
    window = open_window(size=(3840, 2160))
    window.player.animates = False
    window.presenter.start(full_screen=False)
    path = write_pdf(folder / "slides.pdf", count=300)
    window.session.settle()

    def show(act, number):
        """Until the page is on show, while the next ones may still be being drawn."""
        act()
        while True:
            QApplication.processEvents()
            panel = window.stage.panels.get("page")
            if panel and panel.canvas.image and panel.canvas.page.number == number:
                return
            sleep(0.001)

    opening = seconds(lambda: show(partial(window.player.open, str(path)), 1), 1)
    turns = []
    for number in range(2, 13):
        window.session.settle()
        turns.append(seconds(partial(show, window.player.next, number), 1))
    window.close()
    yield Ratio("Open a PDF of 300 pages, at 4K", opening * 1e3, "", unit="ms")
    yield Ratio("Turn its page, median", median(turns) * 1e3, "", unit="ms")


def measure(cifar):
    yield from time_scenes()
    with tempfile.TemporaryDirectory() as folder:
        yield from time_pdf(Path(folder))
        small = time_commands(load_dataset(cifar, per_class=450), 1000, Path(folder))
        large = time_commands(load_dataset(cifar), 10_000, Path(folder))
    for work, time in small.items():
        detail = f"{large[work] * 1e3:,.0f} ms against {time * 1e3:,.0f} ms"
        yield Ratio(f"{work}, with ten times the images and steps", large[work] / time, detail)
