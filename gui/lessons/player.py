"""Moves through a lesson's pages. A page is a scene as it opens, or one of its reveals."""

import weakref
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QObject, Signal

from linearlens.engine.common.errors import USER_ERRORS, LensError, describe
from linearlens.engine.common.progress import Progress
from linearlens.engine.data import BUILTINS, is_available
from linearlens.engine.run import Run
from linearlens.engine.timeline.moment import Moment
from linearlens.gui.documents.documents import Documents
from linearlens.gui.documents.preferences import Preferences
from linearlens.gui.lessons.files import Folder
from linearlens.gui.lessons.kept_page import KeptPage, KeptRun
from linearlens.gui.lessons.model import Lesson, Page, Scene
from linearlens.gui.lessons.page_training import PageTraining
from linearlens.gui.lessons.pdf_pages import PagesAhead
from linearlens.gui.lessons.reading import Opened, open_lesson, whole_lecture
from linearlens.gui.lessons.staging import SceneBuilder, ScriptedWork
from linearlens.gui.panels.shared.slide import Slide
from linearlens.gui.session.session import Session
from linearlens.gui.stage.stage import Stage
from linearlens.gui.theme.look import look_of
from linearlens.gui.widgets.controls import set_masked

if TYPE_CHECKING:
    from linearlens.gui.panels.page import PagePanel

REVEAL_SECONDS = 3.0


