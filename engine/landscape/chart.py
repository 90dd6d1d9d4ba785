"""Everything that a picture of the landscape shows, worked out for one moment.

Each chart is made from the one before. That keeps the plane, the frame and the colours steady, and
lets whatever has not changed be used again.
"""

from bisect import bisect_left
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from linearlens.engine.common import checks
from linearlens.engine.common.arrays import Floats
from linearlens.engine.common.progress import Progress, in_stages, portion, silent
from linearlens.engine.landscape.examples import (
    LASTING_SCORES,
    PATIENT_SCORES,
    QUICK_SCORES,
    Examples,
)
from linearlens.engine.landscape.extent import home_box, valley_floor
from linearlens.engine.landscape.note import Note, plane_note
from linearlens.engine.landscape.paths import Key, Track, detailed, key_of, scout
from linearlens.engine.landscape.plane import Box, Plane
from linearlens.engine.landscape.scale import BENDS, Scale
from linearlens.engine.landscape.surface import error_rates, total_losses
from linearlens.engine.landscape.views import VIEWS, Framing, free_pair, share_held
from linearlens.engine.settings import DESCENT_SETTINGS, Settings
from linearlens.engine.timeline.moment import BranchView, Moment

# In the order of `Examples.judge`.
SURFACES = ("loss", "zero-one")


class Request(NamedTuple):
    """What to chart. `box` is the user's own frame, which also holds the run's plane still."""

    view: str = "run"
    surfaces: tuple[str, ...] = ("loss",)
    on_batch: bool = False
    box: Box | None = None
    aspect: float = 1.6
    points: int = 10_000
    # During play, a plane that changes with every step is shown on a sample.
    hurried: bool = False
    # Whether to find the true losses along the other runs too.
    all_losses: bool = False


class Relief(NamedTuple):
    """One surface as (len(a), len(b)), and its true value at each state of the chart's track."""

    surface: str
    values: Floats
    on_path: Floats
    scale: Scale


class Other(NamedTuple):
    branch: BranchView
    track: Track


class Course(NamedTuple):
    """A path that is the first `settled` states of a chart's `track`, and then `tail`."""

    track: Track
    settled: int
    tail: Track

    @property
    def velocity(self) -> Floats:
        """The move of one step in (a, b), averaged since the last state but one."""
        times = np.append(self.track.iterations[: self.settled], self.tail.iterations)
        points = np.vstack([self.track.points[: self.settled], self.tail.points])
        if not len(times) or times[0] == times[-1]:
            return np.zeros(2)
        before = np.searchsorted(times, times[-1]) - 1
        velocity: Floats = (points[-1] - points[before]) / (times[-1] - times[before])
        return velocity


class PlanePoint(NamedTuple):
    """A point of the plane, judged on the chart's examples."""

    params: Floats
    loss: float
    accuracy: float


