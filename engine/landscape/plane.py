"""A plane in the space of weights, and a rectangle on it."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple, Self

import numpy as np

from linearlens.engine.common.arrays import Array, Floats, seeded
from linearlens.engine.landscape.blocks import blocks, dot, norm, plane_dtype

# A direction is skipped as nearly parallel to the earlier ones if its orthogonal component is less
# than this fraction of its length.
LEAST_NEW = 1e-3


@dataclass(frozen=True, eq=False)
class Plane:
    """A plane. `basis` stacks its origin and two orthonormal directions, u and v."""

    basis: Floats

    @classmethod
    def along(cls, origin: Floats, directions: Iterable[Floats]) -> Self:
        """The plane spanned by the first two independent directions, found by Gram-Schmidt.

        If there are fewer than two, random directions make up the rest.
        """
        random = (seeded(seed).standard_normal(origin.shape) for seed in range(9))
        basis = np.empty((3, *origin.shape), plane_dtype(origin))
        found = 1
        basis[0] = origin
        for direction in chain(directions, random):
            new = basis[found]
            new[:] = direction
            del direction  # The next may be made on demand, and is as large as the weights.
            length = norm(new)
            for axis in basis[1:found]:
                new -= dot(axis, new) * axis
            if (left := norm(new)) > LEAST_NEW * length:
                new /= left
                found += 1
            if found == 3:
                break
        return cls(basis)

    def at(self, a: float, b: float) -> Floats:
        """The (K, D + 1) parameters at a point."""
        params: Floats = self.basis[0] + a * self.basis[1] + b * self.basis[2]
        return params

    def project(self, direction: Floats) -> Floats:
        """The (a, b) of a direction's projection onto the plane."""
        return np.array([dot(axis, direction) for axis in self.basis[1:]])

    def locate(self, params: Floats) -> tuple[float, float, float]:
        """The nearest point (a, b), and the distance from it."""
        flat = params.ravel()
        basis = self.basis.reshape(3, -1)
        place = np.zeros(2)
        squares = 0.0
        for part in blocks(flat):
            place += basis[1:, part] @ np.subtract(flat[part], basis[0, part], dtype=float)
        for part in blocks(flat):
            offset = np.subtract(flat[part], basis[0, part], dtype=float) - place @ basis[1:, part]
            squares += float(offset @ offset)
        return float(place[0]), float(place[1]), float(np.sqrt(squares))


class Box(NamedTuple):
    """A rectangle, by its centre and its sides."""

    a: float
    b: float
    width: float
    height: float

    @classmethod
    def around(cls, points: Floats) -> Self:
        low, high = points.min(axis=0), points.max(axis=0)
        return cls(*map(float, (*(low + high) / 2, *(high - low))))

    @property
    def ranges(self) -> tuple[tuple[float, float], tuple[float, float]]:
        """The box's (left, right) and (bottom, top)."""
        across, up = self.width / 2, self.height / 2
        return (self.a - across, self.a + across), (self.b - up, self.b + up)

    def nearest(self, a: float, b: float) -> tuple[float, float]:
        """The point of the box that is nearest to (a, b)."""
        (left, right), (bottom, top) = self.ranges
        return min(max(a, left), right), min(max(b, bottom), top)

    def shaped(self, aspect: float) -> "Box":
        """The smallest box around this one that is `aspect` times as wide as it is high."""
        width = max(self.width, self.height * aspect)
        return Box(self.a, self.b, width, width / aspect)

    def zoomed(self, factor: float, about: tuple[float, float] | None = None) -> "Box":
        """This box at `factor` times the size, with the point `about` staying where it is."""
        a, b = about or (self.a, self.b)
        centre = a + (self.a - a) * factor, b + (self.b - b) * factor
        return Box(*centre, self.width * factor, self.height * factor)

    def moved(self, along: float, across: float) -> "Box":
        return Box(self.a + along, self.b + across, self.width, self.height)

    def inside(self, points: Floats) -> Array:
        """Which of some (n, 2) points are within the box."""
        within: Array = np.all(2 * np.abs(points - self[:2]) <= self[2:], axis=1)
        return within

    def grid(self, points: int) -> tuple[Floats, Floats]:
        """The two axes of a grid that has square cells and about `points` points in all."""
        columns = np.clip(np.sqrt(points * self.width / self.height), 3, points / 3)
        return (
            self.a + self.width * np.linspace(-0.5, 0.5, round(columns)),
            self.b + self.height * np.linspace(-0.5, 0.5, round(points / columns)),
        )
