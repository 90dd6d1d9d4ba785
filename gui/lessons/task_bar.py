"""Above the panels during a task: what to do, how near each condition is, and any help."""

from PySide6.QtCore import QPointF, QRectF, QSize
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QSizePolicy, QWidget

from linearlens.gui.lessons.attempt import Attempt
from linearlens.gui.lessons.model import MOST_CONDITIONS, Page, Scene, Task
from linearlens.gui.lessons.player import Player
from linearlens.gui.lessons.prose import Prose, caption_look
from linearlens.gui.lessons.question import SMALLER
from linearlens.gui.lessons.task.goals import Standing
from linearlens.gui.lessons.task.limits import describe_allowed
from linearlens.gui.painting.canvas import (
    RIGHT,
    Canvas,
    draw_box,
    draw_text,
    draw_tick_or_cross,
    outline,
)
from linearlens.gui.painting.rects import cut_bottom, cut_left, cut_right
from linearlens.gui.stage.stage import Stage
from linearlens.gui.theme.look import Look, faded
from linearlens.gui.widgets.announcing import announce
from linearlens.gui.widgets.controls import IconButton, button, explain, set_shown
from linearlens.gui.widgets.keys import key_name
from linearlens.gui.widgets.layouts import Stretch, hbox, vbox

# The size of a meter's text, as a share of the caption's.
METER_TEXT = 0.82
# Lengths are in pixels at scale 1.
WIDEST_METER = 330


class Meter(Canvas):
    """One condition: its number, its target, and a bar that fills on the way there."""

    def __init__(self) -> None:
        super().__init__()
        self.standing: Standing | None = None
        self.counts = True

    def show_standing(self, standing: Standing | None, counts: bool) -> None:
        """Show how near a condition is to being met.

        `counts` is False while a limit is broken, which greys the meter out.
        """
        self.standing = standing
        self.counts = counts
        self.setAccessibleName(standing.sentence if standing else "")
        self.setMaximumWidth(caption_look(self, METER_TEXT).px(WIDEST_METER))
        self.update()

    def sizeHint(self) -> QSize:
        look = caption_look(self, METER_TEXT)
        return QSize(0, look.line_height("caption") + look.px(13))

    def paint(self, painter: QPainter, look: Look) -> None:
        if (standing := self.standing) is None:
            return
        look = caption_look(self, METER_TEXT)
        theme = look.theme
        colour = (theme.good if standing.holds else theme.accent) if self.counts else theme.muted
        rect = QRectF(self.rect()).adjusted(1, 1, -1, -1)
        draw_box(painter, rect, theme.surface, look.px(5))
        outline(painter, look, rect, colour if standing.holds else theme.line, 0.8, look.px(5))
        rect.adjust(look.px(7), look.px(1), -look.px(7), -look.px(4))
        track = cut_bottom(rect, look.px(3))
        draw_box(painter, track, faded(colour, 0.15), look.px(1.5))
        track.setWidth(track.width() * standing.nearness)
        draw_box(painter, track, colour, look.px(1.5))
        if standing.holds and self.counts:
            mark = cut_left(rect, look.px(16))
            draw_tick_or_cross(painter, look, mark.center() - QPointF(look.px(3), 0), True)
        gap = look.px(6)
        wanted = look.text_width(standing.wanted, "caption")
        place = cut_right(rect, min(wanted, rect.width() / 2) + 1, gap)
        draw_text(painter, look, place, standing.wanted, theme.muted, "caption", RIGHT)
        value = look.text_width(standing.value, "caption", True) + 1
        name = look.text_width(standing.label, "caption") + 1
        place = cut_left(rect, max(0, min(name, rect.width() - value - gap)), gap)
        draw_text(painter, look, place, standing.label, None, "caption")
        draw_text(painter, look, rect, standing.value, colour, "caption", bold=True)


