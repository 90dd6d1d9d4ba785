"""The chooser's status area, which shows a download offer, progress, a question or an error."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QProgressBar, QPushButton, QWidget

from linearlens.gui.chooser.covers import draw_mosaic, template_images
from linearlens.gui.painting.canvas import CENTRE, Canvas, draw_note
from linearlens.gui.theme.look import GAP, Look, look_of
from linearlens.gui.widgets.controls import explain, label
from linearlens.gui.widgets.layouts import ACROSS, DOWN, Stretch, hbox, vbox

COPY = "Open a copy…"
CHOOSE = "Choose a file…"
ACTIONS = {
    "Download": "Fetch it once. After that it opens with no network.",
    "Try again": "Have another go.",
    COPY: "Use an archive or file of this dataset that you already have.",
    CHOOSE: "Pick one of the data files.",
    "Cancel": "Stop. Nothing is kept.",
}


class Templates(Canvas):
    """A picture of CIFAR-10's templates, shown until its photographs are downloaded."""

    def paint(self, painter: QPainter, look: Look) -> None:
        line = look.line_height("small") + look.px(GAP)
        caption = QRectF(0, self.height() - line, self.width(), line)
        pictures = QRectF(0, 0, self.width(), caption.top())
        draw_mosaic(painter, pictures, template_images(look), 5, 2, look.px(4))
        text = "Not its photographs: the ten templates that Linear Lens learned from them."
        draw_note(painter, look, caption, text, CENTRE)


class Status(QWidget):
    """A message with a progress bar and buttons.

    It stands in the middle of an empty page, or as one line above a preview.
    """

    def __init__(self) -> None:
        super().__init__()
        self.templates = Templates()
        self.message = label(wrap=True)
        self.bar = QProgressBar(textVisible=False, maximum=100)
        self.bar.setAccessibleName("Progress")
        self.buttons = {name: QPushButton(name) for name in ACTIONS}
        for name, tip in ACTIONS.items():
            explain(self.buttons[name], name, tip)
        self.buttons["Download"].setProperty("kind", "primary")
        self._line = vbox(
            self.message, self.bar, hbox(Stretch(), *self.buttons.values(), Stretch())
        )
        self._column = vbox(Stretch(share=2), self.templates, self._line, Stretch(share=3), on=self)
        self._is_page = True

    @property
    def offered(self) -> list[str]:
        return [name for name, each in self.buttons.items() if each.isVisibleTo(self.window())]

    @property
    def has_focus(self) -> bool:
        return self.window().focusWidget() in self.buttons.values()

    def restyle(self) -> None:
        look = look_of(self)
        is_page = self._is_page
        self.templates.setFixedHeight(look.px(180))
        self._column.setSpacing(look.px(2 * GAP if is_page else 0))
        self._line.setSpacing(look.px(GAP + 4))
        margin = look.px(50 if is_page else 0)
        self._line.setContentsMargins(margin, 0, margin, 0)
        self._line.setDirection(DOWN if is_page else ACROSS)
        self._line.setStretch(0, int(not is_page and self.bar.isHidden()))
        self._line.setStretch(1, int(not is_page))
        self.message.setAlignment(CENTRE if is_page else Qt.AlignmentFlag.AlignVCenter)
        self.message.setWordWrap(is_page or self.bar.isHidden())

    def say(
        self, text: str, actions: tuple[str, ...], is_page: bool, is_problem: bool, templates: bool
    ) -> None:
        self._is_page = is_page
        self.message.setText(text)
        self.message.setProperty("kind", "error" if is_problem else None)
        self.message.style().polish(self.message)
        self.templates.setVisible(templates)
        self.bar.setVisible("Cancel" in actions)
        self.bar.setValue(0)
        # If the button with the keyboard focus is hidden, the first new one takes the focus.
        had_focus = self.has_focus
        self.show()
        for name in actions:
            self.buttons[name].show()
        if had_focus and actions:
            self.buttons[actions[0]].setFocus()
        for name in self.buttons.keys() - actions:
            self.buttons[name].hide()
        self.restyle()
