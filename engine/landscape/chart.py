"""Everything that a picture of the landscape shows, worked out for one moment.

Each chart is made from the one before. That keeps the plane, the frame and the colours steady, and
lets unchanged results be reused. A state's "true" loss is the loss at its own weights, which may
lie off the plane, so it can differ from the surface below it.
"""

from bisect import bisect_left
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from linearlens.engine.common import checks
from linearlens.engine.common.arrays import Floats
from linearlens.engine.common.progress import Progress, in_stages, portion, silent
from linearlens.engine.landscape.cache import Cache, Entries
from linearlens.engine.landscape.examples import (
    LASTING_SCORES,
    PATIENT_SCORES,
    QUICK_SCORES,
    Examples,
)
from linearlens.engine.landscape.extent import home_box
from linearlens.engine.landscape.note import Note, plane_note
from linearlens.engine.landscape.paths import Key, Track, key_of, look_ahead, with_early_steps
from linearlens.engine.landscape.plane import Box, Plane
from linearlens.engine.landscape.plane_loss import LossOnPlane, scores_at
from linearlens.engine.landscape.scale import BENDS, Scale
from linearlens.engine.landscape.views import VIEWS, Framing, free_pair, share_held
from linearlens.engine.timeline.moment import BranchView, Moment

# The kinds of surface, in the order in which `Examples.loss_and_error` gives their values.
SURFACES = ("loss", "zero-one")


class Request(NamedTuple):
    """What `make_chart` should chart.

    Args:
        view: "run" for the whole path, "step" for the next step, or "weights" for two weights.
        surfaces: One or both of "loss" and "zero-one".
        on_batch: Whether to compute the surfaces on the next batch alone.
        box: The user's own frame. It also stops the whole run's plane from being refitted.
        aspect: The width of the picture over its height.
        points: About how many points the grid has.
        hurried: Whether a plane that changes with every step should use only a small sample.
        all_losses: Whether to find the true losses along the other runs too.

    Example:
        >>> Request(view="weights", points=400).surfaces
        ('loss',)
    """

    view: str = "run"
    surfaces: tuple[str, ...] = ("loss",)
    on_batch: bool = False
    box: Box | None = None
    aspect: float = 1.6
    points: int = 10_000
    hurried: bool = False
    all_losses: bool = False


class LossGrid(NamedTuple):
    """One surface as (len(a), len(b)), and its true value at each state of the chart's track."""

    surface: str
    values: Floats
    on_path: Floats
    scale: Scale


class Other(NamedTuple):
    """Another run that is drawn on the chart, and its path."""

    branch: BranchView
    track: Track


class Course(NamedTuple):
    """A branch's path up to the present, which may be later than its chart.

    The path is the first `settled` states of the chart's `track`, followed by those of `tail`.
    """

    track: Track
    settled: int
    tail: Track

    @property
    def velocity(self) -> Floats:
        """The movement per step in (a, b), averaged between the last two states."""
        times = np.append(self.track.iterations[: self.settled], self.tail.iterations)
        points = np.vstack([self.track.points[: self.settled], self.tail.points])
        if not len(times) or times[0] == times[-1]:
            return np.zeros(2)
        before = np.searchsorted(times, times[-1]) - 1
        velocity: Floats = (points[-1] - points[before]) / (times[-1] - times[before])
        return velocity


class PlanePoint(NamedTuple):
    """A point of the plane, with its loss and accuracy on the chart's examples."""

    params: Floats
    loss: float
    accuracy: float


