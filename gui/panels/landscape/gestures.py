"""What the pointer and the keys do on a map."""

from collections.abc import Callable
from functools import partial
from typing import Literal

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QKeyEvent

from linearlens.engine.common.arrays import Floats
from linearlens.engine.landscape import Box, Chart
from linearlens.engine.landscape.views import free_pair
from linearlens.gui.painting.watch import Watch
from linearlens.gui.panels.landscape.map import Map, turn_of
from linearlens.gui.panels.landscape.preview import PointPreview, preview_of_spot, preview_of_step
from linearlens.gui.plots.marks import distances_to_line
from linearlens.gui.session.session import Session
from linearlens.gui.widgets.keys import direction_of, is_delete, is_enter, is_shifted
from linearlens.gui.widgets.pointer import Shape, Target

# How near the pointer must be to the path, and to its start, in pixels at scale 1.
REACH = 9
START_REACH = 14
# A key moves the pin by this fraction of the frame's width.
KEY_STRIDE = 0.04
# The degrees of turn for a key, and for each pixel of a drag.
KEY_TURN = 10
DRAG_TURN = 0.4


class Gestures:
    """Handles the pointer and the keys for the panel's maps.

    `reframe` is called with the box that the user has zoomed or panned to, or with None to follow
    the path again. `rotate` is called with degrees to add to the 3-D view's turn and tilt.

    A click on the map only places a `pin`, which marks where a restart would begin. So a stray
    click or a double click never restarts the run.
    """

    def __init__(
        self,
        session: Session,
        reframe: Callable[[Box | None], None],
        rotate: Callable[[float, float], None],
    ) -> None:
        self._session = session
        self._reframe = reframe
        self._rotate = rotate
        self.chart: Chart | None = None
        self.box = Box(0, 0, 1, 1)
        self.is_3d = False
        self.pin: tuple[float, float] | None = None
        self.active: Map | None = None
        self.drag: Literal["start", "pan", "turn"] | None = None
        self._preview: PointPreview | None = None
        self._previewed = Watch()
        self._dragged_to = QPointF()
        self._resume = False

    def new_map(self) -> Map:
        view = Map()
        view.target_at = partial(self._target_at, view)
        view.hovered.connect(partial(self._hover, view))
        view.navigation.moved.connect(partial(self._adopt_view, view))
        view.key_pressed.connect(partial(self._key, view))
        return view

    def follow(self, chart: Chart | None, box: Box) -> None:
        if not (chart and self.chart and chart.plane is self.chart.plane):
            self.pin = None
        self.chart = chart
        self.box = box

    @property
    def held_box(self) -> Box | None:
        """The frame to hold still while the start is dragged, or None at any other time."""
        return self.box if self.drag == "start" else None

    @property
    def can_drag(self) -> bool:
        return bool(self.chart and self.chart.framing.pair and free_pair(self.chart.moment))

    @property
    def preview(self) -> PointPreview | None:
        """The preview of the pin or, with no pin, of the point under the pointer."""
        chart = self.chart
        view = self.active
        if not (chart and view) or self.drag:
            return None
        pixel = None if self.pin else view.hovered_at
        point = self.pin if pixel is None else view.point_at(pixel)
        index = None if pixel is None else self._step_near(view, pixel)
        if self._previewed.changed(chart, point, index):
            if index is not None:
                self._preview = preview_of_step(chart, index)
            else:
                self._preview = preview_of_spot(chart, *point) if point else None
        return self._preview

    def restart(self) -> None:
        if self.chart and self.pin:
            self._session.restart_from(self.chart.plane.at(*self.pin))
            self.pin = None
            self._session.redraw()

    def _adopt_view(self, view: Map) -> None:
        """Make a map's zoom the frame of the whole panel."""
        if self.chart and view.navigation.is_zoomed:
            self.box = Box.around(np.transpose(view.view.viewRange()))
            self._reframe(self.box)
        else:
            self._reframe(None)

    def _track_pixels(self, view: Map) -> Floats:
        paths = view.paths
        if not (paths and self.chart):
            return np.empty((0, 2))
        return paths.view.pixels(paths.points_of(self.chart.track))

    def _step_near(self, view: Map, pixel: QPointF) -> int | None:
        """The index of the nearest state of the chart's track, if the pixel is on the path."""
        pixels = self._track_pixels(view)
        if not (len(pixels) and self.chart and self.chart.leads_to(self._session.moment)):
            return None
        return nearest_on_path(pixels, np.array(pixel.toTuple()), view.look.px(REACH))

    def _target_at(self, view: Map, pixel: QPointF) -> Target | None:
        if not (self.chart and view.paths):
            return None
        index = self._step_near(view, pixel)
        move = self._turn if self.is_3d else self._pan
        cursor = Shape.OpenHandCursor if self.is_3d else Shape.CrossCursor
        from_start = np.abs(self._track_pixels(view)[0] - pixel.toTuple()).sum()
        if self.can_drag and from_start <= view.look.px(START_REACH):
            index = 0
            move = self._move_start
            cursor = Shape.SizeAllCursor
        elif index is not None:
            cursor = Shape.PointingHandCursor
        step = None if index is None else int(self.chart.track.iterations[index])

        def press() -> None:
            self._dragged_to = pixel

        def drag(to: QPointF) -> None:
            move(view, to)
            self._dragged_to = to

        return Target(None, press, drag, partial(self._release, view, pixel, step), cursor)

    def _hover(self, view: Map, pixel: QPointF | None) -> None:
        if pixel is not None and not self.pin:
            self.active = view
        self._session.redraw()

    def _move_start(self, view: Map, to: QPointF) -> None:
        if not self.drag:
            # Pause during the drag. Otherwise each move would leave behind a branch of a few steps.
            self.drag = "start"
            self._resume = self._session.playing
            self._session.pause()
        if self.chart and (point := view.point_at(to)):
            self._session.restart_from(self.chart.plane.at(*self.box.nearest(*point)))

    def _pan(self, view: Map, to: QPointF) -> None:
        self.drag = "pan"
        view.pan_by(to - self._dragged_to)

    def _turn(self, view: Map, to: QPointF) -> None:
        self.drag = "turn"
        moved = (to - self._dragged_to) * (DRAG_TURN / view.look.scale)
        self._rotate(-moved.x(), moved.y())

    def _release(self, view: Map, pixel: QPointF, step: int | None) -> None:
        drag = self.drag
        self.drag = None
        if drag == "start" and self._resume:
            self._session.play()
        elif not drag:
            if step is not None:
                self._go_to(step)
            self.pin = view.point_at(pixel) if step is None and not self.pin else None
            self.active = view
        self._session.redraw()

    def _go_to(self, iteration: int) -> None:
        """Go to a step, training first if the run has not reached it yet."""
        moment = self._session.moment
        if iteration > moment.branch.length:
            self._session.step(iteration - moment.iteration)
        else:
            self._session.seek(iteration)

    def _key(self, view: Map, event: QKeyEvent) -> None:
        move = direction_of(event)
        if turn := turn_of(event):
            self._rotate(-KEY_TURN * turn[0], -KEY_TURN * turn[1])
        elif move and is_shifted(event):
            a, b = self.pin or self.box[:2]
            stride = KEY_STRIDE * self.box.width
            self.pin = (a + move[0] * stride, b + move[1] * stride)
            self.active = view
            if not self.box.inside(np.array([self.pin])).all():
                view.navigation.pan(
                    move[0] * stride / self.box.width, move[1] * stride / self.box.height
                )
        elif move and move[1]:
            view.navigation.zoom(move[1], QPointF(*self.pin) if self.pin else None)
        elif is_enter(event):
            self.restart()
        elif is_delete(event):
            self.pin = None
        else:
            return
        event.accept()
        self._session.redraw()


def nearest_on_path(pixels: Floats, at: Floats, reach: float) -> int | None:
    """The index of the nearer end of the segment nearest to `at`, if that is within `reach`."""
    (distances,), (shares,) = distances_to_line(pixels, at[None])
    best = int(distances.argmin())
    return best + round(float(shares[best])) if distances[best] <= reach else None
