"""Computes charts in the background: a coarse one first, and fewer of them during play."""

import time
from typing import NamedTuple

from linearlens.engine.common.progress import Progress
from linearlens.engine.explain.landscape import path_labels
from linearlens.engine.landscape import Chart, Request, make_chart
from linearlens.engine.timeline.moment import Moment
from linearlens.gui.panels.landscape.terrain import Terrain
from linearlens.gui.session.session import Session
from linearlens.gui.session.tasks import TaskRunner

COARSE_POINTS = 900
# Above this speed, charts are at least SECONDS_BETWEEN apart. The path still moves on every frame.
QUICK_PLAY = 20
SECONDS_BETWEEN = 0.2
# The map of a whole run hardly changes until the run has grown by this factor.
NOTABLE_GROWTH = 1.25
SECONDS_BETWEEN_ALIKE = 0.8
# If a chart took this long, the next in the step view is shown coarse first.
SLOW_SECONDS = 0.12


class Charted(NamedTuple):
    """A chart, with a terrain for each surface, its runs' names and the CPU time that it took."""

    chart: Chart
    terrains: tuple[Terrain, ...]
    names: dict[int, str]
    seconds: float


class LoaderMemory(NamedTuple):
    latest: Charted | None
    asked: tuple[object, object]
    is_rough: bool


class ChartLoader:
    def __init__(self, session: Session, runner: TaskRunner) -> None:
        self.latest: Charted | None = None
        self._session = session
        self._runner = runner
        self._runner.finished.connect(session.redraw)
        self._asked: tuple[object, object] = None, None
        self._asked_at = 0.0
        self._is_rough = self._is_slow = False

    def memory(self) -> LoaderMemory:
        return LoaderMemory(self.latest, self._asked, self._is_rough or self._runner.busy)

    def recall(self, memory: LoaderMemory) -> None:
        """Restore an earlier chart, so that the next ones keep its plane, frame and colours."""
        self._runner.cancel()
        self.latest, self._asked, self._is_rough = memory

    def follow(self, moment: Moment, request: Request) -> None:
        """Ask for a new chart if the latest is out of date or coarse. Call this on every frame."""
        playing = self._session.playing
        if self.latest and self.latest.chart.moment.inputs is not moment.inputs:
            self.latest = None
        branches = (moment.branch, *moment.others)
        frame = moment.inputs, request
        paths = [(b.number, b.length, b.pinned, b.name, b.changes[-1]) for b in branches]
        subject = moment.iteration, paths, playing
        reframed = frame != self._asked[0]
        if not reframed and subject == self._asked[1]:
            if self._is_rough and not self._runner.busy:
                self._ask(moment, request, rough=False)
            return
        too_soon = self._session.speed > QUICK_PLAY and (
            time.perf_counter() < self._asked_at + self._seconds_between(moment)
        )
        # Let a coarse chart finish. Otherwise a drag would keep cancelling it, and none would show.
        waits = self._runner.busy and (self._is_rough or (playing and not reframed))
        if waits or (playing and too_soon and not reframed):
            return
        self._asked = frame, subject
        self._ask(moment, request, reframed or (self._is_slow and request.view == "step"))

    def _seconds_between(self, moment: Moment) -> float:
        """How long fast play may go on showing the latest chart."""
        if self.latest is None:
            return SECONDS_BETWEEN
        chart = self.latest.chart
        charted = chart.moment
        is_alike = (
            chart.request.view == "run"
            and not moment.racers
            and charted.state.change is moment.state.change
            and charted.iteration <= moment.iteration < charted.iteration * NOTABLE_GROWTH
        )
        return SECONDS_BETWEEN_ALIKE if is_alike else SECONDS_BETWEEN

    def _ask(self, moment: Moment, request: Request, rough: bool) -> None:
        session = self._session
        last = self.latest
        playing = session.playing
        points = COARSE_POINTS if rough else request.points
        request = request._replace(points=points, hurried=rough or playing)

        def work(progress: Progress) -> Charted:
            start = time.thread_time()
            # During play the runner waits before it starts, so use the newest moment.
            now = session.moment if playing else moment
            chart = make_chart(now, request, last.chart if last else None, progress)
            terrains = tuple(
                next((t for t in (last.terrains if last else ()) if t.shows(loss_grid)), None)
                or Terrain(loss_grid, progress)
                for loss_grid in chart.loss_grids
            )
            return Charted(chart, terrains, path_labels(chart), time.thread_time() - start)

        def done(result: Charted) -> None:
            self.latest = result
            if not request.hurried:
                self._is_slow = result.seconds > SLOW_SECONDS

        self._asked_at = time.perf_counter()
        self._is_rough = rough
        title = None if playing or rough else "Mapping the landscape"
        self._runner.request(work, done, interrupt=rough or not playing, title=title)
