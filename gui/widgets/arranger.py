"""A container that positions its children by a function, and enlarges text when it is large."""

from collections.abc import Callable

from PySide6.QtCore import QRectF
from PySide6.QtWidgets import QSizePolicy, QWidget

from linearlens.gui.painting.canvas import Canvas
from linearlens.gui.theme.look import Look, look_of
from linearlens.gui.widgets.zoom import grown

# The text is enlarged when the arranger is larger than this, in pixels at scale 1.
ROOMY = 720, 400


class Arranger(QWidget):
    """A widget that positions its children by a function instead of a Qt layout.

    `plan` takes the arranger's rectangle and look, and returns a rectangle for each child to show.
    The other children are hidden.
    """

    def __init__(self, plan: Callable[[QRectF, Look], dict[QWidget, QRectF]], *parts: QWidget):
        super().__init__()
        self._plan = plan
        self._parts = parts
        # A cache: the parent's look, and the enlarged look that was made from it.
        self._looks = Look(), Look()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        for part in parts:
            part.setParent(self)

    @property
    def given_look(self) -> Look:
        """The look that `look_of` gives the children: the parent's, enlarged to suit this size."""
        outer = look_of(self.parentWidget())
        if outer is not self._looks[0]:
            self._looks = outer, grown(outer, self.size(), *ROOMY)
        return self._looks[1]

    def arrange(self) -> None:
        places = self._plan(QRectF(self.rect()), self.given_look)
        for part in self._parts:
            if part in places:
                part.setGeometry(places[part].toRect())
            part.setVisible(part in places)

    def restyle(self) -> None:
        self.arrange()

    def resizeEvent(self, event: object) -> None:
        before = self._looks[1]
        # A new `Look` is never the parent's, so this invalidates the cache.
        self._looks = Look(), before
        self.arrange()
        if self.given_look != before:
            for canvas in self.findChildren(Canvas):
                canvas.restyle()
