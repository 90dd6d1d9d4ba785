"""The one image that a panel is about, and the buttons that go to the next."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Literal, TypeAlias, TypeVar

import numpy as np
from pydantic import Field
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QHBoxLayout, QWidget

from linearlens.engine.common.arrays import Pixels
from linearlens.engine.data import read_picture
from linearlens.engine.explain.wording import example_title
from linearlens.engine.timeline.moment import Moment
from linearlens.gui.painting.canvas import CENTRE, draw_class_label, draw_text
from linearlens.gui.painting.pictures import draw_drawing
from linearlens.gui.panels.base import Panel, PanelOptions
from linearlens.gui.panels.shared.slide_pictures import BUNDLED, bundled_path
from linearlens.gui.session.session import Session
from linearlens.gui.theme.look import Look
from linearlens.gui.widgets.controls import IconButton
from linearlens.gui.widgets.layouts import Stretch, extend

Source: TypeAlias = Literal["example", "cat", "car", "frog", "photo", "small-photo", "wide-photo"]

SOURCES = {
    "example": "Data",
    "cat": "Cat drawing",
    "car": "Car drawing",
    "frog": "Frog drawing",
    "photo": "Photograph",
    "small-photo": "Small photograph",
    "wide-photo": "Uncropped photograph",
}
NEEDS_IMAGES = "This panel needs images, and this data is a table.", "fashion"
DRAWING_SIDE = 32
PHOTO_SIZES = {"photo": (256, 256), "small-photo": (32, 32), "wide-photo": (200, 300)}


@dataclass(frozen=True)
class Subject:
    """The image that a panel shows.

    `name` is its class's name if it has a `label`, and otherwise a short description. `suits_run`
    is false for a built-in picture, which the run's classifier cannot score.
    """

    image: Pixels = field(compare=False)
    # The image's bytes and shape. Subjects are compared by these, because `==` on arrays does not
    # give a bool.
    content: tuple[bytes, tuple[int, ...]]
    title: str
    name: str
    label: int | None
    suits_run: bool


def subject_of(session: Session, source: Source = "example", side: int = DRAWING_SIDE) -> Subject:
    """The image to show: a built-in one, else the user's picture, else the selected example."""
    data = session.moment.data
    selection = session.selection
    label = None
    if source in PHOTO_SIZES:
        image = photograph(source)
        title = BUNDLED["cat"]
        name = "a cat"
    elif source != "example":
        image = drawing(source, side)
        title = f"A drawing of a {source}, not from the data"
        name = "drawing"
    elif session.picture is not None:
        image = session.picture
        title = "Your picture"
        name = "your picture"
    else:
        image = data.split(selection.split).x[selection.row]
        label = selection.label(session.moment)
        title = example_title(selection.split, selection.row, "image")
        name = data.class_names[label]
    return Subject(image, (image.tobytes(), image.shape), title, name, label, source == "example")


def draw_subject_name(
    painter: QPainter, look: Look, rect: QRectF, subject: Subject, align: Qt.AlignmentFlag = CENTRE
) -> None:
    if subject.label is None:
        draw_text(painter, look, rect, subject.name, size="small", align=align)
    else:
        draw_class_label(painter, look, rect, subject.label, subject.name, "small", align)


@cache
def photograph(source: Source) -> Pixels:
    return read_picture(bundled_path("cat"), (*PHOTO_SIZES[source], 3))


@cache
def background_mask(source: Source) -> Pixels | None:
    """A mask that is white on a built-in photograph's background, or None for other images."""
    if source not in PHOTO_SIZES:
        return None
    return read_picture(bundled_path("cat-background"), (*PHOTO_SIZES[source], 1))


@cache
def drawing(name: str, side: int) -> Pixels:
    image = QImage(side, side, QImage.Format.Format_RGBX8888)
    image.fill(0)
    with QPainter(image) as painter:
        draw_drawing(painter, QRectF(image.rect()), name)
    values = np.frombuffer(image.constBits(), np.uint8)
    return values.reshape(side, side, 4)[..., :3].copy()


def browse(session: Session, count: int) -> None:
    """Move the selection by `count` rows or, if the user's own picture is shown, dismiss that."""
    if session.picture is not None:
        session.show_picture(None)
        return
    selection = session.selection
    session.select(row=(selection.row + count) % len(session.moment.data.split(selection.split)))


class Browser(QHBoxLayout):
    """A row of controls that starts with Previous and Next."""

    def __init__(self, what: str, move: Callable[[int], object], *others: QWidget) -> None:
        super().__init__()
        self.previous, self.next = (
            IconButton(icon, f"{title} {what}", f"Show the {what} {place} this one.", act)
            for icon, title, place, act in (
                ("left", "Previous", "before", partial(move, -1)),
                ("right", "Next", "after", partial(move, 1)),
            )
        )
        extend(self, self.previous, self.next, *(Stretch(each, 100) for each in others), Stretch())


class SubjectOptions(PanelOptions):
    source: Source = Field(
        default="example", description="The selected image, or a built-in colour picture."
    )


Options = TypeVar("Options", bound=SubjectOptions)


class SubjectPanel(Panel[Options]):
    """A panel about one image: the selected example, the user's own, or a built-in picture."""

    def add_source_choice(self, in_header: bool = True) -> None:
        tip = "The selected image, or a colour picture that is not part of the data."
        self.add_choice("source", "Image", tip, SOURCES, in_header)

    def unavailable(self, moment: Moment) -> tuple[str, str | None] | None:
        return None if moment.data.is_images or self.options.source != "example" else NEEDS_IMAGES

    def browse(self, count: int) -> None:
        """Move on through the data's examples, or through the built-in pictures."""
        source = self.options.source
        _, *pictures = SOURCES
        if source == "example":
            browse(self.session, count)
        else:
            self.set_options(source=pictures[(pictures.index(source) + count) % len(pictures)])
