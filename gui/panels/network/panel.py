"""The network panel. It is live if the run uses the network, and otherwise shows stored results."""

from functools import partial
from typing import Literal

from pydantic import Field

from linearlens.engine.analysis.activation_maps import inputs_by_place, score_places
from linearlens.engine.analysis.feature_comparison import (
    COMPARED,
    Comparison,
    compare_features,
    most_varied_channels,
    stored_figures,
)
from linearlens.engine.common.arrays import Floats, Pixels
from linearlens.engine.common.progress import Progress
from linearlens.engine.explain.wording import fixed, percent
from linearlens.engine.features.pretrained import Pretrained
from linearlens.engine.model.inputs import Inputs
from linearlens.engine.timeline.moment import Moment
from linearlens.gui.panels.base import Panel, PanelOptions
from linearlens.gui.panels.network.accuracies import Accuracies, AccuraciesFigure
from linearlens.gui.panels.network.layers import Layers, LayersFigure
from linearlens.gui.panels.shared.prediction import Prediction
from linearlens.gui.panels.shared.subject import browse, photograph, subject_of
from linearlens.gui.session.background import Background
from linearlens.gui.session.session import Session
from linearlens.gui.widgets.controls import set_shown
from linearlens.gui.widgets.keys import up_and_down_keys
from linearlens.gui.widgets.layouts import Stretch, extend

NETWORK = COMPARED[-1]


class NetworkOptions(PanelOptions):
    view: Literal["layers", "accuracy"] = Field(
        "layers",
        description="The network's layers, or the accuracy on pixels, HOG and its features.",
    )
    map: bool = Field(False, description="Lay the class activation map over the image.")
    shown: int = Field(3, ge=0, le=3, description="How many of the accuracies are revealed.")


class NetworkPanel(Panel[NetworkOptions]):
    """Click a score to pick its class. Up and Down change the image, if the figure is live."""

    help = (
        "A neural network's last layer is a linear classifier. Here the layers before it were "
        "trained earlier and are frozen, and their outputs are the classifier's features."
    )
    least_size = (360, 260)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        views = {"layers": "Layers", "accuracy": "Accuracy"}
        self.add_choice("view", "View", "The network itself, or what it gains.", views)
        self._map_switch = self.add_switch("map", "Map", "Where in the image the score comes from.")
        tip = "Train on the network’s features, with the run’s own images."
        self.go_live = self.add_command("Go live", tip, self._go_live)
        self.layers = LayersFigure(self._pick)
        self.layers.keys = up_and_down_keys(partial(browse, session))
        self.accuracies = AccuraciesFigure()
        extend(self.body, Stretch(self.layers), Stretch(self.accuracies))
        self.accuracies.hide()
        self._traced: Background[tuple[Layers, Floats]] = self.background()
        self._compared: Background[Comparison] = self.background()
        stored = stored_figures()
        self._stored = Layers(photograph("photo"), stored.stages, stored.channels, stored.x)
        self._stored_class: int | None = None
        self._is_live = False

    def draw(self, moment: Moment) -> None:
        feature = moment.inputs.feature
        shows_layers = self.options.view == "layers"
        self._is_live = isinstance(feature, Pretrained) and (
            feature.has_weights or not shows_layers
        )
        self.offer(self.go_live, moment.data.is_images and not self._is_live)
        self.offer(self._map_switch, shows_layers)
        set_shown(self.layers, shows_layers)
        set_shown(self.accuracies, not shows_layers)
        if not shows_layers:
            self._draw_accuracies(moment)
        elif self._is_live:
            self._draw_live_layers(moment)
        else:
            stored = stored_figures()
            self.set_note(
                "Stored figure, not the live run: the last layer was trained earlier on CIFAR-10.",
                "Stored figure, not the live run.",
            )
            self._show_layers(
                self._stored, stored.maps, stored.class_names, None, self._stored_class
            )

    def values(self) -> dict[str, str | None]:
        stored = stored_figures().comparison.accuracies
        values: dict[str, str | None] = {
            f"stored_{name}": percent(accuracy or 0, 0)
            for name, accuracy in zip(COMPARED, stored, strict=True)
        }
        values |= dict.fromkeys(("class", "score"))
        if self.layers.content and (prediction := self.layers.prediction):
            klass = prediction.classes[0] if prediction.picked is None else prediction.picked
            values |= {
                "class": prediction.names[klass],
                "score": fixed(prediction.scores[0, klass]),
            }
        return values

    def _draw_accuracies(self, moment: Moment) -> None:
        live = None
        if self._is_live and len(moment.data.val):
            live = self._compared.ask(partial(compare_features, moment.inputs), (moment.inputs,))
        self.set_note(
            "Validation accuracy of the softmax classifier. Stored figures were measured earlier.",
            "Validation accuracy",
        )
        stored = stored_figures().comparison
        self.accuracies.show_content(Accuracies(stored, live, self.options.shown))

    def _draw_live_layers(self, moment: Moment) -> None:
        subject = subject_of(self.session)
        trace = partial(_traced, moment.inputs, subject.image)
        self.set_note(f"Live. {subject.title}.", "Live")
        if traced := self._traced.ask(trace, (moment.inputs, subject)):
            layers, places = traced
            maps = score_places(places, moment.params)
            picked = self.session.selection.klass
            self._show_layers(layers, maps, moment.data.class_names, subject.label, picked)
        else:
            self.layers.show_content(None)

    def _show_layers(
        self, layers: Layers, maps: Floats, names: list[str], label: int | None, picked: int | None
    ) -> None:
        figure = self.layers
        figure.prediction = Prediction(maps.mean(axis=(1, 2))[None], names, label, picked)
        klass = figure.prediction.classes[0] if picked is None else picked
        if self.options.map or figure.map is not None:
            figure.map = maps[klass] if self.options.map else None
            figure.update()
        figure.show_content(layers)
        figure.update_live()

    def _pick(self, klass: int) -> None:
        if self._is_live:
            self.pick_class(klass)
        else:
            self._stored_class = klass
            self.refresh()

    def _go_live(self) -> None:
        if self.session.moment.inputs.feature.is_pretrained:
            self.session.weights_asked.emit(NETWORK, self.refresh)
        else:
            self.session.change(features=NETWORK)


def _traced(inputs: Inputs, image: Pixels, progress: Progress) -> tuple[Layers, Floats]:
    """Run an image through the network.

    Returns its activations, and the classifier's input at each position of the last feature map.
    """
    assert isinstance(inputs.feature, Pretrained)
    stages = inputs.feature.activations(inputs.data, image)
    places = inputs_by_place(inputs, image)
    layers = Layers(
        inputs.data.derived.sharpest(image),
        [most_varied_channels(stage) for stage in stages],
        [stage.shape[2] for stage in stages],
        places.mean(axis=(0, 1)),
    )
    return layers, places
