"""The commands that need Qt: the window itself, and `render`."""

from __future__ import annotations

import gc
import logging
import os
import re
import signal
import sys
from argparse import Namespace
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from linearlens.engine.common.atomic import check_target, write_file
from linearlens.engine.common.errors import LensError
from linearlens.engine.common.file_kinds import is_run
from linearlens.engine.data import NotDownloaded
from linearlens.engine.kernels.blas import keep_to_one_thread
from linearlens.engine.run import Run
from linearlens.gui.cli.commands import load, shown_progress
from linearlens.gui.cli.system_check import check_system
from linearlens.gui.documents.preferences import home_folder
from linearlens.gui.panels import PANELS

if TYPE_CHECKING:
    from PySide6.QtWidgets import QWidget

    from linearlens.gui.stage.view import View
    from linearlens.gui.window.main_window import MainWindow

LOG_BYTES = 1_000_000
SMALLEST_SIDE = 200
LARGEST_SIDE = 8192
GIF_EPOCHS = 3


def open_window(arguments: Namespace) -> int:
    # A run is opened before the window. Anything else is taken as if it were dropped on it.
    file = arguments.file
    is_dropped = file and file.exists() and not is_run(file)
    if is_dropped:
        arguments.file = None
    window = make_window(arguments, remembers=True)
    from PySide6.QtCore import QUrl

    from linearlens.gui.cli.application import Application, application

    def take(url: QUrl) -> None:
        window.session.attempt(lambda: window.files.open_path(Path(url.toLocalFile())))

    _log_to_file()
    sys.excepthook = lambda kind, error, trace: window.session.report_error(error)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: window.session.post(window.close))
    # Signal no earlier than this, since the script that waits for it may end the window at once.
    if arguments.copy_opened:
        arguments.copy_opened.touch()
    # Its title bar would push a window as large as the screen off the bottom.
    fills_screen = window.height() >= window.screen().availableSize().height()
    window.showMaximized() if fills_screen else window.show()
    if is_dropped:
        take(QUrl.fromLocalFile(file.absolute()))
    if arguments.present:
        window.presenter.start()
    elif not (file or arguments.lesson or arguments.data):
        window.student.greet()
    app = application()
    assert isinstance(app, Application)
    app.file_sent.connect(take)
    try:
        return app.exec()
    finally:
        app.file_sent.disconnect(take)
        window.close()


def show_error(text: str) -> None:
    """Show an error in a dialog, as a program with no console would seem not to have started."""
    check_system()
    from PySide6.QtCore import Qt
    from PySide6.QtWidgets import QMessageBox

    from linearlens.gui.cli.application import application

    application()
    box = QMessageBox(text=text)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.exec()


def render(arguments: Namespace) -> None:
    size = re.fullmatch(r"(\d{1,5})[x×X](\d{1,5})", arguments.size)
    if not size or not all(SMALLEST_SIDE <= int(side) <= LARGEST_SIDE for side in size.groups()):
        raise LensError(f"--size is WIDTHxHEIGHT, each from {SMALLEST_SIDE} to {LARGEST_SIDE}.")
    if arguments.panel is not None and arguments.panel not in PANELS:
        raise LensError(f"There is no panel {arguments.panel!r}. Choose from {', '.join(PANELS)}.")
    if arguments.figure and arguments.panel is None:
        raise LensError("--figure needs --panel, to say which panel to draw.")
    if arguments.deck and (arguments.lesson is None or arguments.panel or arguments.step):
        raise LensError("--deck needs --lesson, and takes neither --panel nor --step.")
    for flag in ("notes", "ink", "tasks"):
        if getattr(arguments, flag) and not arguments.deck:
            raise LensError(f"--{flag} needs --deck.")
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    check_system()
    from linearlens.gui.export.divergence import divergence_of
    from linearlens.gui.export.pictures import KINDS, kind_of

    kind = kind_of(arguments.out, {"pdf": ""} if arguments.deck else KINDS | {"gif": ""})
    window = make_window(arguments, remembers=False)
    # Qt carries on after an error in drawing, but half a picture must not pass for a whole one.
    faults: list[BaseException] = []
    usual_hook = sys.excepthook
    sys.excepthook = lambda _, error, trace: faults.append(error)
    try:
        check_target(arguments.out, kind)
        if (lesson := window.player.opened) and lesson.problem:
            raise LensError(lesson.problem)
        content = _draw(window, arguments, int(size[1]), int(size[2]), kind)
        if faults:
            raise faults[0]
        write_file(arguments.out, content)
        moment = window.session.moment
        if not arguments.deck and (divergence := divergence_of(moment)):
            print(f"{divergence.reason} Drawn at step {moment.iteration:,}.", file=sys.stderr)
    finally:
        sys.excepthook = usual_hook
        window.close()


