"""A lesson or a whole lecture as a PDF deck, with a page for each scene and reveal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Protocol

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QWidget

from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress, silent
from linearlens.gui.documents.preferences import Preferences
from linearlens.gui.export.deck import DeckPage, deck_pdf
from linearlens.gui.export.exports import Exports
from linearlens.gui.lessons.caption_bar import notes_on
from linearlens.gui.lessons.editor.author import Author
from linearlens.gui.lessons.model import Lesson
from linearlens.gui.lessons.player import Player
from linearlens.gui.lessons.reading import Opened, whole_lecture
from linearlens.gui.session.session import Session
from linearlens.gui.widgets.controls import Dropdown
from linearlens.gui.widgets.dialogs import ask_numbers
from linearlens.gui.window.audience import AudienceView
from linearlens.gui.window.presenter import Presenter

USUAL_SIZE = QSize(1280, 720)
SMALLEST = QSize(960, 560)
LARGEST = 4096


class DeckWindow(Protocol):
    """The parts of the main window that are needed to play a lesson and capture its pages."""

    session: Session
    player: Player
    preferences: Preferences
    presenter: Presenter
    audience: AudienceView

    def close(self) -> bool: ...


def deck_places(player: Player, lesson: Lesson) -> list[tuple[int, int]]:
    """Each scene and page that the player goes through."""
    numbers = lesson.in_order(player.with_tasks)
    return [(n, page) for n in numbers for page in range(len(lesson.scene[n].pages))]


def print_deck(
    window: DeckWindow, opened: Opened, notes: bool, progress: Progress = silent
) -> bytes:
    """A lesson as a PDF deck, with its ink. The window must be presenting, at the page's size."""
    session = window.session
    player = window.player
    problems = []
    session.noticed.connect(lambda told: problems.append(told.text) if told.is_problem else None)
    player.animates = False
    lesson = opened.lesson
    places = deck_places(player, lesson)

    def pages() -> Iterator[DeckPage]:
        player.play(opened, *places[0])
        for done, (number, page) in enumerate(places, 1):
            session.settle(timeout=None)
            if player.lesson is None:
                raise LensError(problems[-1])
            window.audience.notices.dismiss()
            foot = None if player.shows_only_page else player.place
            yield DeckPage(foot, notes_on(lesson.scene[number], page) if notes else None)
            progress(done / len(places))
            player.next()

    content = deck_pdf(window.audience, lesson.title, pages())
    if problems:
        raise LensError(problems[0])
    return content


class Decks:
    """Exports slide decks. Pages are played in a hidden `spare` window, not in this one."""

    def __init__(
        self,
        parent: QWidget,
        player: Player,
        author: Author,
        preferences: Preferences,
        exports: Exports,
        spare: Callable[[], DeckWindow],
    ) -> None:
        self._parent = parent
        self._player = player
        self._author = author
        self._preferences = preferences
        self._exports = exports
        self._spare = spare

    def ask(self) -> None:
        self._author.typing_wanted.emit()
        opened = self._player.opened
        if opened is None:
            return
        spans = _spans(opened, self._player.scene_number)
        titles = {title: title for title in spans}
        span = Dropdown("Pages", "A page for each scene and reveal.", titles)
        kinds = {False: "Leave out", True: "Under each page, with the answers"}
        notes = Dropdown("Notes", "What the teacher's own display shows.", kinds)
        rows = {"Pages": span, "Notes": notes}
        ink = Dropdown("Ink", "What you drew with the pen.", {False: "Leave out", True: "Include"})
        if self._author.has_ink(opened):
            rows["Ink"] = ink
        tasks = Dropdown("Tasks", "A page for each task.", {False: "Leave out", True: "Include"})
        if any(scene.task for each in spans.values() for scene in each.lesson.scene):
            rows["Tasks"] = tasks

        def ask_where(width: int, height: int) -> None:
            chosen = list(spans.values())[span.currentIndex()]
            chosen = chosen._replace(ink=self._author.ink_of(opened) if ink.currentIndex() else {})
            has_notes = bool(notes.currentIndex())
            has_tasks = bool(tasks.currentIndex())

            def make(progress: Progress) -> bytes:
                with unseen(self._spare(), QSize(width, height)) as window:
                    window.preferences.larger_data = self._preferences.larger_data
                    window.player.presents_tasks = has_tasks
                    return print_deck(window, chosen, has_notes, progress)

            self._exports.deck(chosen.path.stem, make)

        fields = {
            "Width": (USUAL_SIZE.width(), SMALLEST.width(), LARGEST),
            "Height": (USUAL_SIZE.height(), SMALLEST.height(), LARGEST),
        }
        ask_numbers(self._parent, "Export a deck", fields, ask_where, rows)


@contextmanager
def unseen(window: DeckWindow, size: QSize) -> Iterator[DeckWindow]:
    """Present in a window of this size without showing it on screen, and close it afterwards."""
    assert isinstance(window, QWidget)
    try:
        window.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        window.setFixedSize(size)
        window.presenter.start(full_screen=False)
        window.show()
        yield window
    finally:
        window.close()
        window.deleteLater()


def _spans(opened: Opened, number: int) -> dict[str, Opened]:
    """The ranges of scenes that a deck can cover, by their labels. The first is the default."""
    whole = whole_lecture(opened)
    if whole is not opened:
        return {"This lesson": opened, "The whole lecture": whole}
    lesson = opened.lesson
    section = lesson.scene[number].section
    scenes = [scene for scene in lesson.scene if scene.section == section and not scene.skip]
    if not (section and scenes):
        return {"All the scenes": opened}
    part = lesson.model_copy(update={"scene": scenes})
    return {"All the scenes": opened, "Only this section": opened._replace(lesson=part)}
