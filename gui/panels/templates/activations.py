"""The templates panel's view of a classifier on pretrained features."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from linearlens.engine.analysis.activation_maps import (
    highest_scoring,
    inputs_by_place,
    score_places,
)
from linearlens.engine.common.arrays import Floats, Ints, Pixels
from linearlens.engine.common.progress import Progress
from linearlens.engine.features.pretrained import Pretrained
from linearlens.engine.model.inputs import Inputs
from linearlens.engine.timeline.moment import Moment
from linearlens.gui.painting.typeset import Typeset, Words
from linearlens.gui.panels.base import Panel
from linearlens.gui.panels.shared.activation_picture import in_grey
from linearlens.gui.panels.shared.subject import Subject, browse, subject_of
from linearlens.gui.panels.templates.favourites import (
    MOST_IMAGES,
    Favourites,
    FavouritesGrid,
    Overlay,
)
from linearlens.gui.session.background import Background
from linearlens.gui.widgets.layouts import Stretch, vbox

# Ranking the training images takes under a millisecond with up to this many multiplications.
QUICK_PRODUCTS = 10_000_000


class ActivationView(QWidget):
    """Each class's activation map over one image, and the training images that it scores highest.

    It adds its own commands to the panel's header.
    """

    def __init__(self, panel: Panel[Any]) -> None:
        super().__init__()
        self._panel = panel
        session = panel.session
        self.grid = FavouritesGrid()
        self.about = Typeset(1, "small")
        vbox(Stretch(self.grid), self.about, on=self)
        self.grid.set_background("surface")
        self.grid.picked.connect(panel.pick_class)
        self.grid.image_chosen.connect(self._select)
        self.grid.scrolled.connect(lambda first: panel.set_options(first=first))
        self.next = panel.add_command("Next", "Show the next image.", partial(browse, session, 1))
        self.dismiss = panel.add_command(
            "Dismiss picture", "Go back to the selected image.", lambda: session.show_picture(None)
        )
        self.get_weights = panel.add_command(
            "Get the weights…", "The maps need the network itself.", self._ask_for_weights
        )
        self._numbers = panel.add_switch(
            "numbers", "Numbers", "Write each place’s score, where they fit."
        )
        self._places: Background[tuple[Subject, Pixels, Floats]] = panel.background()
        self._rows: Background[Ints] = panel.background()

    def set_in_use(self, in_use: bool) -> None:
        self.setVisible(in_use)
        if not in_use:
            self._panel.set_note()
            for option in (self.next, self.dismiss, self.get_weights, self._numbers):
                self._panel.offer(option, False)

    def draw(self, moment: Moment, first: int, numbers: bool) -> None:
        panel = self._panel
        session = panel.session
        inputs = moment.inputs
        assert isinstance(inputs.feature, Pretrained)
        has_weights = inputs.feature.has_weights
        panel.offer(self.next, has_weights and session.picture is None)
        panel.offer(self.dismiss, session.picture is not None)
        panel.offer(self._numbers, has_weights)
        panel.offer(self.get_weights, not has_weights)
        rows = self._rows.ask(
            lambda _: highest_scoring(inputs, moment.params, MOST_IMAGES),
            (inputs,),
            # In fast play, change the images only with the readout, so that there is time to see
            # them.
            (moment.params if session.readout_tick is None else session.readout_tick,),
            quick=moment.params.size * len(moment.data.train) < QUICK_PRODUCTS,
            patient=True,
        )
        overlay = None
        subject = subject_of(session)
        if has_weights:
            work = partial(_look_at, inputs, subject)
            # The last image stays until the next is ready, so that the grid does not jump.
            if seen := self._places.ask(work, (inputs,), (subject,)):
                overlay = Overlay(seen[1], score_places(seen[2], moment.params))
                subject = seen[0]
        self.grid.show_from(first)
        self.grid.show_favourites(
            Favourites(moment.data, rows, overlay, numbers), session.selection.klass
        )
        self._describe(subject, has_weights)

    def _describe(self, subject: Subject, has_weights: bool) -> None:
        if not has_weights:
            images = "The training images that score highest."
            self._panel.set_note(f"{images} Maps need the network’s weights.", images)
            self.about.hide()
            return
        title = subject.title if subject.label is None else f"{subject.title} ({subject.name})"
        self._panel.set_note(f"{title}, with each class’s activation map", title)
        key = "Blue raises the score and orange lowers it."
        mean = "A map’s mean is the score."
        below = "Below it: the training images that score highest."
        versions = (f"{key} {mean} {below}", f"{mean} {below}", f"{mean} Below: top images.", mean)
        self.about.show_pieces(*([Words(text, "muted")] for text in versions))
        self.about.show()

    def _select(self, row: int) -> None:
        self._panel.session.show_picture(None)
        self._panel.session.select(split="train", row=row)

    def _ask_for_weights(self) -> None:
        session = self._panel.session
        session.weights_asked.emit(session.moment.inputs.features, self._panel.refresh)


def _look_at(
    inputs: Inputs, subject: Subject, progress: Progress
) -> tuple[Subject, Pixels, Floats]:
    """The subject, the image to lay its maps over, and the classifier's input at each place."""
    image = in_grey(inputs.data.derived.sharpest(subject.image))
    return subject, image, inputs_by_place(inputs, subject.image)
