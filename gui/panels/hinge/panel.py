"""Keeps the figure up to date, and turns drags and keys into a new margin or score."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QKeyEvent

from linearlens.engine.analysis.examples import noun_for
from linearlens.engine.analysis.score_differences import (
    batch_differences,
    count_by_zone,
    score_differences,
)
from linearlens.engine.common.arrays import Floats
from linearlens.engine.data.listing import counted
from linearlens.engine.explain.notation import tex_name
from linearlens.engine.explain.wording import fixed, significant
from linearlens.engine.model.losses import Loss
from linearlens.engine.model.losses.hinge import HingeLoss
from linearlens.engine.settings import LARGEST_VALUE
from linearlens.engine.timeline.moment import Moment
from linearlens.gui.painting.canvas import CENTRE
from linearlens.gui.painting.typeset import Piece, Tex, Typeset, Words
from linearlens.gui.painting.watch import Watch
from linearlens.gui.panels.base import Panel
from linearlens.gui.panels.hinge.content import MARGIN, HingeContent, HingeOptions
from linearlens.gui.panels.hinge.figure import HingeFigure
from linearlens.gui.panels.hinge.histogram import HEIGHT
from linearlens.gui.plots.steady_range import SteadyRange
from linearlens.gui.session.score_edits import drag_decimals, selected_example, set_score
from linearlens.gui.session.session import Session
from linearlens.gui.widgets.keys import is_shifted, nudge_of
from linearlens.gui.widgets.layouts import Stretch, extend
from linearlens.gui.widgets.pointer import Shape, Target

MOST_EXAMPLES = 200
# The x axis reaches this far before 0 and past the margin. A large margin scales both up.
BEFORE = 1.25
PAST = 1.75
# With few classes, the axis starts at or before this, so that it stays still as a score moves.
LEAST_DIFFERENCE = -2.0
# With up to this many incorrect classes, the axis always includes them all.
FEW_CLASSES = 3


class HingePanel(Panel[HingeOptions]):
    """Drag the ε line, or drag a labelled point to edit that class's score.

    With the plot in focus, Up and Down pick ε or a point, and Shift with an arrow moves it.

    `values` gives the `margin`; the selected example's best incorrect class (`rival`), with its
    score difference (`lead`) and hinge `term`; and how many of the batch's terms are incorrect
    (`wrong`), within the margin (`in_band`) and without loss (`free`).
    """

    help = (
        "The loss from each incorrect class, against the score difference: the correct class’s "
        "score minus that class’s. The 0-1 loss is flat, so it has no gradient to follow. "
        "Drag the margin ε, or drag a labelled point to change that score. The bars are a "
        "histogram of the batch’s score differences, on a square-root scale. The end bars "
        "include all values beyond the axis."
    )
    phases = ("loss",)
    least_size = (250, 210)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.add_switch(
            "batch",
            "Batch",
            "A histogram of the score differences of every incorrect class in the batch.",
        )
        self.add_switch(
            "zero_one", "0-1 loss", "1 for an incorrect prediction, and 0 for a correct one.", False
        )
        self.plot = HingeFigure()
        self._axis = Typeset(lines=1.15, size="small", align=CENTRE)
        self.plot.y_axis.title = "loss from class j"
        self.plot.y_axis.lowest_tick = 0
        extend(self.body, Stretch(self.plot), self._axis)
        self._range = SteadyRange(slack=0.05, least_fill=0.6)
        self._subject = Watch()
        self._described = Watch()
        self._batch_watch = Watch()
        self.plot.target_at = self._target_at
        self.plot.hovered.connect(self._hover)
        self.plot.key_pressed.connect(self._press_key)

    def watched(self, moment: Moment) -> tuple[object, ...] | None:
        if self.session.readout_tick is None or self._range.is_gliding:
            return None
        return moment.inputs, moment.state, self.session.readout_tick

    def draw(self, moment: Moment) -> None:
        if self._subject.changed(moment.data, self.options) or not self.session.playing:
            self._range.forget()
        self.plot.show_content(content := self._content(moment))
        if self.plot.pointer.held is None:
            self._follow(content)
        if content.readout_tick is None or self._described.changed(content.readout_tick):
            self._say_what_is_drawn(moment, content.loss)
        self.plot.refresh()

    def values(self) -> dict[str, str | None]:
        moment = self.session.moment
        settings = moment.settings
        rows = moment.next_batch[:MOST_EXAMPLES]
        loss = settings.loss_function
        incorrect = score_differences(
            moment.inputs, moment.params, selected_example(self.session), loss
        )
        closest = int(incorrect.differences.argmin())
        differences = batch_differences(moment.inputs, moment.params, rows, loss)
        wrong, in_margin, no_loss = count_by_zone(differences, settings.margin)
        return {
            "margin": significant(settings.margin, 4),
            "rival": moment.data.class_names[incorrect.classes[closest]],
            "lead": fixed(incorrect.differences[closest]),
            "term": fixed(loss.term_loss(incorrect.differences)[closest]),
            "wrong": f"{wrong:,}",
            "in_band": f"{in_margin:,}",
            "free": f"{no_loss:,}",
        }

    def _content(self, moment: Moment) -> HingeContent:
        inputs = moment.inputs
        params = moment.params
        options = self.options
        loss = moment.settings.loss_function
        incorrect = score_differences(inputs, params, selected_example(self.session), loss)
        batch = self._batch(moment)
        picked = self.session.selection.klass
        names = moment.data.class_names
        readout_tick = self.session.readout_tick
        return HingeContent(loss, options, names, incorrect, batch, picked, readout_tick)

    def _batch(self, moment: Moment) -> Floats:
        """The batch's score differences.

        In fast play they change only with the readout, so that the bars match the percentages.
        """
        readout_tick = self.session.readout_tick
        when = moment.state if readout_tick is None else readout_tick
        is_stale = self._batch_watch.changed(moment.inputs, moment.state.change, self.options, when)
        if self.plot.content and not is_stale:
            return self.plot.content.batch
        rows = moment.next_batch[: MOST_EXAMPLES if self.options.batch else 0]
        return batch_differences(moment.inputs, moment.params, rows, moment.settings.loss_function)

    def _follow(self, content: HingeContent) -> None:
        """Set the axes' ranges.

        The batch is ignored, because its outliers would squeeze the margin.
        """
        margin = content.hinge.margin if content.hinge else 1.0
        differences = [-BEFORE * max(1, margin / 2), margin + PAST * max(1, margin / 2)]
        if content.options.selected:
            incorrect = content.incorrect.differences
            differences += (
                [LEAST_DIFFERENCE, *incorrect]
                if len(incorrect) <= FEW_CLASSES
                else [min(0, incorrect.min())]
            )
        # The last label needs space to its right.
        end = max(
            differences[1],
            max(differences[2:], default=0) + 0.18 * (max(differences) - min(differences)),
        )
        low, high = self._range.follow(min(differences), end, self.session.playing)
        # Leave space for the hinge even while it is hidden, so that the axis stays still when it
        # appears.
        top = max(1 - low, content.height_of(np.array([low])).item()) * 1.04
        below = HEIGHT / (1 - HEIGHT) if len(content.batch) else 0.05
        self.plot.set_range((low, high), (-below * top, top))

    def _say_what_is_drawn(self, moment: Moment, loss: Loss) -> None:
        difference = Tex(tex_name(loss.difference_name), "muted")
        meaning = Words(f": {loss.difference_meaning}", "muted")
        scale = [Words(". Bars: a square-root scale; the end bars hold all beyond", "muted")]
        fullest: list[Piece] = [difference, meaning, *(scale if self.options.batch else [])]
        self._axis.show_pieces(
            fullest, [difference, meaning], [difference, Words(": score difference", "muted")]
        )
        data = moment.data
        options = self.options
        count = len(moment.next_batch)
        some = counted(count, noun_for(data))
        some = f"{MOST_EXAMPLES} of {some}" if count > MOST_EXAMPLES else some
        bars = [f"Bars: the batch, {some}."] if options.batch else []
        brief = [f"Bars: {some}."] if options.batch else []
        labelled = (
            [f"Points: {selected_example(self.session).title(data)}."] if options.selected else []
        )
        if moment.settings.class_weights:
            labelled.append("Before class weights.")
        versions = [bars + labelled, brief + labelled, brief or labelled]
        caveat = ""
        if not isinstance(loss, HingeLoss):
            caveat = "Curve: the loss if j were the only incorrect class."
        elif loss.combined_by == "max":
            caveat = "Only an example’s largest term counts."
        if caveat:
            last = brief if brief and count > MOST_EXAMPLES else [caveat]
            versions = [[caveat, *each] for each in versions] + [last]
        texts = [" ".join(version) for version in versions]
        self.set_small_print(*texts)
        must_show = caveat or count > MOST_EXAMPLES or moment.settings.class_weights
        self.set_note(*(texts if must_show else ()))

    def _hover(self, point: QPointF | None) -> None:
        handle = None if point is None else self.plot.handle_at(point)
        if handle != self.plot.active and (handle is not None or not self.plot.hasFocus()):
            self.plot.active = handle
            self.plot.refresh()

    def _target_at(self, point: QPointF) -> Target | None:
        handle = self.plot.handle_at(point)
        content = self.plot.content
        if handle is None or content is None:
            return None
        offset = content.handles[handle] - point.x()

        def drag(to: QPointF) -> None:
            low, high = self.plot.view.viewRange()[0]
            self._move(handle, min(high, max(low, to.x() + offset)))

        return Target(
            None, partial(self._activate, handle), drag, self.refresh, Shape.SizeHorCursor
        )

    def _press_key(self, event: QKeyEvent) -> None:
        content = self.plot.content
        active = self.plot.active
        nudge = nudge_of(event)
        if content is None or nudge is None or not (handles := content.handles):
            return
        if is_shifted(event) and active in handles:
            self._move(active, handles[active] + nudge * 10.0**-self._decimals)
        elif event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            order = sorted(handles)
            place = order.index(active) - nudge if active in handles else 0
            self._activate(order[place % len(order)])
        else:
            return
        event.accept()

    def _activate(self, handle: int) -> None:
        self.plot.setFocus(Qt.FocusReason.MouseFocusReason)
        self.plot.active = handle
        if handle != MARGIN:
            self.session.select(klass=handle)
        self.plot.refresh()

    @property
    def _decimals(self) -> int:
        return drag_decimals(*self.plot.view.viewRange()[0])

    def _move(self, handle: int, difference: float) -> None:
        difference = round(difference, self._decimals)
        content = self.plot.content
        if handle == MARGIN:
            self.session.change(margin=min(LARGEST_VALUE, max(0.0, difference)))
        elif content is not None and handle in content.incorrect.classes:
            score = content.incorrect.score_for(handle, difference)
            set_score(self.session, selected_example(self.session), handle, score)
