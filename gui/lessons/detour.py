"""Detours: leaving a lesson's script, say to answer a question, and then returning to it."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from linearlens.engine.common.progress import Progress
from linearlens.engine.data import Dataset, load_dataset
from linearlens.engine.explain.wording import significant
from linearlens.engine.features import features_for
from linearlens.engine.run import Run
from linearlens.engine.settings import SIMPLE_SETTINGS, Settings, full_choices_of
from linearlens.engine.timeline.moment import Moment
from linearlens.gui.documents.documents import Documents, carried_settings
from linearlens.gui.lessons.kept_page import KeptPage
from linearlens.gui.lessons.library import lecture_of
from linearlens.gui.lessons.player import Player
from linearlens.gui.lessons.staging import ScriptedWork
from linearlens.gui.stage.stage import Stage
from linearlens.gui.stage.view import View
from linearlens.gui.widgets.keys import local_key_name

# How many frames panels need to settle at their final sizes.
LAYOUT_FRAMES = 3


class Detour(QObject):
    """Saves each page when it is first shown, so that `go_back` can restore it.

    `way_back` is the page to restore. After a `jump` to another scene, it is still the page that
    was left. While the screen no longer matches the caption, the caption is replaced by a line that
    says so.
    """

    changed = Signal()
    # Emitted by `go_back`, so that the detour's messages and tools can be cleared.
    ended = Signal()

    def __init__(self, stage: Stage, documents: Documents, player: Player) -> None:
        super().__init__(player)
        self._session = stage.session
        self._stage = stage
        self._documents = documents
        self._player = player
        self.way_back: KeptPage | None = None
        # While a lesson is being edited, changes are edits to it and never start a detour.
        self.is_editing = False
        # The current page. It is also `way_back`, unless there has been a jump.
        self._here: KeptPage | None = None
        # Whether the user has changed the current page since it was shown.
        self._is_touched = True
        # The number of experiments that the run had when its kept copy was last renewed.
        self._renewed_with: int | None = None
        # The page whose plot ranges are being restored, and for how many more frames.
        self._restoring: tuple[KeptPage, int] | None = None
        # The lecture that a jump went to.
        self._jumped_to: Path | None = None
        # Whether `way_back` survives page turns after a jump.
        self._jump_lasts = False
        # Whether `depart` has been called on this page.
        self._has_departed = False
        player.turning.connect(self._leave_page)
        player.arrived.connect(self._mark_page)
        player.changed.connect(self._follow_player)
        player.left.connect(self._forget)
        self._session.frame.connect(self._check_caption)
        self._session.panels_drawn.connect(self._renew_if_untouched)

    @property
    def has_jumped(self) -> bool:
        return self._jumped_to is not None

    @property
    def is_away(self) -> bool:
        """Whether the screen clearly shows something other than the `way_back` page."""
        player = self._player
        is_elsewhere = self.has_jumped or player.lesson is None or player.detour_caption is not None
        return self.way_back is not None and is_elsewhere

    def go_back(self) -> None:
        mark = self.way_back
        player = self._player
        if mark is None:
            return
        if self.is_editing and player.lesson:
            player.go_to(player.scene_number, player.page_number, animate=False)
        else:
            self._jumped_to = None
            player.put_back(mark)
            self._session.when_caught_up(lambda: self._restore_plots(mark, LAYOUT_FRAMES))
        self.ended.emit()

    def jump(self, go: Callable[[], object], lasts: bool = True) -> None:
        """Call `go`, which opens another scene, and remember the page to return to.

        Unless `lasts` is true, that page is forgotten at the next page turn.
        """
        go()
        if self.way_back and not self.is_editing:
            self._jumped_to = lecture_of(self._player.path)
            self._jump_lasts = lasts
            self.changed.emit()

    def stay(self) -> None:
        """End the jump, and make the current page the one to return to."""
        self._jumped_to = None
        self.way_back = self._here or self.way_back
        self.changed.emit()

    def depart(self, setting: str | None = None) -> None:
        """Note that a what-if, a race or a change of `setting` may make the caption untrue.

        A setting that the scene offers as a control does not count, since the caption expects
        changes.
        """
        scene = self._player.scene
        if scene and setting not in (scene.latest("controls", self._player.page_number) or []):
            self._has_departed = True

    def use_builtin(self, name: str) -> None:
        """Change to a built-in dataset. In a lesson, the scene keeps its place and its panels."""
        if self._player.lesson:
            self._show(lambda progress: load_dataset(name, progress=progress))
        else:
            self._documents.use_builtin(name)

    def use_data(self, data: Dataset) -> None:
        if self._player.lesson:
            self._show(lambda progress: data)
        else:
            self._documents.use_data(data)

    def _leave_page(self) -> None:
        self._here = None
        self._restoring = None
        self._has_departed = False
        if not self._jump_lasts:
            self._jumped_to = None

    def _mark_page(self, mark: KeptPage) -> None:
        self._here = mark
        self._is_touched = False
        self._renewed_with = None
        is_back = self.way_back is not None and self.way_back.place == mark.place
        if is_back or self._jumped_to != lecture_of(mark.opened.path):
            self.stay()

    def _follow_player(self) -> None:
        player = self._player
        if player.lesson is None:
            self._here = None
            self._jumped_to = None
        elif self._here and player.opened and not player.is_on_other_data:
            # Editing a built-in lesson replaces it with its whole lecture, which renumbers its
            # scenes.
            self._here.opened = player.opened
            self._here.scene_number = player.scene_number
            self._here.prediction = player.prediction
            self._here.shows_answer = player.shows_answer
        self.changed.emit()

    def _forget(self) -> None:
        self.way_back = None
        self.changed.emit()

    def _renew_if_untouched(self) -> None:
        """Update the kept copy of a page that the user has not touched.

        A page goes on changing after it arrives, as it trains and its panels fill in.
        """
        session = self._session
        stage = self._stage
        mark = self._here
        if self._restoring:
            self._restore_plots(*self._restoring)
            return
        if self._is_touched or mark is None or session.playing or not session.caught_up:
            return
        view = stage.view
        is_same_view = (view.layout, view.options) == (mark.view.layout, mark.view.options)
        if stage.enlarged or not (is_same_view and mark.run.is_at(session.moment)):
            self._is_touched = True
            return
        mark.memories = {key: stage.panels[key].memory() for key in stage.shown}
        experiments = len(session.moment.experiments)
        if experiments != self._renewed_with and not session.moment.unmeasured(limit=1):
            self._renewed_with = experiments
            session.do(lambda run, progress: mark.run.renew(run))

    def _restore_plots(self, mark: KeptPage, frames: int) -> None:
        """Restore the plots' ranges. This repeats for a few frames, while the layout settles."""
        self._restoring = (mark, frames - 1) if frames else None
        for key in mark.memories.keys() & self._stage.panels.keys():
            self._stage.panels[key].recall(mark.memories[key])

    def _check_caption(self) -> None:
        player = self._player
        mark = self._here
        if mark is None or player.is_on_other_data:
            return
        is_altered = self._has_departed and not mark.run.describes(self._session.moment)
        player.is_run_altered = is_altered
        reason = None if self.is_editing else self._why_caption_is_untrue(mark, is_altered)
        player.replace_caption(reason and _with_way_back(reason))

    def _why_caption_is_untrue(self, mark: KeptPage, is_altered: bool) -> str | None:
        stage = self._stage
        own = set(mark.view.layout.panels)
        if self._session.picture is not None:
            return "The same classifier, on another picture."
        if is_altered:
            return _what_if(mark.run.settings, self._session.moment)
        if not own <= set(stage.layout_wanted.panels) or stage.enlarged not in (None, *own):
            return "Another view of the same run."
        return None

    def _show(self, load: Callable[[Progress], Dataset]) -> None:
        """Show the current panels on the data that `load` gives, without leaving the lesson."""
        session = self._stage.session
        scripted = ScriptedWork()
        now = self._stage.view

        def arrive() -> None:
            session.show_picture(None)
            self._player.is_on_other_data = True
            self._player.replace_caption(_with_way_back("The same view, on other data."))

        def make(old: Run, progress: Progress) -> Run:
            data = load(progress)
            settings = carried_settings(old, data)
            if old.settings.features in features_for(data.shape) and settings:
                settings["features"] = old.settings.features
            run = Run(data, Settings(**settings), progress)
            scripted.cover(run)
            session.post(arrive)
            return run

        view = View(layout=now.layout, options=now.options)
        name = f"{self._player.place}, on other data"
        self._documents.show_scene(name, make, view, scripted.is_exceeded)


def _what_if(own: Settings, moment: Moment) -> str:
    """The caption that replaces the scene's own when its run has been altered.

    If just one setting changed, the caption names it, since the audience may see no control.
    """
    changed = [
        name for name in SIMPLE_SETTINGS if getattr(own, name) != getattr(moment.settings, name)
    ]
    if len(changed) != 1 or moment.racers:
        return "A what-if: this is no longer the scene’s own run."
    (name,) = changed
    value = getattr(moment.settings, name)
    text = significant(value) if isinstance(value, float) else full_choices_of(name).get(value)
    title = Settings.model_fields[name].title
    return f"A what-if: {title} is {f'**{text}**' if text else 'changed'}."


def _with_way_back(reason: str) -> str:
    return f"{reason} {local_key_name('Shift+R')} puts the scene back."
