"""Follows the student through the task on show, and sees when its goal is met."""

from datetime import datetime
from typing import Any

from PySide6.QtCore import QBuffer, QObject, QTimer, Signal

from linearlens.engine.common.progress import Progress
from linearlens.engine.run import Run
from linearlens.engine.timeline.moment import Moment
from linearlens.gui.lessons.model import Scene, Task
from linearlens.gui.lessons.player import Player
from linearlens.gui.lessons.staging import begin_page
from linearlens.gui.lessons.task.goals import Standing, Value, standing_of
from linearlens.gui.lessons.task.limits import Situation, broken_limits
from linearlens.gui.lessons.task.numbers import NUMBERS
from linearlens.gui.lessons.task.progress import TaskProgress, TaskRecord
from linearlens.gui.painting.typeset import plain_text
from linearlens.gui.panels.shared.live_text import UNKNOWN, pieces_of, value_of
from linearlens.gui.session.worker import Goal
from linearlens.gui.stage.stage import Stage
from linearlens.gui.theme.look import Look

# While a panel is still computing, the goal is checked again this often.
RECHECK_MS = 80
# The restarted scene is shown for this long before the worked solution is applied.
SOLUTION_DELAY_MS = 700
SOLUTION_SECONDS = 2.0


class Attempt(QObject):
    """The student's attempt at the current task.

    The goal counts as met only once the run is paused and every panel is up to date.
    """

    changed = Signal()

    def __init__(self, stage: Stage, player: Player, progress: TaskProgress) -> None:
        super().__init__(stage)
        self.progress = progress
        self._stage = stage
        self._session = stage.session
        self._player = player
        self.record: TaskRecord | None = None
        self.standings: list[Standing] = []
        # A sentence on the first limit that is broken.
        self.broken: str | None = None
        self.is_met = False
        # Whether the panels show the worked solution, which does not count as the student's.
        self.shows_solution = False
        self._start: Moment | None = None
        # The first value of each number in the goal, from which progress is measured.
        self._first_numbers: dict[str, float] = {}
        self._wants_solution = False
        self._was_playing = False
        # The last step that the goal allows, as it was worked out before play began.
        self._budget_end: int | None = None
        self._recheck = QTimer(self, singleShot=True, interval=RECHECK_MS)
        self._recheck.timeout.connect(self._judge)
        self._delay = QTimer(self, singleShot=True, interval=SOLUTION_DELAY_MS)
        self._delay.timeout.connect(self._perform_solution)
        player.turning.connect(self._end)
        player.changed.connect(self._follow_scene)
        self._session.panels_drawn.connect(self._judge)

    @property
    def task(self) -> Task | None:
        return self._player.scene.task if self._player.scene else None

    @property
    def is_over_budget(self) -> bool:
        """Whether training has used all that the goal allows, without meeting it."""
        left = self._steps_left(self._session.moment)
        has_trained = self._start and self._session.moment.iteration > self._start.iteration
        all_hold = all(each.holds for each in self.standings)
        return bool(left is not None and left <= 0 and has_trained and not all_hold)

    def note_help(self, **used: Any) -> None:
        """Update `hints_used` or `saw_solution` in the task's record, and save it."""
        if self.record:
            self.record = self.record.model_copy(update=used)
            self.progress.keep(self.record)

    def play_solution(self) -> None:
        """Restart the scene and play its solution.

        The student's own attempt is kept as unsaved work, as on any restart.
        """
        self.note_help(saw_solution=True)
        self._player.restart_scene()
        self._wants_solution = True

    def _end(self) -> None:
        self._start = None
        self._wants_solution = False
        self._delay.stop()

    def _follow_scene(self) -> None:
        player = self._player
        scene = player.scene
        if not (player.lesson and scene and scene.task and player.start):
            self._start = self.record = None
        elif player.start is not self._start:
            self._start = player.start
            self._first_numbers = {}
            self.standings = []
            self.broken = None
            self.is_met = False
            self.shows_solution = self._wants_solution
            lesson = scene.section or player.lesson.title
            blank = TaskRecord(lesson=lesson, scene_id=scene.id, title=scene.title)
            self.record = self.progress.record_like(blank)
            if self._wants_solution:
                self._delay.start() if player.moves else self._perform_solution()
        self.changed.emit()
        self._session.redraw()

    def _perform_solution(self) -> None:
        task = self.task
        start = self._start
        if not (task and task.solution and start):
            return
        page = task.solution.as_page()
        session = self._session
        is_played = self._player.moves

        def act(run: Run, progress: Progress) -> None:
            if run.data is not start.data:
                return
            target = begin_page(run, page, progress)
            if is_played and target > run.iteration + 1:
                speed = (target - run.iteration) / SOLUTION_SECONDS
                session.post(lambda: play(Goal(lambda run: target - run.iteration, speed)))
            else:
                run.seek(target, progress)

        def play(goal: Goal) -> None:
            if self._start is start:
                session.play(goal)

        session.pause_and_do(act, "Training")
        for panel, values in page.options.items():
            self._stage.panel(panel).set_options(**values)
        session.select(**page.select)

    def _judge(self) -> None:
        """Check the goal and the limits against what is shown, and record a first success."""
        scene = self._player.scene
        if self._start is None or scene is None or scene.task is None:
            return
        session = self._session
        before = self.standings, self.broken, self.is_met
        first = self._first_numbers
        conditions = scene.task.conditions
        self.standings = [standing_of(c, self._read, first.get(c.name)) for c in conditions]
        for condition, standing in zip(conditions, self.standings, strict=True):
            if standing.number is not None:
                first.setdefault(condition.name, standing.number)
        self.broken = self._first_broken_limit(scene, scene.task, self._start)
        holds = not self.broken and all(each.holds for each in self.standings)
        self._steer_play(holds)
        is_busy = any(runner.busy for runner in session.runners)
        is_still = session.caught_up and not session.playing and session.moment.is_measured
        if holds and not self.is_met and (is_busy or not is_still):
            self._recheck.start()
        elif holds != self.is_met:
            self.is_met = holds
            if holds and not self.shows_solution:
                self._keep_solution(scene.task)
        if (self.standings, self.broken, self.is_met) != before:
            self.changed.emit()

    def _read(self, name: str) -> Value:
        assert self._start is not None
        if name in NUMBERS:
            return NUMBERS[name].read(self._session.moment, self._start)
        panel, _, figure = name.partition(".")
        if panel not in self._stage.shown:
            return None
        return self._stage.panels[panel].values().get(figure)

    def _first_broken_limit(self, scene: Scene, task: Task, start: Moment) -> str | None:
        session = self._session
        view = scene.view_at(0)
        panels = [key for key in task.panels if key in self._stage.panels]
        first = Situation(start, {key: view.options_of(key) for key in panels}, view.selection)
        options = {key: self._stage.panels[key].options for key in panels}
        now = Situation(session.moment, options, session.selection, session.picture is not None)
        return next(broken_limits(scene.changeable, task.names, first, now), None)

    def _steer_play(self, holds: bool) -> None:
        """Stop play when the goal is reached, or when the goal's budget of steps runs out."""
        session = self._session
        moment = session.moment
        end = self._budget_end
        has_begun = session.playing and not self._was_playing
        has_played = session.playing or self._was_playing
        self._was_playing = session.playing
        if not has_played:
            left = self._steps_left(moment) or 0
            self._budget_end = moment.iteration + left if left > 0 else None
        elif self.shows_solution:
            return
        elif end is not None and moment.iteration > end:
            # Fast play can pass the end before its first frame.
            self._budget_end = None
            session.seek(end)
        elif holds and not self.is_met:
            session.pause()
        elif has_begun and end is not None:
            session.play(Goal(lambda run: end - run.iteration))

    def _steps_left(self, moment: Moment) -> int | None:
        """How many more steps the goal allows, if it bounds the steps or the examples seen."""
        count = len(moment.data.train)
        left = []
        for condition in self.task.conditions if self.task else ():
            most = condition.ceiling(count if condition.name == "epoch" else 1)
            if most is None:
                continue
            if condition.name in ("step", "steps"):
                left.append(most - moment.iteration)
            elif condition.name in ("seen", "epoch"):
                left.append(_steps_within(most, moment))
        return min(left, default=None)

    def _live_text(self, name: str) -> str:
        owner, _, figure = name.rpartition(".")
        if owner in self._stage.shown:
            return self._stage.panels[owner].values().get(figure) or UNKNOWN
        return value_of(name, self._session.moment) or UNKNOWN

    def _keep_solution(self, task: Task) -> None:
        if self.record is None or self.record.solved_at:
            return
        pieces = pieces_of(task.text, Look().theme, self._live_text)
        solved = {
            "text": plain_text(pieces),
            "results": tuple(each.sentence for each in self.standings),
            "solved_at": datetime.now().astimezone(),
        }
        self.record = self.record.model_copy(update=solved)
        picture = QBuffer()
        self._stage.grab().save(picture, "PNG")
        self.progress.keep(self.record, bytes(picture.data().data()))


def _steps_within(examples: int, moment: Moment) -> int:
    """How many more steps can be taken before the examples seen number more than `examples`."""
    cursor = moment.state.cursor
    count = len(moment.data.train)
    size = moment.settings.batch_size
    if size >= count:
        return (examples - cursor.seen) // count
    # Count whole epochs separately, since the last batch of each may be short.
    epochs = examples // count
    rest = examples - max(cursor.seen, epochs * count)
    return cursor.steps_until(epochs, count, size) + rest // size