@dataclass(frozen=True, eq=False)
class Chart:
    """One moment's landscape.

    `home` is the default frame, around the path. The surfaces cover `box`, on a grid with the axes
    `a` and `b`, and are computed on `examples`: the next batch, or else `sample`, a fixed sample of
    the training split. `scores` is (3, N, K), as in `surface.py`. `share` is the fraction of the
    path's variance that lies in the plane.
    """

    moment: Moment
    request: Request
    framing: Framing
    examples: Examples
    sample: Examples
    scores: Floats
    home: Box
    box: Box
    a: Floats
    b: Floats
    loss_grids: tuple[LossGrid, ...]
    track: Track
    true_losses: dict[Key, tuple[float, float]]
    share: float | None
    others: tuple[Other, ...]
    # The nearest minimum of the loss as (1, 2), in the view of two weights.
    minimum: Floats | None
    # The results that the next chart may reuse.
    cached: Entries

    @property
    def plane(self) -> Plane:
        return self.framing.plane

    @property
    def plane_note(self) -> Note:
        return plane_note(self.framing, self.moment, self.share, not self.sample.is_whole)

    def point_at(self, a: float, b: float) -> PlanePoint:
        params = self.plane.at(a, b)
        scores = scores_at(self.scores, a, b)
        loss, errors = self.examples.loss_and_error(scores, params, self.moment.settings)
        return PlanePoint(params, loss, 1 - errors)

    def losses_on(self, track: Track, surface: str) -> Floats:
        """Each state's true "loss" or "zero-one" value, or NaN where it was not computed."""
        if track not in self._track_losses:
            pairs = [self.true_losses.get(key_of(s), (np.nan, np.nan)) for s in track.states]
            self._track_losses[track] = np.reshape(pairs, (-1, len(SURFACES)))
        return self._track_losses[track][:, SURFACES.index(surface)]

    @cached_property
    def _track_losses(self) -> dict[Track, Floats]:
        return {}

    def leads_to(self, moment: Moment) -> bool:
        """Whether the chart's track is the beginning of that moment's path."""
        return moment.inputs is self.moment.inputs and _begins(self.moment.branch, moment.branch)

    def course(self, moment: Moment, branch: BranchView, last: Course | None = None) -> Course:
        """A branch's path up to `moment`. Passing the `last` result saves projecting it again."""
        nothing = Track.of(self.plane, ())
        if self.framing.step or moment.inputs is not self.moment.inputs:
            return Course(nothing, 0, nothing)
        then = self.moment.branch
        track = self.track
        if branch is not moment.branch or branch.race:
            others = ((other.branch, other.track) for other in self.others)
            then, track = next((o for o in others if o[0].number == branch.number), (then, track))
        state = moment.state_of(branch)
        settled = 0
        if _begins(then, branch):
            settled = int(np.searchsorted(track.iterations, state.iteration, side="right"))
        after = track.iterations[settled - 1] if settled else -1
        first, end = (
            bisect_left(branch.path, t, key=lambda s: s.iteration)
            for t in (after + 1, state.iteration)
        )
        tail = Track.of(self.plane, (*branch.path[first:end], state), last.tail if last else None)
        is_exact = self.framing.pair and free_pair(moment) and not track.places[:, 2].any()
        return Course(track, settled, tail.on_plane() if is_exact else tail)


def make_chart(
    moment: Moment,
    request: Request | None = None,
    last: Chart | None = None,
    progress: Progress = silent,
) -> Chart:
    """Choose a plane of weights for one moment of a run, and compute the loss over it.

    Args:
        moment: The run as it stands, from `Run.moment`.
        request: Which view to chart, and how finely. Without one, it is the whole run.
        last: The previous chart. The new one keeps its plane, frame and colours while they suit.
        progress: Called now and then with the fraction that is done.

    Example:
        >>> from linearlens.engine import Run, load_dataset
        >>> run = Run(load_dataset("blobs"))
        >>> chart = make_chart(run.moment(), Request(view="step"))
        >>> chart.plane_note.full
        'The step lies exactly in this plane'
    """
    settings = checks.instance(moment, "moment", Moment).settings
    request = Request() if request is None else _checked(request)
    checks.function(progress, "progress")
    if last is not None and checks.instance(last, "last", Chart).moment.inputs is not moment.inputs:
        last = None
    cache = Cache(last.cached if last else {})
    if last and last.request.view != request.view:
        last = None

    sample, examples = _examples(moment, request, cache)
    framing = _framing(moment, request, sample, last, portion(progress, 0, 0.2))
    loss = LossOnPlane(framing.plane, examples, settings, cache)
    scores = loss.scores(portion(progress, 0.2, 0.3))
    track, others = _tracks(moment, framing, last, portion(progress, 0.3, 0.3))
    projected = [other.track for other in others if other.track.places[:, 2].any()]
    measured = [track, *projected] if request.all_losses else [track]
    true_losses = loss.true_losses(measured, portion(progress, 0.3, 0.45))
    minimum = loss.minimum(sample, portion(progress, 0.45, 0.5)) if framing.pair else None
    home = _home(request, framing, track, others, minimum, scores, last)
    box = request.box or home
    a, b = box.grid(request.points)

    loss_grids = []
    for surface, stage in in_stages(request.surfaces, portion(progress, 0.5, 1)):
        values = loss.on_grid(surface, box, request.points, stage)
        column = SURFACES.index(surface)
        on_path = np.array([true_losses[key_of(state)][column] for state in track.states])
        scale = _colour_scale(surface, values, on_path[box.inside(track.points)], last)
        loss_grids.append(LossGrid(surface, values, on_path, scale))

    path = moment.branch.path if moment.branch.length else moment.branch.path + framing.ahead
    return Chart(
        moment=moment,
        request=request,
        framing=framing,
        examples=examples,
        sample=sample,
        scores=scores,
        home=home,
        box=box,
        a=a,
        b=b,
        loss_grids=tuple(loss_grids),
        track=track,
        true_losses=true_losses,
        share=share_held(framing.plane, path) if request.view == "run" else None,
        others=others,
        minimum=minimum,
        cached=cache.entries,
    )


