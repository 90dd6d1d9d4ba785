"""The runs on a map: each one's path so far, its colour and its name."""

from typing import NamedTuple

import numpy as np

from linearlens.engine.common.arrays import Floats
from linearlens.engine.landscape.chart import Chart, Course, comparable
from linearlens.engine.timeline.moment import Moment
from linearlens.gui.theme.look import Look


class Trail(NamedTuple):
    name: str
    colour: str
    course: Course
    is_racing: bool


class Trails:
    """Keeps each run's path between frames, so that no state is projected onto the plane twice."""

    def __init__(self) -> None:
        self._courses: dict[int, Course] = {}
        self._heads: Floats = np.empty((0, 2))

    def heads(self, reach: float) -> Floats:
        """Each run's current point. The same array is returned until a run has moved by `reach`."""
        heads = np.vstack([course.tail.points[-1:] for course in self._courses.values()])
        if heads.shape != self._heads.shape or (np.abs(heads - self._heads) >= reach).any():
            self._heads = heads
        return self._heads

    def of(
        self, chart: Chart, names: dict[int, str], moment: Moment, step: int, look: Look
    ) -> list[Trail]:
        """The trails, with the current run's last. A lone run is labelled with `step`."""
        racing = {racer.branch.number for racer in moment.racers}
        # Include the racers: while the start is dragged, they are newer than the chart and its
        # names.
        wanted = racing | names.keys()
        others = [b for b in comparable(moment) if b.number in wanted]
        branches = [*others, moment.branch]
        last = self._courses
        self._courses = {b.number: chart.course(moment, b, last.get(b.number)) for b in branches}
        return [
            Trail(
                names.get(branch.number, "") if others else f"step {step:,}",
                look.run_colour(branch.colour),
                self._courses[branch.number],
                branch.number in racing,
            )
            for branch in branches
        ]
