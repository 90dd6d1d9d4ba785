"""Small pictures of a lesson's scenes, made without blocking the window."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from weakref import WeakKeyDictionary

from PySide6.QtCore import QObject, QSize, Qt, QTimer
from PySide6.QtGui import QImage

from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress
from linearlens.gui.export.pictures import image_of
from linearlens.gui.lessons.files import LessonFiles
from linearlens.gui.lessons.model import Scene
from linearlens.gui.lessons.reading import Opened
from linearlens.gui.session.session import Session
from linearlens.gui.window.deck import USUAL_SIZE, DeckWindow, unseen

SIZE = QSize(640, 360)
POLL_MS = 30
# A panel may start more work when a result arrives, so wait for several idle polls in a row.
QUIET_POLLS = 3


class ScenePictures(QObject):
    """Makes the pictures for the editor's scene picker.

    A PDF page is drawn on a background thread. Any other scene is played in a hidden `spare`
    window, and captured at its last reveal.
    """

    def __init__(self, session: Session, spare: Callable[[], DeckWindow]) -> None:
        super().__init__(session)
        self._spare = spare
        self._window: DeckWindow | None = None
        self._closing = ExitStack()
        self._pages = session.runner()
        self._kept: WeakKeyDictionary[LessonFiles, dict[str, tuple[Scene, QImage]]]
        self._kept = WeakKeyDictionary()
        # The scenes that still need a picture, starting with the one in progress.
        self._waiting: list[tuple[Opened, int, Callable[[int, QImage], object]]] = []
        self._quiet_polls = 0
        self._poll = QTimer(self, interval=POLL_MS)
        self._poll.timeout.connect(self._take_if_drawn)

    def request(
        self, opened: Opened, numbers: Sequence[int], use: Callable[[int, QImage], object]
    ) -> None:
        """Replaces any earlier request. `use` is given each scene's number and picture."""
        self._waiting = [(opened, number, use) for number in numbers]
        self._start_next()

    def stop(self) -> None:
        """Drop the request, and close the spare window."""
        self._waiting = []
        self._start_next()
        self._window = None
        self._closing.close()

    def _start_next(self) -> None:
        self._poll.stop()
        self._pages.cancel()
        if not self._waiting:
            return
        opened, number, _ = self._waiting[0]
        scene = opened.lesson.scene[number]
        pictured, picture = self._kept.get(opened.files, {}).get(scene.id, (None, QImage()))
        page = scene.options.get("page", {}).get("file")
        if pictured == scene:
            self._deliver(picture)
        elif page and scene.panels == ["page"]:
            self._pages.request(partial(_draw_page, opened.files, page), self._deliver)
        else:
            if self._window is None:
                self._window = self._closing.enter_context(unseen(self._spare(), USUAL_SIZE))
                self._window.player.animates = False
            self._window.player.play(opened, number, len(scene.reveal), animate=False)
            self._quiet_polls = 0
            self._poll.start()

    def _take_if_drawn(self) -> None:
        assert self._window is not None
        session = self._window.session
        is_quiet = session.caught_up and not any(runner.busy for runner in session.runners)
        self._quiet_polls = self._quiet_polls + 1 if is_quiet else 0
        if self._quiet_polls < QUIET_POLLS:
            return
        if self._window.player.start is None:
            # The scene could not be staged, so the window may still show the one before it.
            self._deliver(QImage())
            return
        self._window.audience.notices.dismiss()
        smooth = Qt.TransformationMode.SmoothTransformation
        picture = image_of(self._window.audience).scaledToWidth(SIZE.width(), smooth)
        opened, number, _ = self._waiting[0]
        scene = opened.lesson.scene[number]
        self._kept.setdefault(opened.files, {})[scene.id] = scene, picture
        self._deliver(picture)

    def _deliver(self, picture: QImage) -> None:
        _, number, use = self._waiting.pop(0)
        use(number, picture)
        self._start_next()


def _draw_page(files: LessonFiles, name: str, progress: Progress) -> QImage:
    """A PDF page's picture, which is null if the page is damaged."""
    with suppress(LensError):
        return files.page(name).draw(SIZE)
    return QImage()