@dataclass(frozen=True, eq=False)
class Chart:
    """One moment's landscape. `home` is the frame around the path; `box` is the one computed."""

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
    reliefs: tuple[Relief, ...]
    track: Track
    true_losses: dict[Key, tuple[float, float]]
    share: float | None
    others: tuple[Other, ...]
    # For two weights, the bottom of the valley, as (1, 2).
    floor: Floats | None

    @property
    def plane(self) -> Plane:
        return self.framing.plane

    @property
    def plane_note(self) -> Note:
        return plane_note(self.framing, self.moment, self.share, not self.sample.is_whole)

    def spot(self, a: float, b: float) -> PlanePoint:
        params = self.plane.at(a, b)
        scores = _scores_at(self.scores, a, b)
        loss, errors = self.examples.judge(scores, params, self.moment.settings)
        return PlanePoint(params, loss, 1 - errors)

    def losses_on(self, track: Track, surface: str) -> Floats:
        """Each state's true loss of that kind, or NaN where it was not worked out."""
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
        """A branch's way to where it stands in a moment. Quick for every frame, given the last."""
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
    settings = checks.instance(moment, "moment", Moment).settings
    request = Request() if request is None else _checked(request)
    if last is not None:
        checks.instance(last, "last", Chart)
    checks.function(progress, "progress")
    if last and last.moment.inputs is not moment.inputs:
        last = None
    sample = Examples.sample(moment.inputs, _affordable_scores(moment, request))
    sample = last.sample if last and last.sample.same_as(sample) else sample
    examples = Examples(moment.inputs, moment.next_batch, True) if request.on_batch else sample
    examples = last.examples if last and last.examples.same_as(examples) else examples
    if last and last.request.view != request.view:
        last = None
    if last and request.box and request.view == "run":
        ahead = scout(moment.inputs, moment.branch.path[-1], last.framing.ahead)
        framing = replace(last.framing, ahead=ahead)
    else:
        frame = VIEWS[request.view].frame
        framing = frame(moment, sample, last.framing if last else None, portion(progress, 0, 0.2))
    plane = framing.plane
    same_scores = last and last.plane is plane and last.examples is examples
    if last and same_scores:
        scores = last.scores
    else:
        scores = examples.scores(plane.basis, portion(progress, 0.2, 0.3))

    track, others = _tracks(moment, framing, last, portion(progress, 0.3, 0.3))
    same_settings = last and _same_loss(last.moment.settings, settings)
    same_loss = last and last.examples is examples and same_settings
    known = last.true_losses if last and same_loss else {}
    stage = portion(progress, 0.3, 0.45)
    own = _true_losses(examples, scores, track, settings, known, stage)
    true_losses = dict(own)
    for other in others if request.all_losses else ():
        if other.track.places[:, 2].any():
            stage = portion(progress, 0.45, 0.45)
            true_losses |= _true_losses(examples, scores, other.track, settings, known, stage)

    wanted = [track.points, Track.of(plane, framing.ahead).points]
    wanted += [np.array([[arrow.a, arrow.b] for arrow in framing.arrows]).reshape(-1, 2)]
    same_valley = last and last.plane is plane and last.sample is sample and same_settings
    floor = last.floor if last and same_valley else None
    if framing.pair and floor is None:
        on_sample = scores if examples is sample else sample.scores(plane.basis)
        floor = valley_floor(plane, sample, on_sample, settings, portion(progress, 0.45, 0.5))
    if floor is not None:
        wanted.append(floor)
    home = home_box(
        np.vstack(wanted),
        [other.track.points for other in others if other.branch.pinned or other.branch.race],
        scores,
        plane.basis[0],
        request.aspect,
        VIEWS[request.view].room,
        last.home if last and last.framing.pair == framing.pair else None,
    )
    box = request.box or home
    a, b = box.grid(request.points)

    earlier = {relief.surface: relief for relief in last.reliefs} if last else {}
    same_grid = last and (last.box, last.request.points) == (box, request.points)
    reliefs = []
    for surface, stage in in_stages(request.surfaces, portion(progress, 0.5, 1)):
        old = earlier.get(surface)
        if old and same_scores and same_loss and same_grid:
            values = old.values
        elif surface == "loss":
            values = total_losses(scores, examples.labels, plane.basis, a, b, settings, stage)
        else:
            values = error_rates(scores, examples.labels, a, b, stage)
        on_path = np.array([pair[SURFACES.index(surface)] for pair in own.values()])
        bends = BENDS if surface == "loss" else BENDS[:3]
        scale = Scale.fit(
            values, on_path[box.inside(track.points)], old.scale if old else None, bends
        )
        reliefs.append(Relief(surface, values, on_path, scale))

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
        reliefs=tuple(reliefs),
        track=track,
        true_losses=true_losses,
        share=share_held(plane, path) if request.view == "run" else None,
        others=others,
        floor=floor,
    )


def comparable(moment: Moment) -> list[BranchView]:
    """The other branches whose weights mean the same as the current one's."""
    key = moment.settings.inputs_key
    return [other for other in moment.others if other.changes[0].settings.inputs_key == key]


def _begins(then: BranchView, now: BranchView) -> bool:
    kept = tuple(change for change in now.changes if change.iteration <= then.length)
    return kept == then.changes and now.length >= then.length


def _affordable_scores(moment: Moment, request: Request) -> int:
    """While only two weights train their plane stays still, so it is worth every example."""
    if request.view == "weights" and free_pair(moment):
        return LASTING_SCORES
    return QUICK_SCORES if request.view == "run" or request.hurried else PATIENT_SCORES


def _scores_at(scores: Floats, a: float, b: float) -> Floats:
    by_class: Floats = np.einsum("m,mkn->kn", np.array([1.0, a, b]), scores.swapaxes(1, 2))
    return by_class.T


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
        track = Track.of(framing.plane, detailed(moment.inputs, branch, states), known)
        track = track.through([moment.state_of(branch)], known)
        exact = track.on_plane()
        return exact if framing.pair and free_pair(moment) and exact.states else track

    others = tuple(Other(branch, track_of(branch)) for branch in comparable(moment))
    return track_of(moment.branch), others


def _true_losses(
    examples: Examples,
    scores: Floats,
    track: Track,
    settings: Settings,
    known: dict[Key, tuple[float, float]],
    progress: Progress,
) -> dict[Key, tuple[float, float]]:
    """Each state's own losses, on the surface's examples and under the surface's settings."""
    known = dict(known)
    new = []
    for i, (state, (a, b, distance)) in enumerate(zip(track.states, track.places, strict=True)):
        if key_of(state) in known:
            continue
        if distance:
            new.append(state)
        else:
            # A state on the plane needs no pass over the inputs.
            progress(i / len(track.states))
            known[key_of(state)] = examples.judge(_scores_at(scores, a, b), state.params, settings)
    found = examples.losses([state.params for state in new], settings, progress)
    known |= dict(zip(map(key_of, new), found, strict=True))
    return {key: known[key] for key in map(key_of, track.states)}


def _same_loss(old: Settings, new: Settings) -> bool:
    return new.differences(old).keys() <= {*DESCENT_SETTINGS, "seed", "trainable"}
