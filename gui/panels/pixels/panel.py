"""The pixel inspector's controls, and its tie to the shared selection."""

from functools import partial

from linearlens.engine.inputs import pixel_name
from linearlens.engine.moment import Moment
from linearlens.engine.settings import Span
from linearlens.gui.panels.base import Panel
from linearlens.gui.panels.pixels.figure import PixelsFigure
from linearlens.gui.panels.pixels.scene import PixelsOptions, Scene
from linearlens.gui.session import Session
from linearlens.gui.widgets.canvas import CENTRE
from linearlens.gui.widgets.controls import set_shown
from linearlens.gui.widgets.keys import (
    ARROWS,
    ENTER_KEYS,
)
from linearlens.gui.widgets.subject import (
    NEEDS_IMAGES,
    SOURCE_TIP,
    SOURCES,
    Browser,
    browse_source,
    subject_of,
)
from linearlens.gui.widgets.typeset import Digits, Piece, Typeset, Words


class PixelsPanel(Panel[PixelsOptions]):
    """Drag on the overview to move the window, and click a value to pick it.

    Up, Down, Shift+Left and Shift+Right move the pick, and Enter takes the next channel.
    Values: `shape`, `count`, `pixel`, `entry`, `value`.
    """

    options_model = PixelsOptions
    help = (
        "To a computer an image is only numbers. Zoom in until they appear, split the channels, "
        "or unroll them into the vector that the classifier is given."
    )
    least_size = (330, 290)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.view_choice = self.add_choice(
            "view",
            "View",
            "Magnify a part, take the colour channels apart, or lay the rows end to end.",
            {"zoom": "Zoom", "channels": "Channels", "vector": "Vector"},
        )
        self.add_choice("source", "Image", SOURCE_TIP, SOURCES)
        self._preprocessed = self.add_switch(
            "preprocessed",
            "As input",
            "The values after preprocessing, as the classifier sees them.",
        )
        self.zoom = self.slider(
            "zoom", "Zoom", "Magnify until values appear.", Span(1, 20, log=True)
        )
        self.browser = Browser("image", self._browse, self.zoom)
        self.figure, self.formula = PixelsFigure(), Typeset(lines=1.15, size="title", align=CENTRE)
        self.body.addWidget(self.figure, stretch=1)
        self.body.addWidget(self.formula)
        self.body.addLayout(self.browser)
        self.figure.picked.connect(self._pick)
        self.figure.keys = {key: partial(self._move, *move) for key, move in ARROWS.items()}
        for key in ENTER_KEYS:
            self.figure.keys[key] = partial(self._move, 0, 0, 1)
        self._followed: int | None = None

    def unavailable(self, moment: Moment) -> tuple[str, str | None] | None:
        return None if moment.data.is_images or self.options.source != "example" else NEEDS_IMAGES

    def draw(self, moment: Moment) -> None:
        scene = self._scene()
        if scene.picked != self._followed:
            self._followed = scene.picked
            if not scene.shows_entry:
                self._pick(scene.entry, True)
                scene = self._scene()
        self.offer(self._preprocessed, self._shows_inputs)
        if scene != self.figure.scene:
            self.figure.show_scene(scene)
            set_shown(self.zoom, scene.options.view != "vector")
            self._describe(scene)

    def values(self) -> dict[str, str | None]:
        if self.unavailable(self.session.moment):
            return dict.fromkeys(("shape", "count", "pixel", "entry", "value"))
        return dict(_figures(self._scene()))

    @property
    def _shows_inputs(self) -> bool:
        """Whether each value on show is one of the classifier's inputs."""
        return self.options.source == "example" and self.session.moment.inputs.are_pixels

    def _scene(self) -> Scene:
        options, inputs = self.options, self.session.moment.inputs
        subject = subject_of(self.session, options.source)
        picked = self.session.selection.column if self._shows_inputs else options.entry
        if picked is not None and not 0 <= picked < subject.image.size:
            picked = None
        preprocessed = options.preprocessed and self._shows_inputs and not inputs.data.raw
        return Scene(subject, options, inputs if preprocessed else None, picked)

    def _describe(self, scene: Scene) -> None:
        figures, title = _figures(scene), scene.subject.title
        view, is_grey = scene.options.view, scene.values.shape[2] == 1
        if scene.inputs:
            remarks = [scene.inputs.description, "Scaled, minus the mean image."]
        elif view == "channels" and is_grey:
            remarks = ["Grey has one channel. Choose a drawing for three.", "Grey has one channel."]
        elif is_grey:
            remarks = ["Values run from 0 (black) to 255 (white).", "0 is black, 255 white."]
        else:
            remarks = ["Each pixel is red, green and blue, from 0 to 255.", "Red, green, blue."]
        self.set_note(*(f"{title}. {remark}" for remark in remarks), title)
        count = Digits(f"{figures['shape']} = {figures['count']}")
        pixel, entry = figures["pixel"], f"entry {figures['entry']}"
        short = entry if view == "vector" else pixel

        def pick(name: str) -> Piece:
            return Words(f"     {name}: {figures['value']}", "accent")

        numbers = Words(" numbers")
        self.formula.show_pieces(
            [count, numbers, pick(f"{pixel}, {entry}")],
            [count, numbers, pick(short)],
            [count, pick(short)],
            [count, numbers],
        )

    def _pick(self, entry: int, centre: bool) -> None:
        if self._shows_inputs:
            self.session.select(column=entry)
        else:
            self.set_options(entry=entry)
        if centre:
            scene = self._scene()
            (row, column, _), (height, width, _) = scene.place, scene.subject.image.shape
            self.set_options(down=(row + 0.5) / height, across=(column + 0.5) / width)

    def _move(self, down: int, across: int, channels: int = 0) -> None:
        scene = self._scene()
        (row, column, channel), image = scene.place, scene.subject.image
        if across and self.options.view == "vector":
            entry = min(max(0, scene.entry + across), image.size - 1)
        else:
            channel = (channel + channels) % image.shape[2]
            entry = scene.entry_at(row + down, column + across, channel)
        self._pick(entry, False)

    def _browse(self, count: int) -> None:
        self.set_options(source=browse_source(self.session, self.options.source, count))


def _figures(scene: Scene) -> dict[str, str]:
    image = scene.subject.image
    return {
        "shape": " × ".join(map(str, image.shape)),
        "count": f"{image.size:,}",
        "pixel": pixel_name(scene.entry, image.shape),
        "entry": f"{scene.entry:,}",
        "value": scene.text(scene.values.flat[scene.entry]),
    }
