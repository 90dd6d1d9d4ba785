"""The landscape's panel: its options, its captions, and one or two maps."""

import math
from typing import Any

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QBoxLayout, QWidget

from linearlens.engine.explain.landscape import examples_in_full
from linearlens.engine.explain.wording import percent
from linearlens.engine.landscape import Box, Chart, Request
from linearlens.engine.landscape.chart import SURFACES
from linearlens.engine.landscape.note import share_text
from linearlens.engine.landscape.paths import key_of
from linearlens.engine.landscape.views import Pair, free_pair, influential_pair
from linearlens.engine.timeline.moment import Moment
from linearlens.gui.painting.watch import Watch
from linearlens.gui.panels.base import Panel
from linearlens.gui.panels.landscape.captions import caveats_of, keys_of, notes_of, title_of
from linearlens.gui.panels.landscape.chart_loader import ChartLoader
from linearlens.gui.panels.landscape.colour_bar import ColourBar
from linearlens.gui.panels.landscape.gestures import Gestures
from linearlens.gui.panels.landscape.map import MapContent
from linearlens.gui.panels.landscape.options import LARGEST, LandscapeOptions
from linearlens.gui.panels.landscape.picker import PairPicker
from linearlens.gui.panels.landscape.preview import loss_text
from linearlens.gui.panels.landscape.terrain import is_terraced
from linearlens.gui.panels.landscape.trails import Trails
from linearlens.gui.plots.camera import HIGHEST_TILT, LOWEST_TILT, Glide
from linearlens.gui.plots.legend import Legend
from linearlens.gui.session.session import Session
from linearlens.gui.widgets.controls import button
from linearlens.gui.widgets.keys import control_name
from linearlens.gui.widgets.layouts import ACROSS, Stretch, extend, hbox
from linearlens.gui.widgets.option_bar import OptionChoice

GRID_POINTS = 10_000
# The 0-1 loss has sharp edges, so it gets a finer grid. The grid's points are limited, and so is
# their product with the number of examples, which sets the time taken.
MOST_POINTS = 250_000
POINTS_TIMES_EXAMPLES = 50_000_000
# If a map's aspect ratio changes by less than this fraction, its frame is kept.
SAME_SHAPE = 0.03


