"""The pixel inspector's controls. The picked value is shared with the other panels."""

from functools import partial

from linearlens.engine.model.inputs import pixel_name
from linearlens.engine.settings import Span
from linearlens.engine.timeline.moment import Moment
from linearlens.gui.painting.canvas import CENTRE
from linearlens.gui.painting.typeset import Digits, Piece, Typeset, Words
from linearlens.gui.panels.pixels.content import PixelContent, PixelsOptions
from linearlens.gui.panels.pixels.figure import PixelsFigure
from linearlens.gui.panels.shared.subject import Browser, SubjectPanel, subject_of
from linearlens.gui.session.session import Session
from linearlens.gui.widgets.controls import set_shown
from linearlens.gui.widgets.keys import ARROWS, ENTER_KEYS
from linearlens.gui.widgets.layouts import Stretch, extend


class PixelsPanel(SubjectPanel[PixelsOptions]):
    """Drag on the overview to move the window, and click a value to pick it.

    Up, Down, Shift+Left and Shift+Right move the pick, and Enter takes the next channel.
    """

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
        self.add_source_choice()
        self._preprocessed = self.add_switch(
            "preprocessed",
            "As input",
            "The values after preprocessing, as the classifier sees them.",
        )
        self.zoom = self.slider(
            "zoom", "Zoom", "Magnify until values appear.", Span(1, 64, log=True)
        )
        self.browser = Browser("image", self.browse, self.zoom)
        self.figure = PixelsFigure()
        self.formula = Typeset(lines=1.15, size="title", align=CENTRE)
        extend(self.body, Stretch(self.figure), self.formula, self.browser)
        self.tools = [self.browser.previous, self.browser.next, self.zoom]
        self.figure.picked.connect(self._pick)
        self.figure.keys = {key: partial(self._move, *move) for key, move in ARROWS.items()}
        for key in ENTER_KEYS:
            self.figure.keys[key] = partial(self._move, 0, 0, 1)
        self._followed: int | None = None

    def watched(self, moment: Moment) -> tuple[object, ...]:
        return (moment.inputs,)

    def draw(self, moment: Moment) -> None:
        content = self._content()
        if content.picked != self._followed:
            self._followed = content.picked
            if not content.shows_entry:
                self._pick(content.entry, True)
                content = self._content()
        self.offer(self._preprocessed, self._shows_inputs)
        if content != self.figure.content:
            self.figure.show_content(content)
            set_shown(self.zoom, content.options.view != "vector")
            self._describe(content)

    def values(self) -> dict[str, str | None]:
        if self.unavailable(self.session.moment):
            return dict.fromkeys(("shape", "count", "pixel", "entry", "value"))
        return dict(_figures(self._content()))

    @property
    def _shows_inputs(self) -> bool:
        """Whether each value on show is one of the classifier's inputs."""
        return self.options.source == "example" and self.session.moment.inputs.are_pixels

    def _content(self) -> PixelContent:
        options = self.options
        inputs = self.session.moment.inputs
        subject = subject_of(self.session, options.source)
        picked = self.session.selection.column if self._shows_inputs else options.entry
        if picked is not None and not 0 <= picked < subject.image.size:
            picked = None
        preprocessed = options.preprocessed and self._shows_inputs and not inputs.data.raw
        return PixelContent(subject, options, inputs if preprocessed else None, picked)

    def _describe(self, content: PixelContent) -> None:
        figures = _figures(content)
        title = content.subject.title
        view = content.options.view
        is_grey = content.values.shape[2] == 1
        if content.inputs:
            remarks = [content.inputs.description, "Scaled, minus the mean image."]
        elif view == "channels" and is_grey:
            remarks = ["Grey has one channel. Choose a drawing for three.", "Grey has one channel."]
        elif is_grey:
            remarks = ["Values run from 0 (black) to 255 (white).", "0 is black, 255 white."]
        else:
            remarks = ["Each pixel is red, green and blue, from 0 to 255.", "Red, green, blue."]
        self.set_small_print(*(f"{title}. {remark}" for remark in remarks), title)
        count = Digits(f"{figures['shape']} = {figures['count']}")
        pixel = figures["pixel"]
        entry = f"entry {figures['entry']}"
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
            content = self._content()
            row, column, _ = content.place
            height, width, _ = content.subject.image.shape
            self.set_options(down=(row + 0.5) / height, across=(column + 0.5) / width)

    def _move(self, down: int, across: int, channels: int = 0) -> None:
        content = self._content()
        row, column, channel = content.place
        image = content.subject.image
        if across and self.options.view == "vector":
            entry = min(max(0, content.entry + across), image.size - 1)
        else:
            channel = (channel + channels) % image.shape[2]
            entry = content.entry_at(row + down, column + across, channel)
        self._pick(entry, False)


def _figures(content: PixelContent) -> dict[str, str]:
    image = content.subject.image
    return {
        "shape": " × ".join(map(str, image.shape)),
        "count": f"{image.size:,}",
        "pixel": pixel_name(content.entry, image.shape),
        "entry": f"{content.entry:,}",
        "value": content.text(content.values.flat[content.entry]),
    }
