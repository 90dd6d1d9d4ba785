"""Each class's weights as a picture.

Hover gives the weight under the pointer, and a click selects its class and the weight. Up and Down
pick a class, Shift+arrows move between its weights, and Enter goes to the next weight.
"""

from functools import cached_property, partial
from typing import TYPE_CHECKING, Annotated, Literal

import numpy as np
from pydantic import Field
from PySide6.QtCore import QRectF
from PySide6.QtWidgets import QWidget

from linearlens.engine.analysis.templates import cifar_templates, class_means, limits_of
from linearlens.engine.common.arrays import Floats, Pixels
from linearlens.engine.explain.wording import percent, setting_text, significant
from linearlens.engine.model.inputs import pixel_name
from linearlens.engine.timeline.moment import Moment
from linearlens.gui.painting.rects import centred, cut_bottom, cut_left, cut_right, cut_top
from linearlens.gui.painting.typeset import BREAK, Piece, Typeset, Words
from linearlens.gui.painting.watch import Watch
from linearlens.gui.panels.base import Panel, PanelOptions
from linearlens.gui.panels.shared.class_maps import ClassMaps, Maps, SignedKey
from linearlens.gui.panels.shared.weight_pictures import BarPicture, PixelPicture, picture_for
from linearlens.gui.panels.templates.matrix import WeightMatrix, WeightMatrixFigure
from linearlens.gui.session.background import Background
from linearlens.gui.session.session import Session
from linearlens.gui.theme.look import Look
from linearlens.gui.widgets.arranger import Arranger

if TYPE_CHECKING:
    from linearlens.gui.panels.templates.activations import ActivationView

# Wider than this many times its height, the panel is a strip with its key at the side.
STRIP_ASPECT = 4
# In fast play, redraw early only if a weight has changed by this fraction of its template's
# largest. A smaller change of colour would not be noticed.
LEAST_CHANGE = 0.04
MOST_WEIGHTS_COMPARED = 50_000

Share = Annotated[float, Field(ge=0, le=1)]


class TemplatesOptions(PanelOptions):
    source: Literal["run", "cifar10"] = Field(
        "run", description="The live run's weights, or CIFAR-10 weights that were trained earlier."
    )
    scale: Literal["shared", "each"] = Field(
        "each", description="One colour scale for all classes, or one for each."
    )
    means: bool = Field(False, description="Show each class's mean image beside its template.")
    first: int = Field(0, ge=0, le=100_000, description="The first class on show, if they scroll.")
    marked: int = Field(
        -1, ge=-1, le=9, description="The stored CIFAR-10 class to outline; −1 for none."
    )
    alone: bool = Field(False, description="Show only the `marked` class, as large as fits.")
    rings: list[tuple[Share, Share]] = Field(
        [], max_length=8, description="Places to ring, as [across, down], each from 0 to 1."
    )
    matrix: bool = Field(False, description="Draw W as a matrix, with the picked row folded up.")
    numbers: bool = Field(
        False, description="With pretrained features, write each place's score on the maps."
    )


