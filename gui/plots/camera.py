"""The camera of a 3-D view, and its projection of points onto the screen."""

import math
import time
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF

from linearlens.engine.common.arrays import Floats

LOWEST_TILT, HIGHEST_TILT = 10, 90
GLIDE_SECONDS = 0.55
# The surface's height, on a floor of area 1.
HEIGHT = 0.55
# To fill its space, the picture may be stretched by up to this factor in one direction.
MOST_STRETCH = 1.5
FLOOR = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)], float)
UP = np.array([0, 0, 1.0])
CEILING = FLOOR + UP


class Camera(NamedTuple):
    """The viewpoint of a 3-D picture. `turn` and `tilt` are in degrees.

    `lift` goes from 0 for the flat map to 1 for the 3-D view.
    """

    lift: float = 0
    turn: float = 0
    tilt: float = HIGHEST_TILT

    def projection(self, flat: QRectF, space: QRectF, tops: Floats = CEILING) -> "Projection":
        """The projection for this camera.

        The flat map fills the rectangle `flat`. In 3-D, the floor and the points `tops` just fit in
        `space`.
        """
        turn, tilt = math.radians(self.turn), math.radians(self.tilt)
        side = math.sqrt(flat.width() / flat.height())
        across = np.array([math.cos(turn), math.sin(turn), 0])
        away = np.array([-math.sin(turn), math.cos(turn), 0])
        down = -away * math.sin(tilt) - UP * math.cos(tilt)
        matrix = np.array([across, down]) * (side, 1 / side, HEIGHT)
        start, end = (np.array(rect.getCoords()).reshape(2, 2) for rect in (flat, space))
        first, last = start + (end - start) * self.lift
        seen = np.vstack([FLOOR, tops]) @ matrix.T
        low, high = seen.min(axis=0), seen.max(axis=0)
        zooms = (last - first) / (high - low)
        zooms = np.minimum(zooms, MOST_STRETCH * zooms.min())
        return Projection(matrix * zooms[:, None], (first + last - (low + high) * zooms) / 2)


class Projection(NamedTuple):
    """A parallel projection of the unit cube, whose floor is the flat map."""

    matrix: Floats
    origin: Floats

    def pixels(self, places: Floats) -> Floats:
        """Project (N, 3) points of the cube to (N, 2) pixel positions."""
        pixels: Floats = places @ self.matrix.T + self.origin
        return pixels

    def sight_lines(self, columns: Floats) -> tuple[Floats, Floats]:
        """The near and far ends of the line on the floor that projects to each pixel column."""
        normal = self.matrix[0, :2]
        # The small offset stops a line from being parallel to an edge, and dividing by zero.
        away = np.array([-normal[1], normal[0]]) / np.hypot(*normal) + 1e-9
        through = (columns - self.origin[0])[:, None] * normal / (normal @ normal)
        crossings = np.array([-through / away, (1 - through) / away])
        near, far = crossings.min(axis=0).max(axis=1), crossings.max(axis=0).min(axis=1)
        ends = (through + np.array([near, far])[:, :, None] * away).clip(0, 1)
        return ends[0], ends[1]


class Glide:
    """Animates the camera, `shown`, toward each new target."""

    def __init__(self) -> None:
        self.shown = self._start = self._target = Camera()
        self._started_at = -math.inf

    @property
    def is_moving(self) -> bool:
        return self.shown != self._target

    def follow(self, target: Camera, eased: bool) -> None:
        """Advance `shown` toward the target or, if not `eased`, jump to it. Call it each frame."""
        now = time.perf_counter()
        if target != self._target:
            # Turn whichever way round is shorter.
            turn = target.turn + math.remainder(self.shown.turn - target.turn, 360)
            self._start = self.shown._replace(turn=turn)
            self._target = target
            self._started_at = now
        if not eased:
            self._started_at = -math.inf
        left = 1 - (now - self._started_at) / GLIDE_SECONDS
        # Cubic ease-out. A held key keeps restarting the animation, so a slow start would stall.
        share = max(0.0, left) ** 3
        pairs = zip(self._start, target, strict=True)
        self.shown = Camera(*(end + (start - end) * share for start, end in pairs))