class Player(QObject):
    """Plays a lesson.

    To "stage" a page is to build its run and its view from the lesson. Going forward to a reveal
    keeps whatever the student has changed, but going back stages the page again.

    A scene that the student has worked in is kept as unsaved work, however they leave it.
    """

    # Emitted just before the page changes, while the old page is still shown.
    turning = Signal()
    changed = Signal()
    # Emitted once the requested page is shown, with its `KeptPage`.
    arrived = Signal(object)
    caption_replaced = Signal()
    # The user has gone back to their own run.
    left = Signal()

    def __init__(
        self, session: Session, stage: Stage, documents: Documents, preferences: Preferences
    ) -> None:
        super().__init__(session)
        self._preferences = preferences
        self._session = session
        self._stage = stage
        self._documents = documents
        self.lesson: Lesson | None = None
        # The current lesson or, after leaving it, the most recent one.
        self.opened: Opened | None = None
        self.scene_number = self.page_number = 0
        self.animates = True
        # Whether Page Down stops at tasks while presenting too.
        self.presents_tasks = False
        # The run as it was when the current scene opened. A task is judged against this.
        self.start: Moment | None = None
        # Replaces the caption while a detour makes the caption untrue.
        self.detour_caption: str | None = None
        self.is_on_other_data = False
        # Whether a detour has changed the run, so that the next reveal cannot build on it.
        self.is_run_altered = False
        # Whether the answer is shown, for a question that has no reveal after it.
        self.shows_answer = False
        # The choice that was picked for the current `question`.
        self.prediction: int | None = None
        self._training = PageTraining(session)
        self.builder = SceneBuilder()
        # Numbers the page requests, so that a late result of an earlier one can be ignored.
        self._request = 0
        # What the lesson itself did to the run. Each staging makes a new one, so it also identifies
        # the latest staging.
        self._scripted = ScriptedWork()
        # The staging that made each run. Only the worker's thread uses this.
        self._made_by: weakref.WeakKeyDictionary[Run, ScriptedWork] = weakref.WeakKeyDictionary()
        self._pages_ahead = PagesAhead(stage)
        documents.changed.connect(self._end_if_replaced)
        documents.scene_answered.connect(self._after_staging)
        self.changed.connect(self._update_panels)
        stage.changed.connect(self._update_panels)

    @property
    def path(self) -> Path:
        return self.opened.path if self.opened else Path()

    @property
    def scene(self) -> Scene | None:
        return self.lesson.scene[self.scene_number] if self.lesson else None

    @property
    def with_tasks(self) -> bool:
        """Whether Page Down stops at tasks."""
        return self.presents_tasks or not look_of(self._stage).presenting

    @property
    def place(self) -> str:
        """The lesson's title and the scene's position, such as "Title · 2 of 9"."""
        lesson = self.lesson
        if lesson is None:
            return ""
        is_task = lesson.scene[self.scene_number].task is not None
        played = lesson.in_order(self.with_tasks or is_task)
        if self.scene_number not in played:
            return f"{lesson.title} · skipped"
        return f"{lesson.title} · {played.index(self.scene_number) + 1} of {len(played)}"

    @property
    def question(self) -> Page | None:
        """The page whose question is shown. It stays during the reveal that answers it."""
        pages = self.scene.pages[: self.page_number + 1] if self.scene else []
        return next((page for page in reversed(pages[-2:]) if page.choices), None)

    @property
    def owes_answer(self) -> bool:
        """Whether the next press should show the answer, because no reveal will give it."""
        pages = self.scene.pages[self.page_number : self.page_number + 2] if self.scene else []
        is_last_chance = bool(pages) and all(page.choices for page in pages)
        is_told = self.shows_answer or self.prediction is not None
        return is_last_chance and not is_told and self.detour_caption is None

    @property
    def shows_only_page(self) -> bool:
        """Whether the scene is a PDF's page with nothing added, which then fills the projector."""
        pages = self.scene.pages if self.scene else []
        has_words = any(page.caption or page.formula or page.choices for page in pages)
        has_more = has_words or any(page.controls for page in pages)
        return bool(pages) and self._stage.layout_wanted.panels == ["page"] and not has_more

    @property
    def moves(self) -> bool:
        """Whether page turns and their training are animated."""
        return self.animates and self._preferences.motion

    @property
    def larger(self) -> bool:
        """Whether to use the scene's larger dataset: the user wants it, and it is available."""
        offered = self.scene.larger if self.scene else None
        if offered is None or not self._preferences.larger_data:
            return False
        return offered.data not in BUILTINS or is_available(offered.data)

    @property
    def at_end(self) -> bool:
        return self.place_beside(1) is None

    def place_beside(self, direction: int) -> tuple[int, int] | None:
        """The scene and page that come next in this lesson, or before if `direction` is -1."""
        if self.lesson is None:
            return None
        return self.lesson.page_beside(
            self.scene_number, self.page_number, direction, self.with_tasks
        )

    def open(self, source: str, scene: int = 0, page: int = 0) -> None:
        """Open a lesson, given a built-in ID or a file's path.

        The user's own run is set aside unchanged, and `leave` returns to it.
        """
        opened = open_lesson(source)
        first = opened.lesson.in_order(self.with_tasks)[0]
        self.play(opened, scene if scene or page else first, page)
        if opened.problem:
            self._session.notify(opened.problem)

    def play(self, opened: Opened, scene: int = 0, page: int = 0, animate: bool = True) -> None:
        lesson = opened.lesson
        if not 0 <= scene < len(lesson.scene):
            raise LensError(f"There is no scene {scene + 1}: the lesson has {len(lesson.scene)}.")
        if not 0 <= page <= (reveals := len(lesson.scene[scene].reveal)):
            raise LensError(f"There is no reveal {page}: the scene has {reveals}.")
        self._stage_page(opened, scene, page, animate)

    def replace_text(self, opened: Opened) -> None:
        """Switch to a version of the lesson that differs only in its text, keeping the run."""
        self.opened = opened
        if self.lesson:
            self.lesson = opened.lesson
            view = opened.lesson.scene[self.scene_number].view_at(self.page_number)
            for key, panel in self._stage.panels.items():
                if isinstance(panel, Slide) or key == "page":
                    panel.set_options(**dict(view.options_of(key)))
            self.changed.emit()

    def turn(self, direction: int) -> bool:
        """Go to the next or previous page. Returns False if there is no next page.

        Unlike `next` and `previous`, this continues past either end of a built-in lesson into the
        rest of its lecture. While a page's training is being animated, going forward only skips to
        the end of that training.
        """
        is_training = self._training.is_playing
        self._training.playing_to = None
        if direction > 0 and is_training:
            self._session.pause_and_do(self._training.finish, "Training")
        elif direction > 0 and self.owes_answer:
            self.shows_answer = True
            self.changed.emit()
        elif self.place_beside(direction):
            self.next() if direction > 0 else self.previous()
        else:
            return self._turn_in_lecture(direction) or direction < 0
        return True

    def _turn_in_lecture(self, direction: int) -> bool:
        if self.opened is None or self.scene is None:
            return False
        whole = whole_lecture(self.opened)
        number = whole.lesson.number_of(self.scene)
        place = whole.lesson.page_beside(number, self.page_number, direction, self.with_tasks)
        if place:
            self.play(whole, *place, animate=direction > 0)
        return place is not None

    def answer(self, choice: int) -> None:
        """Pick an answer to the current question, and go to the reveal if it is still to come."""
        scene = self.scene
        page = self.page_number
        self.prediction = choice
        # Do not advance if the next page asks a question too, which would hide this verdict.
        asking = [bool(each.choices) for each in scene.pages[page : page + 2]] if scene else []
        self.next() if asking == [True, False] else self.changed.emit()

    def next(self) -> None:
        scene = self.scene
        place = self.place_beside(1)
        if scene is None or place is None:
            return
        if self.page_number == len(scene.reveal):
            self.go_to(*place)
            return
        if scene.reveal[self.page_number].run:
            prediction = self.prediction
            asked = self.question
            self.go_to(self.scene_number, self.page_number + 1)
            self.prediction = prediction if self.question is asked else None
            return
        self.turning.emit()
        asked = self.question
        self.page_number += 1
        self.shows_answer = False
        if self.question is not asked:
            self.prediction = None
        self._reveal(scene, self.page_number)

    def previous(self) -> None:
        if place := self.place_beside(-1):
            self.go_to(*place, animate=False)

    def restart_scene(self) -> None:
        self.go_to(self.scene_number, 0)

    def put_back(self, mark: KeptPage) -> None:
        """Show a page exactly as it was kept."""
        self._stage_page(mark.opened, mark.scene_number, mark.page_number, False, mark)
        self.prediction = mark.prediction
        self.shows_answer = mark.shows_answer

    def replace_caption(self, text: str | None) -> None:
        if text != self.detour_caption:
            self.detour_caption = text
            self.caption_replaced.emit()

    def use_larger_data(self, larger: bool) -> None:
        self._preferences.larger_data = larger
        self.go_to(self.scene_number, self.page_number, animate=False)

    def go_to(self, scene_number: int, page_number: int, animate: bool = True) -> None:
        if self.lesson and self.opened:
            self._stage_page(None, scene_number, page_number, animate)

    def _stage_page(
        self,
        other: Opened | None,
        scene_number: int,
        page_number: int,
        animate: bool,
        mark: KeptPage | None = None,
    ) -> None:
        """Show a page of the `other` lesson, or of the current one if that is None.

        The run is restored from `mark` if it is given, and otherwise built from the lesson.
        """
        # Emit this first: its listeners read the page that is being left, and may edit its text.
        self.turning.emit()
        self.start = None
        opened = other or self.opened
        assert opened is not None
        self.lesson = opened.lesson
        self.opened = opened
        self.scene_number = scene_number
        self.page_number = page_number
        self.prediction = None
        self.shows_answer = False
        scene = self.lesson.scene[scene_number]
        larger = self.larger
        seconds = (scene.seconds or 0) if animate and not page_number else 0
        request = self._next_request()
        scripted = self._scripted = ScriptedWork()

        kept: KeptRun | None = None

        def build(progress: Progress) -> Run:
            if mark:
                run = mark.run.restore(progress)
                scripted.cover(run)
                return run
            run = self.builder.set_up(scene, page_number, opened.files, larger, progress)
            for page in scene.pages_making_run(page_number):
                self._perform(run, page, seconds, request, scripted, progress)
            return run

        def make(old: Run, progress: Progress) -> Run:
            nonlocal kept
            try:
                run = build(progress)
            except USER_ERRORS as error:
                raise LensError(
                    f"{opened.path.name}, scene {scene_number + 1}: {describe(error)}"
                ) from error
            self._made_by[run] = scripted
            kept = self._training.keep(run)
            self._session.post(self._end_detour)
            self._session.post(partial(self._note_start, request, run.moment()))
            return run

        name = f"{self.lesson.title}, scene {scene_number + 1}"
        view = mark.view if mark else scene.view_at(page_number)
        self._documents.show_scene(name, make, view, scripted.is_exceeded)
        self._session.when_caught_up(lambda: self._arrive(request, kept))

    def _note_start(self, request: int, moment: Moment) -> None:
        if request == self._request:
            self.start = moment

    def _end_detour(self) -> None:
        self.detour_caption = None
        self.is_on_other_data = False
        self.is_run_altered = False
        self._session.show_picture(None)

    def _arrive(self, request: int, kept: KeptRun | None) -> None:
        if kept and self.lesson and self.opened and request == self._request:
            place = self.opened, self.scene_number, self.page_number
            answered = self.prediction, self.shows_answer
            self.arrived.emit(KeptPage(*place, kept, self._stage.view, *answered))

    def resume(self) -> None:
        """Go back to the place where a lesson was last left."""
        if self.lesson is None and (opened := self.opened):
            place = self.scene_number, self.page_number
            if isinstance(opened.files, Folder):
                # Read a TOML lesson again, as it may have been edited since.
                scene_id = opened.lesson.scene[self.scene_number].id
                opened = open_lesson(str(opened.path))
                place = opened.lesson.find_again(scene_id, *place)
            self.play(opened, *place)

    def leave(self) -> None:
        """Leave the lesson, and go back to the user's own run as they left it."""
        if self.lesson:
            self._end()
            self._documents.leave_scene()
            self.left.emit()

    def explore(self) -> None:
        """End the lesson, and carry this scene's run into free exploration."""
        if self.lesson:
            self._end()
            self._documents.adopt_scene()

    def _reveal(self, scene: Scene, number: int) -> None:
        """Apply a reveal to the current run, or stage its page afresh if that run is unsuitable."""
        page = scene.pages[number]
        request = self._next_request()
        seconds = REVEAL_SECONDS if page.seconds is None else page.seconds
        scripted = self._scripted
        is_altered = self.is_run_altered
        is_staged = True
        kept: KeptRun | None = None

        def act(run: Run, progress: Progress) -> None:
            # If the scene was cancelled or replaced, `run` may be the user's own. Leave that alone.
            nonlocal is_staged, kept
            is_staged = self._made_by.get(run) is scripted and not is_altered
            if is_staged:
                scripted.remember_work(run)
                self._perform(run, page, seconds, request, scripted, progress)
                kept = self._training.keep(run)

        def show() -> None:
            if scripted is not self._scripted or not self._documents.shows_scene:
                return
            if not is_staged:
                self.go_to(self.scene_number, self.page_number, animate=False)
                return
            for panel, values in page.options.items():
                self._stage.panel(panel).set_options(**values)
            self._session.select(**page.select)
            is_rearranged = page.panels or page.widths or page.shares
            if is_rearranged or self._stage.enlarged or self.detour_caption:
                self._stage.set_layout(scene.layout_at(number))
            self._end_detour()
            self.changed.emit()
            self._arrive(request, kept)

        self._session.pause_and_do(act, "Training")
        self._session.when_caught_up(show)

    def _perform(
        self,
        run: Run,
        page: Page,
        seconds: float,
        request: int,
        scripted: ScriptedWork,
        progress: Progress,
    ) -> None:
        """Train for a page, animated if motion is on. Called on the worker's thread."""
        seconds = seconds if self.moves else 0
        self._training.perform(
            run, page, seconds, lambda: request == self._request, scripted, progress
        )

    def _next_request(self) -> int:
        self._training.playing_to = None
        self._request += 1
        return self._request

    def _update_panels(self) -> None:
        """Tell slides where their pictures are, and blank the panels that are yet to be shown."""
        scene = self.scene
        stage = self._stage
        hidden = scene.latest("hidden", self.page_number) if scene else None
        self._pages_ahead.follow(
            self.lesson, self.scene_number, self.opened.files.page if self.opened else None
        )
        for key, panel in stage.panels.items():
            if scene and self.opened and isinstance(panel, Slide):
                panel.picture_source = self.opened.files.picture
            if scene and self.opened and key == "page":
                cast("PagePanel", panel).page_source = self.opened.files.page
            # Mask the panel instead of hiding it, so that the caption can still quote its numbers.
            set_masked(panel, key in (hidden or []) and key != stage.enlarged)

    def _after_staging(self) -> None:
        self._end_if_replaced()
        self.changed.emit()

    def _end_if_replaced(self) -> None:
        if self.lesson and not self._documents.shows_scene and not self._documents.awaits_scene:
            self._end()

    def _end(self) -> None:
        self.lesson = None
        self.start = None
        self.builder = SceneBuilder()
        self._next_request()
        self.changed.emit()