class LandscapePanel(Panel[LandscapeOptions]):
    """The loss landscape, with the path of gradient descent.

    Hovering previews a point. A click on the path goes to that step, and one elsewhere offers a
    restart.

    Dragging pans, or moves the start of two weights. The wheel, Up and Down zoom. Shift and an
    arrow move the pin, Enter restarts from it, and Delete takes it away. In 3-D,
    dragging turns the surface, as do Ctrl and the arrows.
    """

    help = (
        "This map shows the loss on a 2-D slice through the space of weights, with the path "
        "of gradient descent. Click the path to go back to a step, or the map to restart "
        "there. Drag and scroll to look around. On the 3-D surface, a path that has left the "
        "slice is drawn at its true loss."
    )
    phases = ("update",)
    least_size = (300, 190)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.loader = ChartLoader(session, session.runner(self))
        self.gestures = Gestures(session, self._reframe, self._rotate)
        self.maps = self.gestures.new_map(), self.gestures.new_map()
        self.bars = ColourBar(), ColourBar()
        self.legend = Legend()
        self.restart_button = button(
            "Restart here", "Start a new run from these weights.", self.gestures.restart, "primary"
        )
        self._halves = (QWidget(), QWidget())
        self._trails = Trails()
        self._glide = Glide()
        self._shown = Watch()
        self._captioned = Watch()
        # The inputs that the user's zoom was made on. The zoom is reset when they change.
        self._framed_on: object = None
        # The two trainable weights, if this panel froze the others. Leaving the view unfreezes
        # them.
        self._chosen_pair: Pair | None = None
        self._aspect = 1.0
        self._add_options()
        for half, view, bar in zip(self._halves, self.maps, self.bars, strict=True):
            hbox(Stretch(view), bar, on=half).setSpacing(0)
            bar.restyle()
        extend(self.body, self.legend, Stretch(hbox(*map(Stretch, self._halves))))
        self._halves[1].hide()
        self.restart_button.setParent(self.body_area)
        self.restart_button.hide()

    @property
    def chart(self) -> Chart | None:
        return self.loader.latest.chart if self.loader.latest else None

    def watched(self, moment: Moment) -> None:
        """Redraw on every frame: the path moves between charts, and previews follow the pointer."""

    def draw(self, moment: Moment) -> None:
        if self._framed_on not in (None, moment.inputs):
            self._reframe(None)
        self._arrange(moment)
        request = self._request(moment)
        self.loader.follow(moment, request)
        chart = self.chart
        self.gestures.is_3d = self.options.relief
        self._glide.follow(self.options.camera, bool(chart) and self.gestures.drag != "turn")
        if self._glide.is_moving:
            self.session.redraw()
        if chart is None:
            self.gestures.follow(None, self.gestures.box)
            self._shown.forget()
            self.restart_button.hide()
            self.set_note()
            self.set_small_print(" ")
            for view in self.maps:
                view.show_content(None)
            return
        is_asked = chart.request.view == request.view
        self.gestures.follow(chart, request.box if request.box and is_asked else chart.box)
        if self._captioned.changed(chart, self.look):
            self.set_note(*caveats_of(chart))
            self.set_small_print(*notes_of(chart, self.session.playing))
            self.legend.show_keys(keys_of(chart, self.look))
        self._show_maps(moment, chart)

    def memory(self) -> dict[str, Any]:
        return super().memory() | {
            "charts": self.loader.memory(),
            "aspect": self._aspect,
            "digits": [bar.digits for bar in self.bars],
        }

    def recall(self, memory: dict[str, Any]) -> None:
        super().recall(memory)
        self.loader.recall(memory["charts"])
        self._aspect = memory["aspect"]
        for bar, digits in zip(self.bars, memory["digits"], strict=True):
            bar.digits = digits
            bar.updateGeometry()
        self._framed_on = None

    def values(self) -> dict[str, str | None]:
        """The numbers that a caption can quote.

        `loss` and `accuracy` are those of the current weights, not of their projection onto the
        plane. They are measured on the same examples as the surface.
        """
        chart = self.chart
        here = chart.true_losses.get(key_of(chart.moment.state)) if chart else None
        lowest = chart.loss_grids[0] if chart and not is_terraced(chart.loss_grids[0]) else None
        return {
            "share": share_text(chart.share) if chart and chart.share is not None else None,
            "examples": examples_in_full(chart.examples) if chart else None,
            "loss": loss_text(chart, here[0]) if chart and here else None,
            "accuracy": percent(1 - here[1]) if here else None,
            "lowest": loss_text(chart, lowest.values.min()) if chart and lowest else None,
        }

    def _add_options(self) -> None:
        self.view_choice = OptionChoice(
            "View",
            "The plane that best fits the whole path; one that holds the next step exactly; or "
            "only two weights train, so that the path lies on the surface.",
            {"run": "Whole run", "step": "This step", "weights": "Two weights"},
            lambda: self.options.view,
            self._choose_view,
        )
        self.bar.add(self.view_choice)
        self.switch_3d = self.add_switch(
            "relief",
            "3-D",
            f"Show the loss as height. Drag, or use {control_name()} and the arrows, to turn it.",
        )
        self.choose = self.add_command("Choose…", "Choose the two weights that train.", self._pick)
        self.batch = self.add_switch(
            "on_batch",
            "Batch",
            "Show the loss of the next batch alone. Each step descends a different surface, which "
            "is why the path is noisy.",
        )
        self.surface_choice = self.add_choice(
            "surface",
            "Surface",
            "The 0-1 loss counts mistakes. It is flat between its jumps, so it has no gradient "
            "to follow.",
            {"loss": "Loss", "zero-one": "0-1", "both": "Both"},
        )
        self._release = self.add_command(
            "Train all weights", "Let every weight train again.", self._free_all, in_header=False
        )

    def _arrange(self, moment: Moment) -> None:
        options = self.options
        self.offer(self.choose, options.view == "weights")
        is_sampled = moment.settings.batch_size < len(moment.data.train)
        self.offer(self.batch, options.on_batch or (is_sampled and options.view != "run"))
        self.offer(self._release, moment.settings.trainable is not None)
        alone = options.surface != "both"
        if alone != self._halves[1].isHidden():
            self._halves[1].setVisible(not alone)
            way = ACROSS if alone else QBoxLayout.Direction.BottomToTop
            for half, bar in zip(self._halves, self.bars, strict=True):
                bar.upright = alone
                bar.restyle()
                half.findChild(QBoxLayout).setDirection(way)  # type: ignore[union-attr]

    def _request(self, moment: Moment) -> Request:
        options = self.options
        line = self.look.line_height("small")
        # Estimate the map's area. The real one depends on the ticks, which depend on this request.
        axes = line if options.view == "weights" else 0
        width = max(line, self.maps[0].width() - 3.5 * axes)
        height = max(line, self.maps[0].height() - 2.7 * axes)
        if not math.isclose(width / height, self._aspect, rel_tol=SAME_SHAPE):
            self._aspect = width / height
        aspect = min(8, max(1 / 8, self._aspect))
        span = max(options.span, 1e-9 * max(map(abs, options.centre)), 1 / LARGEST)
        points = GRID_POINTS
        if options.surface != "loss":
            affordable = min(MOST_POINTS, POINTS_TIMES_EXAMPLES // len(moment.data.train))
            points = max(points, min(affordable, round(width * height)))
        return Request(
            view=options.view,
            surfaces=SURFACES if options.surface == "both" else (options.surface,),
            on_batch=options.on_batch,
            box=Box(*options.centre, span, span / aspect)
            if options.span
            else self.gestures.held_box,
            aspect=aspect,
            points=points,
            all_losses=options.relief and bool(moment.others),
        )

    def _show_maps(self, moment: Moment, chart: Chart) -> None:
        gestures = self.gestures
        look = self.look
        glide = self._glide
        preview = gestures.preview
        areas = [view.area for view in self.maps]
        is_moving = glide.is_moving or gestures.drag == "turn"
        assert self.loader.latest is not None
        step = self.session.readout_moment.iteration
        trails = self._trails.of(chart, self.loader.latest.names, moment, step, look)
        # In fast play, skip the repaint until some run has moved by a whole pixel.
        readout_tick = self.session.readout_tick
        pixel = gestures.box.width / areas[0].width()
        place = moment.state if readout_tick is None else self._trails.heads(pixel * look.scale)
        drawn = chart, look, areas, place, readout_tick, moment.branch.changes[-1]
        camera = glide.shown, is_moving, gestures.box
        pointer = gestures.pin, preview and preview.point, gestures.active
        if not self._shown.changed(*drawn, *camera, *pointer):
            return
        for view, bar, terrain in zip(
            self.maps, self.bars, self.loader.latest.terrains, strict=False
        ):
            content = MapContent(
                chart=chart,
                terrain=terrain,
                box=gestures.box,
                is_zoomed=self.options.span > 0,
                camera=glide.shown,
                is_moving=is_moving,
                trails=trails,
                preview=preview if view is gestures.active else None,
                pin=gestures.pin,
                can_drag=gestures.can_drag,
            )
            view.show_content(content)
            space = view.area.height() if bar.upright else view.area.width()
            bar.show_scale(
                title_of(terrain.loss_grid, chart, look, space), terrain.loss_grid, view.area
            )
        self._place_restart_button()

    def _place_restart_button(self) -> None:
        pin = self.gestures.pin
        view = self.gestures.active
        offer = self.restart_button
        offer.setVisible(bool(pin and view and view.space.contains(view.pixel_of(*pin))))
        if pin and view and offer.isVisible():
            at = view.mapTo(self.body_area, view.pixel_of(*pin).toPoint())
            gap = self.look.px(11)
            offer.adjustSize()
            fits = at.x() + gap + offer.width() <= self.body_area.width()
            top = min(
                max(0, at.y() - offer.height() // 2), self.body_area.height() - offer.height()
            )
            offer.move(at.x() + gap if fits else at.x() - gap - offer.width(), top)
            offer.raise_()

    def _reframe(self, box: Box | None) -> None:
        self._framed_on = self.session.moment.inputs if box else None
        # Clip the frame, because a diverged run's can exceed the options' limits.
        wanted = (*box[:2], box.width) if box else (0, 0, 0)
        *centre, span = (min(max(each, -LARGEST), LARGEST) for each in wanted)
        self.set_options(centre=centre, span=span)

    def _rotate(self, turn: float, tilt: float) -> None:
        options = self.options
        if options.relief:
            turn = round(math.remainder(options.turn + turn, 360), 1)
            tilt = round(min(max(options.tilt + tilt, LOWEST_TILT), HIGHEST_TILT), 1)
            self.set_options(turn=turn, tilt=tilt)

    def _choose_view(self, view: str) -> None:
        """Switch views. "Two weights" also freezes all other weights, until the user leaves it."""
        moment = self.session.moment
        if view != self.options.view:
            self._reframe(None)
        self.set_options(view=view, on_batch=self.options.on_batch and view != "run")
        if view == "weights" and not free_pair(moment):
            self._chosen_pair = influential_pair(moment)
            self.session.change(trainable=self._chosen_pair)
            self.session.notify("Only two weights train now. The other views let them all train.")
        elif view != "weights" and self._chosen_pair and self._chosen_pair == free_pair(moment):
            self._free_all()

    def _free_all(self) -> None:
        self._chosen_pair = None
        self.session.change(trainable=None)

    def _pick(self) -> None:
        moment = self.session.moment
        pair = (self.chart and self.chart.framing.pair) or influential_pair(moment)
        picker = PairPicker(self, moment, pair)
        picker.chosen.connect(self._train_pair)
        if not free_pair(moment):
            self._train_pair(pair)
        picker.adjustSize()
        picker.move(
            self.body_area.mapToGlobal(QPoint(max(0, self.body_area.width() - picker.width()), 0))
        )
        picker.show()
        picker.classes[0].setFocus(Qt.FocusReason.PopupFocusReason)

    def _train_pair(self, pair: Pair) -> None:
        if self._chosen_pair or not free_pair(self.session.moment):
            self._chosen_pair = pair
        self._reframe(None)
        self.session.change(trainable=pair)