class TemplatesPanel(Panel[TemplatesOptions]):
    help = (
        "Each class's row of W, folded back into the shape of the input: an example scores highly "
        "where it matches. Click a weight to follow it in the other panels."
    )
    phases = ("update",)
    least_size = (170, 116)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._source_choice = self.add_choice(
            "source",
            "Weights",
            "This run's weights, or ones that Linear Lens trained earlier on CIFAR-10.",
            {"run": "This run", "cifar10": "CIFAR-10"},
        )
        self._means_switch = self.add_switch(
            "means", "Class means", "A template resembles its class's mean, less the other classes."
        )
        self._scale_choice = self.add_choice(
            "scale",
            "Scale",
            "A shared scale compares the classes' sizes. A scale each shows every pattern fully.",
            {"each": "Scale each", "shared": "Shared scale"},
        )
        self.add_switch("matrix", "As a matrix", "W with a row for each class.", in_header=False)
        self.matrix = WeightMatrixFigure(self._pick_row)
        self.grid = ClassMaps("Templates")
        self.key = SignedKey()
        self.about = Typeset(2, "small")
        self.arranger = Arranger(self._plan, self.grid, self.matrix, self.key, self.about)
        self.body.addWidget(self.arranger)
        self._means: Background[Pixels] = self.background()
        self._readout = Watch()
        self._pictured = session.moment.params
        self._keyed = True
        self._is_matrix = False
        self.grid.set_background("surface")
        self.grid.chosen.connect(self._choose)
        self.grid.scrolled.connect(lambda first: self.set_options(first=first))

    @cached_property
    def activations(self) -> "ActivationView":
        """What is shown for pretrained features. It is made when it is first needed."""
        from linearlens.gui.panels.templates.activations import ActivationView

        view = ActivationView(self)
        self.body.addWidget(view)
        return view

    def watched(self, moment: Moment) -> tuple[object, ...]:
        """In fast play, pictures wait for the next readout unless a colour visibly changes."""
        if self.options.source != "run":
            return (moment.inputs,)
        readout_tick = self.session.readout_tick
        if readout_tick is None or not moment.inputs.are_pixels:
            return moment.inputs, moment.params
        is_due = self._readout.changed(moment.inputs, readout_tick)
        if is_due or _looks_different(moment.params, self._pictured):
            self._pictured = moment.params
        return moment.inputs, self._pictured

    def draw(self, moment: Moment) -> None:
        options = self.options
        selection = self.session.selection
        live = options.source == "run"
        self.offer(self._source_choice, moment.data.is_images or not live)
        shows_activations = live and moment.inputs.feature.is_pretrained and not options.matrix
        self.offer(self._means_switch, live and moment.data.is_images and not shows_activations)
        self.offer(self._scale_choice, not shows_activations)
        if self.arranger.isHidden() != shows_activations:
            self.arranger.setHidden(shows_activations)
            self.activations.set_in_use(shows_activations)
        if shows_activations:
            self.activations.draw(moment, options.first, options.numbers)
            return
        means = None
        if live and options.means and moment.data.is_images:
            means = self._means.ask(partial(class_means, moment.data), (moment.data,))
        maps = self._maps(moment, means)
        # Bars have their numbers beside them, and need no key.
        form = options.matrix or maps.picture.aspect is not None, options.matrix
        if (self._keyed, self._is_matrix) != form:
            self._keyed, self._is_matrix = form
            self.arranger.arrange()
        self.grid.show_from(options.first)
        marked = options.marked if options.marked >= 0 else None
        klass, column = (selection.klass, selection.column) if live else (marked, None)
        if options.matrix:
            self.matrix.show_content(WeightMatrix(maps, klass))
        else:
            self.grid.show_maps(maps, klass, column)
        largest = significant(float(maps.limits.max()), 2)
        shared = options.scale == "shared" or not maps.limits.any()
        self.key.show_scale(maps.picture, largest if shared else "largest")
        self.about.show_pieces(*self._notes(moment, maps))

    def values(self) -> dict[str, str | None]:
        moment = self.session.moment
        selection = self.session.selection
        live = self.options.source == "run"
        weights = (moment.params if live else cifar_templates().params)[:, :-1]
        klass = selection.class_in_focus(moment)
        column = selection.column
        return {
            "largest_weight": significant(float(np.abs(weights).max())),
            "class": moment.data.class_names[klass] if live else None,
            "weight": significant(moment.params[klass, column])
            if live and column is not None
            else None,
            "cifar_accuracy": percent(cifar_templates().test_accuracy),
        }

    def _maps(self, moment: Moment, means: Pixels | None) -> Maps:
        if self.options.source == "run":
            picture = picture_for(moment.inputs)
            params = moment.params
            names = moment.data.class_names
            name_of = moment.inputs.name_of
            if isinstance(picture, BarPicture):
                # Show the same features for every class: the selected one, and those with the
                # largest weight in any class.
                picture.sizes = np.abs(params[:, :-1]).max(axis=0)
                if (column := self.session.selection.column) in range(len(picture.sizes)):
                    picture.sizes[column] = np.inf
        else:
            trained = cifar_templates()
            picture = PixelPicture(trained.shape)
            params = trained.params
            names = trained.class_names

            def name_of(column: int) -> str:
                return pixel_name(column, trained.shape)

        weights = params[:, :-1]
        limits = limits_of(picture.drawn(weights), self.options.scale == "shared")
        order = range(len(names))
        biases = params[:, -1]
        if self.options.alone and self.options.source != "run" and self.options.marked >= 0:
            order = order[self.options.marked :][:1]
        maps = Maps(picture, weights, limits, names, order, name_of, ": weight", means, (), biases)
        return maps._replace(rings=self.options.rings)

    def _notes(self, moment: Moment, maps: Maps) -> list[list[Piece]]:
        """Versions of the note under the templates, from the fullest to the shortest."""
        scale = "One scale for all." if self.options.scale == "shared" else "One scale per class."
        if self.options.source == "run":
            means = "Right: the class’s mean image." if maps.beside is not None else ""
            reading = maps.picture.reading
            prepared = moment.inputs.description
            versions = (
                [scale, prepared, means, reading],
                [scale, prepared, means],
                [scale, prepared],
            )
            return [[Words(" ".join(filter(None, v)), "muted")] for v in (*versions, [scale])]
        trained = cifar_templates()
        settings = [
            setting_text(name, getattr(trained.settings, name))
            for name in ("loss", "learning_rate", "l2")
        ]
        accuracy = f"{percent(trained.test_accuracy)} on test."
        recipe = f"{', '.join(settings)}, {trained.epochs} epochs: {accuracy}"
        warning = Words("Trained earlier on CIFAR-10, not the live run. ", "warm", bold=True)
        return [
            [warning, BREAK, Words(f"{recipe} {scale} {trained.preprocessing}", "muted")],
            [warning, Words(f"{recipe} {scale} {trained.preprocessing}", "muted")],
            [warning, Words(f"{recipe} {scale}", "muted")],
            [warning, Words(f"{accuracy} {scale}", "muted")],
            [warning],
            [Words("Trained earlier, not live.", "warm", bold=True)],
        ]

    def _plan(self, rect: QRectF, look: Look) -> dict[QWidget, QRectF]:
        """Place the parts. The key and the note go beside a strip, and under a grid."""
        line = look.line_height("small") * 1.1
        gap = look.px(14)
        key_height = self.key.sizeHint().height()
        places = dict[QWidget, QRectF]()
        if rect.width() > max(STRIP_ASPECT * rect.height(), look.px(540)):
            aside = cut_right(rect, look.text_px("small") * 19.5, gap)
            aside = centred(aside, aside.width(), key_height + 5 * line)
            key = cut_top(aside, key_height * self._keyed)
        elif rect.width() > look.px(480):
            aside = cut_bottom(rect, 2 * line, look.px(2))
            key = cut_left(aside, look.px(170) * self._keyed, gap * self._keyed)
        else:
            roomy = rect.height() > look.px(150)
            aside = cut_bottom(rect, line * (1 + roomy))
            key = cut_bottom(rect, key_height * (roomy and self._keyed))
        if not key.isEmpty():
            places[self.key] = key
        return places | {self.matrix if self._is_matrix else self.grid: rect, self.about: aside}

    def _pick_row(self, klass: int) -> None:
        if self.options.source == "run":
            self.pick_class(klass)
        else:
            self.set_options(marked=klass)

    def _choose(self, klass: int, column: int | None) -> None:
        # The bundled weights are not the run's, so there is nothing in them to select.
        if self.options.source == "run":
            self.session.select(klass=klass, column=column)


def _looks_different(params: Floats, pictured: Floats) -> bool:
    """Whether some weight has changed visibly. A large model is judged by a sample."""
    columns = slice(0, -1, 1 + params.size // MOST_WEIGHTS_COMPARED)
    new, old = params[:, columns], pictured[:, columns]
    return bool((np.abs(new - old).max(axis=1) > LEAST_CHANGE * np.abs(new).max(axis=1)).any())