class TaskBar(QWidget):
    """A task's text, meters and feedback.

    Its help button gives each hint in turn, then shows the worked solution, and then plays it.
    """

    def __init__(self, stage: Stage, player: Player, attempt: Attempt) -> None:
        super().__init__()
        self._player = player
        self._attempt = attempt
        self.text = Prose(stage.session, stage)
        self.meters = [Meter() for _ in range(MOST_CONDITIONS)]
        self.feedback = Prose(stage.session, stage, SMALLER)
        self.earlier = IconButton(
            "left", "Earlier hint", "Read the hint before this one.", lambda: self._turn_help(-1)
        )
        self.help = button("Hint", "", self.give_help)
        self.again = button("Start again", "Put the task back as it began.", player.restart_scene)
        meters = (Stretch(meter, 100) for meter in self.meters)
        self._row = hbox(*meters, Stretch(), self.earlier, self.help, self.again)
        self._column = vbox(self.text, self._row, self.feedback, on=self)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._scene_id = ""
        # The help on show: none at 0, then each hint, and then the worked solution.
        self._help_number = 0
        # The status when help was last asked for. Once the status changes, it replaces the help.
        self._status_at_help = ""
        self._said = ""
        self.hide()
        attempt.changed.connect(self._follow_attempt)

    def give_help(self) -> None:
        task = self._attempt.task
        if task is None:
            return
        if self._help_number < len(_helps(task)):
            self._turn_help(1)
        elif _is_playable(task):
            self._attempt.play_solution()
        else:
            self._turn_help(0)

    def restyle(self) -> None:
        scene = self._player.scene
        if scene is None or scene.task is None:
            set_shown(self, False)
            return
        if scene.id != self._scene_id:
            self._scene_id = scene.id
            self._help_number = 0
        look = caption_look(self, METER_TEXT)
        self._column.setSpacing(look.px(5))
        self._row.setSpacing(look.px(6))
        self.text.show_text(scene.task.text, [])
        self.show()
        self._said = ""
        self._show_state(scene, scene.task)

    def _follow_attempt(self) -> None:
        scene = self._player.scene
        if scene and scene.task and scene.id == self._scene_id:
            self._show_state(scene, scene.task)

    def _turn_help(self, by: int) -> None:
        attempt = self._attempt
        task = attempt.task
        if task is None or attempt.record is None:
            return
        self._help_number += by
        self._status_at_help = self._status(task)
        if self._help_number > len(task.hints):
            attempt.note_help(saw_solution=True)
        else:
            attempt.note_help(hints_used=max(attempt.record.hints_used, self._help_number))
        self._follow_attempt()

    def _show_state(self, scene: Scene, task: Task) -> None:
        attempt = self._attempt
        standings = attempt.standings
        for index, meter in enumerate(self.meters):
            standing = standings[index] if index < len(standings) else None
            meter.show_standing(standing, counts=attempt.broken is None)
            meter.setVisible(index < len(task.goal))
        helps = _helps(task)
        self._help_number = min(self._help_number, len(helps))
        self._name_help_button(task)
        set_shown(self.again, bool(attempt.broken or attempt.shows_solution))
        set_shown(self.earlier, self._help_number > 1)
        status = self._status(task)
        if status != self._status_at_help:
            self._status_at_help = ""
        is_helping = self._help_number and status == self._status_at_help
        said = helps[self._help_number - 1] if is_helping else status or self._opening(scene)
        if said == self._said:
            return
        is_news = bool(self._said and (status or is_helping))
        self._said = said
        self.feedback.show_text(said, [*helps, _success(task, False), _success(task, True)])
        if is_news:
            announce(self, self.feedback.text)

    def _name_help_button(self, task: Task) -> None:
        given = self._help_number
        is_read = given > len(task.hints) and _is_playable(task)
        name = "Play the solution" if is_read else "Show the solution"
        if given < len(task.hints) or not task.solution:
            name = "Next hint" if 0 < given < len(task.hints) else "Hint"
        if name != self.help.text() or not self.help.toolTip():
            self.help.setText(name)
            tip = "Hints come one at a time, and the worked solution comes last. (Shift+H)"
            explain(self.help, name, tip)
        set_shown(self.help, bool(task.hints or task.solution))

    def _status(self, task: Task) -> str:
        attempt = self._attempt
        if attempt.broken:
            keys = f"Put that back, or start again with {key_name('Ctrl+Shift+R')}."
            return rf"\bad{{**Not allowed.**}} {attempt.broken} {keys}"
        if attempt.is_met:
            return _success(task, attempt.shows_solution)
        if attempt.is_over_budget:
            return r"\warm{**No steps are left.**} Press R to go back to step 0, and try again."
        return ""

    def _opening(self, scene: Scene) -> str:
        record = self._attempt.record
        before = r"\good{**You have solved this before.**} " if record and record.solved_at else ""
        return rf"{before}\muted{{{describe_allowed(scene.changeable)}}}"


def _is_playable(task: Task) -> bool:
    """Whether the solution has actions to play, and not only text."""
    return task.solution is not None and task.solution.as_page() != Page()


def _helps(task: Task) -> list[str]:
    hints = [
        rf"\violet{{**Hint {number} of {len(task.hints)}.**}} {hint}"
        for number, hint in enumerate(task.hints, 1)
    ]
    return [*hints, rf"\violet{{**Solution.**}} {task.solution.text}"] if task.solution else hints


def _success(task: Task, by_solution: bool) -> str:
    if by_solution and task.solution:
        return rf"\violet{{**Solution.**}} {task.solution.text} Start again to do it yourself."
    return rf"\good{{**Solved.**}} {task.success}"
