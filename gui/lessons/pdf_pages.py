"""The pages of a PDF as scenes, and drawing them before they are needed."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QSize

from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress
from linearlens.gui.lessons.assets import page_name
from linearlens.gui.lessons.files import LessonFiles
from linearlens.gui.lessons.model import Lesson, Scene
from linearlens.gui.painting.pdf import PdfPage
from linearlens.gui.painting.watch import Watch
from linearlens.gui.stage.stage import Stage

if TYPE_CHECKING:
    from linearlens.gui.panels.page import PagePanel

PageSource = Callable[[str], PdfPage]


def page_scene(file: str, number: int) -> Scene:
    """A scene that shows one page of a PDF. `file` is the PDF's name among the lesson's files."""
    return Scene(
        title=f"Page {number}",
        panels=["page"],
        options={"page": {"file": page_name(file, number)}},
    )


def with_heading(scene: Scene, files: LessonFiles) -> Scene:
    """Replace a title such as "Page 3" with the PDF page's own heading, if it has one.

    Opening a lesson does not do this, as every page would have to be read.
    """
    name = scene.options.get("page", {}).get("file")
    if not (name and re.fullmatch(r"Page \d+", scene.title)):
        return scene
    return scene.model_copy(update={"title": files.page(name).heading() or scene.title})


class PagesAhead:
    """Draws the PDF pages around the scene on show, so that turning to one does not wait."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._runner = stage.session.runner()
        self._names: list[str] = []
        self._source: PageSource | None = None
        self._requested = Watch()
        stage.session.frame.connect(self._request)

    def follow(self, lesson: Lesson | None, number: int, source: PageSource | None) -> None:
        scenes = lesson.scene if lesson else []
        after = [scene for scene in scenes[number + 1 :] if not scene.skip][:2]
        before = [scene for scene in scenes[:number] if not scene.skip][-1:]
        options = (scene.options.get("page", {}) for scene in after + before)
        self._names = [each["file"] for each in options if each.get("file")]
        self._source = source

    def _request(self) -> None:
        if not (self._names and self._source):
            return
        stage = self._stage
        # When presenting, a page fills the whole view.
        space = (stage.parentWidget() or stage).size() * stage.devicePixelRatioF()
        if stage.shown == ["page"]:
            canvas = cast("PagePanel", stage.panels["page"]).canvas
            space = canvas.space
            if not (canvas.page and canvas.page.kept_picture(space)):
                # Wait until the current page has been drawn.
                return
        if self._requested.changed(self._source, *self._names, *space.toTuple()):
            work = partial(_draw_all, self._names, self._source, space)
            self._runner.request(work, lambda _: None)


def _draw_all(names: list[str], source: PageSource, space: QSize, progress: Progress) -> None:
    for name in names:
        progress(0)
        # A damaged page is reported when it is shown.
        with suppress(LensError):
            source(name).picture(space)