def comparable(moment: Moment) -> list[BranchView]:
    """The other branches whose weights mean the same as the current one's."""
    key = moment.settings.inputs_key
    return [other for other in moment.others if other.changes[0].settings.inputs_key == key]


def _begins(then: BranchView, now: BranchView) -> bool:
    """Whether `now` is the branch `then`, or a continuation of it."""
    kept = tuple(change for change in now.changes if change.iteration <= then.length)
    return kept == then.changes and now.length >= then.length


def _affordable_scores(moment: Moment, request: Request) -> int:
    """How many scores this chart may compute.

    While only two weights train, their plane stays still, so it is worth using every example.
    """
    if request.view == "weights" and free_pair(moment):
        return LASTING_SCORES
    return QUICK_SCORES if request.view == "run" or request.hurried else PATIENT_SCORES


def _checked(request: Request) -> Request:
    checks.one_of(checks.instance(request, "request", Request).view, "view", VIEWS)
    for surface in checks.items(request.surfaces, "surfaces"):
        checks.one_of(surface, "Each of surfaces", SURFACES)
    if request.box is not None:
        checks.finite_array(checks.instance(request.box, "box", Box), "box")
    checks.number(request.aspect, "aspect", 1e-4, 1e4)
    checks.whole_number(request.points, "points", 9, 10_000_000)
    return request


def _tracks(
    moment: Moment, framing: Framing, last: Chart | None, progress: Progress
) -> tuple[Track, tuple[Other, ...]]:
    """This branch's track, and those of the branches beside it."""
    if framing.step:
        return Track.of(framing.plane, framing.step), ()
    earlier = {other.branch.number: other.track for other in last.others} if last else {}
    earlier |= {last.moment.branch.number: last.track} if last else {}

    def track_of(branch: BranchView) -> Track:
        progress(0)
        known = earlier.get(branch.number)
        states = {key_of(state): state for state in known.states} if known else {}
        track = Track.of(framing.plane, with_early_steps(moment.inputs, branch, states), known)
        track = track.through([moment.state_of(branch)], known)
        exact = track.on_plane()
        return exact if framing.pair and free_pair(moment) and exact.states else track

    others = tuple(Other(branch, track_of(branch)) for branch in comparable(moment))
    return track_of(moment.branch), others


def _examples(moment: Moment, request: Request, cache: Cache) -> tuple[Examples, Examples]:
    """The sample of the training split, and the examples that the surfaces are computed on.

    If the rows have not changed, the previous `Examples` object is returned. Cache keys compare it
    by identity, so the results that depend on it are reused.
    """
    fresh = Examples.sample(moment.inputs, _affordable_scores(moment, request))
    sample = cache.get("sample", fresh.rows.tobytes(), lambda: fresh)
    if not request.on_batch:
        return sample, sample
    batch = Examples(moment.inputs, moment.next_batch, is_batch=True)
    return sample, cache.get("batch", batch.rows.tobytes(), lambda: batch)


def _framing(
    moment: Moment, request: Request, sample: Examples, last: Chart | None, progress: Progress
) -> Framing:
    """The view's plane. In the "run" view, it is kept while the user has panned or zoomed."""
    if last and request.box and request.view == "run":
        ahead = look_ahead(moment.inputs, moment.branch.path[-1], last.framing.ahead)
        return replace(last.framing, ahead=ahead)
    return VIEWS[request.view].frame(moment, sample, last.framing if last else None, progress)


def _is_framed(other: BranchView, current: Track) -> bool:
    """Whether the frame should include `other`: if pinned, racing, or beside a recording."""
    return bool(other.pinned or other.race or current.states[0].change.recording)


def _home(
    request: Request,
    framing: Framing,
    track: Track,
    others: tuple[Other, ...],
    minimum: Floats | None,
    scores: Floats,
    last: Chart | None,
) -> Box:
    """The frame around the path, its next steps, the arrows and the minimum."""
    wanted = [
        track.points,
        Track.of(framing.plane, framing.ahead).points,
        np.array([[arrow.a, arrow.b] for arrow in framing.arrows]).reshape(-1, 2),
    ]
    if minimum is not None:
        wanted.append(minimum)
    return home_box(
        np.vstack(wanted),
        [other.track.points for other in others if _is_framed(other.branch, track)],
        scores,
        framing.plane.basis[0],
        request.aspect,
        VIEWS[request.view].padding,
        last.home if last and last.framing.pair == framing.pair else None,
    )


def _colour_scale(surface: str, values: Floats, on_path: Floats, last: Chart | None) -> Scale:
    earlier = {loss_grid.surface: loss_grid.scale for loss_grid in last.loss_grids} if last else {}
    bends = BENDS if surface == "loss" else BENDS[:3]
    return Scale.fit(values, on_path, earlier.get(surface), bends)
