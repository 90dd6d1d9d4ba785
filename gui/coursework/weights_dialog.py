"""The dialog in which the user chooses how to interpret imported weights."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRectF, QSize
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import (
    QDialog,
    QListWidget,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress
from linearlens.engine.data.dataset import SPLIT_TITLES
from linearlens.engine.data.listing import counted
from linearlens.engine.explain.wording import percent, significant
from linearlens.engine.model.inputs import Inputs
from linearlens.engine.run import Run
from linearlens.engine.weights import Interpretation, read_weights
from linearlens.gui.painting.canvas import CENTRE, draw_box, draw_note, draw_text
from linearlens.gui.painting.pictures import draw_weights
from linearlens.gui.session.session import Session
from linearlens.gui.session.tasks import TaskRunner
from linearlens.gui.theme.look import RADIUS, Look, look_of
from linearlens.gui.widgets.controls import label
from linearlens.gui.widgets.dialogs import Buttons, ok_and_cancel, open_dialog
from linearlens.gui.widgets.layouts import Stretch, extend, hbox, vbox

SHOWN_CLASSES = 10
FIGURES_WIDTH = 90
TEMPLATE_SIDE = 64
Index = QModelIndex | QPersistentModelIndex


def import_weights(path: Path, session: Session, runner: TaskRunner, parent: QWidget) -> None:
    """Read a file of weights, ask how to interpret them, and start a branch from them."""
    inputs = session.moment.inputs

    def use(choice: Interpretation) -> None:
        def start(run: Run, progress: Progress) -> None:
            if run.preprocessing is not inputs:
                raise LensError("The data or its features have changed. Import the weights again.")
            run.restart_from(choice.params)
            session.post(lambda: session.notify(f"The run starts from the weights in {path.name}."))

        session.pause_and_do(start)

    def offer(choices: list[Interpretation]) -> None:
        open_dialog(InterpretationsDialog(parent, choices, inputs, use), f"Import {path.name}")

    runner.request(partial(read_weights, path, inputs), offer, title="Reading the weights")


class InterpretationsDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        choices: Sequence[Interpretation],
        inputs: Inputs,
        use: Callable[[Interpretation], object],
        more: Mapping[str, QWidget] | None = None,
    ) -> None:
        """`more` are further fields to show under the list, by their labels."""
        super().__init__(parent)
        look = look_of(parent)
        first = choices[0]
        classes = len(inputs.data.class_names)
        examples = counted(first.count, f"{SPLIT_TITLES[first.split]} example")
        text = f"Accuracy and cross-entropy loss are on {examples}."
        if choices[1:]:
            text = (
                f"These weights can be read in {len(choices)} ways, the likeliest first. "
                f"Choose the inputs that they were trained on. {text}"
            )
        if not any(each.beats_chance for each in choices):
            how = "worse" if max(each.accuracy for each in choices) < 1 / classes else "no better"
            text += f" They are {how} than chance under every interpretation."
        if classes > SHOWN_CLASSES:
            text += f" The first {SHOWN_CLASSES} of {classes:,} classes are shown."
        self.list = QListWidget()
        self.list.setAccessibleName("Interpretations")
        self.list.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.list.setItemDelegate(_Rows(self.list, look, choices, inputs))
        self.list.addItems(
            [f"{percent(each.accuracy)}: {each.inputs}; {each.layout}" for each in choices]
        )
        self.list.setCurrentRow(0)
        self.list.itemDoubleClicked.connect(self.accept)
        buttons = ok_and_cancel(self, "Import")
        self.use = buttons.button(Buttons.Ok)
        self.accepted.connect(lambda: use(choices[self.list.currentRow()]))
        bottom = hbox()
        for name, field in (more or {}).items():
            field.setAccessibleName(name)
            extend(bottom, label(name), field)
        extend(bottom, Stretch(), buttons)
        vbox(label(text, wrap=True), self.list, bottom, on=self, padded=True)
        for before, after in pairwise([self.list, *(more or {}).values(), self.use]):
            self.setTabOrder(before, after)
        wanted = QSize(look.px(860), look.px(130 + 116 * min(len(choices), 5)))
        self.resize(wanted.boundedTo(parent.size() * 0.92))


class _Rows(QStyledItemDelegate):
    """Paints each interpretation as a row: its accuracy and loss, description and templates."""

    def __init__(
        self, parent: QWidget, look: Look, choices: Sequence[Interpretation], inputs: Inputs
    ) -> None:
        super().__init__(parent)
        self._look = look
        self._choices = choices
        self._inputs = inputs
        self._templates = lru_cache(8)(lambda row: choices[row].params[:SHOWN_CLASSES, :-1].copy())

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        look = self._look
        return QSize(
            0, look.line_height() + look.line_height("small") + look.px(TEMPLATE_SIDE + 20)
        )

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        look = self._look
        choice = self._choices[index.row()]
        pad = self._look.px(8)
        theme = look.theme
        line = look.line_height()
        small = look.line_height("small")
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if option.state & QStyle.StateFlag.State_Selected:
            draw_box(painter, QRectF(option.rect), theme.selected, look.px(RADIUS))
        box = QRectF(option.rect).adjusted(pad, pad, -pad, -pad)
        place = QRectF(box.left(), box.center().y() - 1.5 * line, look.px(FIGURES_WIDTH), 2 * line)
        draw_text(painter, look, place, percent(choice.accuracy), None, "large", CENTRE, True)
        place.translate(0, 1.3 * line)
        draw_text(
            painter, look, place, f"loss {significant(choice.loss)}", theme.muted, align=CENTRE
        )
        box.setLeft(place.right() + pad)
        words = QRectF(box.left(), box.top(), box.width(), line)
        draw_text(painter, look, words, choice.inputs, bold=True)
        words.setLeft(words.left() + look.text_width(choice.inputs, bold=True) + 2 * pad)
        draw_text(painter, look, words, choice.layout, theme.muted)
        box.setTop(words.bottom() + pad / 2)
        templates = self._templates(index.row())
        width = min(box.width() / len(templates), look.px(2 * TEMPLATE_SIDE))
        for klass, values in enumerate(templates):
            cell = QRectF(
                box.left() + klass * width, box.top(), width - pad / 2, box.height() - small
            )
            draw_weights(painter, look, cell, values, self._inputs)
            cell = QRectF(cell.left(), cell.bottom(), cell.width(), small)
            name = self._inputs.data.class_names[klass]
            draw_note(painter, look, cell, name, CENTRE)
        painter.restore()