def make_window(arguments: Namespace, remembers: bool) -> MainWindow:
    """Make the main window.

    Bad input is refused here, on the terminal, before anything is shown.
    """
    try:
        return _window_on(arguments, remembers)
    except NotDownloaded as missing:
        if not (remembers and arguments.file):
            raise
        # Nothing is wrong with the file, and the window can fetch the data that it names.
        window = _window_on(Namespace(**vars(arguments) | {"file": None}), remembers)
        window.files.fetch_for_file(missing.name, arguments.file)
        return window


def _window_on(arguments: Namespace, remembers: bool) -> MainWindow:
    if arguments.file and arguments.data is not None:
        raise LensError("A saved run brings its own data, so leave out --data.")
    if arguments.lesson is not None:
        from linearlens.gui.lessons.library import path_of

        path_of(arguments.lesson)
    # The window collects garbage on its own timer, and would only be slower to start with both.
    gc.disable()
    # This looks through every loaded library, so it is quicker before Qt's are among them.
    keep_to_one_thread()
    with ThreadPoolExecutor(1) as pool:
        # The bundled data unzips while Qt is imported. Other data may be slow, and Ctrl+C must
        # be able to stop it, so it loads here.
        opening: Future[tuple[Run, View | None]] = Future()
        if arguments.file is None and arguments.data is None:
            opening = pool.submit(_first_run, arguments)
        else:
            opening.set_result(_first_run(arguments))
        check_system()
        from linearlens.gui.cli.application import application
        from linearlens.gui.window.main_window import MainWindow

    run, view = opening.result()
    application()
    # Work that was saved to a temporary copy would be lost with it.
    is_copy = getattr(arguments, "copy_opened", None)
    window = MainWindow(run, view, None if is_copy else arguments.file, remembers)
    try:
        if arguments.lesson is not None:
            place = getattr(arguments, "scene", 1) - 1, getattr(arguments, "reveal", 0)
            window.player.animates = remembers
            window.player.open(arguments.lesson, *place)
    except BaseException:
        window.close()
        raise
    return window


def _first_run(arguments: Namespace) -> tuple[Run, View | None]:
    if not arguments.file:
        return Run(load(arguments)), None
    from linearlens.gui.stage.view import open_run

    return open_run(arguments.file)


def _draw(window: MainWindow, arguments: Namespace, width: int, height: int, kind: str) -> bytes:
    from linearlens.gui.export.animation import USUAL_FRAMES, film, frame_steps, gif_bytes
    from linearlens.gui.export.figures import strip_card
    from linearlens.gui.export.pictures import picture_bytes
    from linearlens.gui.window.deck import print_deck

    session = window.session
    problems = []
    session.noticed.connect(
        lambda notice: problems.append(notice.text) if notice.is_problem else None
    )
    window.appearance.set_theme(arguments.theme)
    window.preferences.has_trained = True
    if arguments.step is not None:
        session.do(lambda run, progress: run.seek(arguments.step, progress))
    elif kind == "gif":
        session.do(
            lambda run, _: run.seek(run.length) if run.length else run.seek_epoch(GIF_EPOCHS)
        )
    session.settle(timeout=None)
    if arguments.present or arguments.deck:
        window.presenter.start(full_screen=False)
    widget = _pose(window, width, height, arguments.panel)
    if arguments.figure:
        strip_card(window.stage.panel(arguments.panel))
    session.settle(timeout=None)
    if problems:
        raise LensError(problems[0])
    if arguments.deck and (opened := window.player.opened):
        window.player.presents_tasks = arguments.tasks
        if not arguments.ink:
            opened = opened._replace(ink={})
        with shown_progress("Drawing") as progress:
            return print_deck(window, opened, arguments.notes, progress)
    if kind == "gif":
        return gif_bytes(
            film(session, widget, frame_steps(0, session.moment.iteration, USUAL_FRAMES))
        )
    return picture_bytes(widget, kind)


def _pose(window: MainWindow, width: int, height: int, panel: str | None) -> QWidget:
    """Show the window, or one panel with nothing around it, at exactly this size."""
    window.setFixedSize(width, height)
    window.menuBar().hide()
    if panel:
        window.player.explore()
        window.session.settle()
        for bar in (window.menuBar(), window.transport, window.sidebar, window.timeline):
            bar.hide()
        window.stage.toggle_enlarged(panel)
        window.audience.setParent(window)
        window.audience.setFixedSize(width, height)
        window.audience.show()
    window.show()
    return window.stage.panel(panel) if panel else window


def _log_to_file() -> None:
    from logging.handlers import RotatingFileHandler

    handlers: list[logging.Handler] = [logging.StreamHandler()]
    with suppress(OSError):
        home_folder().mkdir(parents=True, exist_ok=True)
        path = home_folder() / "linearlens.log"
        handlers.append(RotatingFileHandler(path, "a", LOG_BYTES, 1, "utf-8", delay=True))
    logging.basicConfig(handlers=handlers, format="%(asctime)s %(levelname)s %(message)s")
