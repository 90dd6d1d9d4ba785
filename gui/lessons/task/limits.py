"""What a student may change in a task. Whatever else could move the goal must stay as it was."""

from collections.abc import Collection, Iterator, Mapping
from fnmatch import fnmatchcase
from typing import NamedTuple

from linearlens.engine.common.errors import LensError
from linearlens.engine.data.listing import listing
from linearlens.engine.settings import Settings
from linearlens.engine.timeline.moment import Moment
from linearlens.engine.training.state import Change
from linearlens.gui.lessons.task.numbers import differ
from linearlens.gui.panels import PANELS, panel_class
from linearlens.gui.panels.base import PanelOptions
from linearlens.gui.session.selection import Selection

# What a task may let the student change, besides the settings and the panels' options.
ACTS = {
    "steps": "the number of steps",
    "weights": "the weights",
    "bias": "the biases",
    # Scores are edited by changing the weights, so this allows the weights and biases too.
    "scores": "the scores",
    "selection": "what is picked",
}
OPTION_TITLES = {
    "clusters.k": "k",
    "clusters.seed": "the first centroids",
    "clusters.step": "the number of steps",
    "descent.rate": "the learning rate",
    "descent.start": "the first weight",
    "descent.steps": "the number of steps",
    "neighbours.k": "k",
    "neighbours.metric": "the distance",
    "paint.pixels": "the image",
    "perturb.amount": "the amount",
    "perturb.kind": "the kind of change",
    "plane.k": "k",
    "polynomial.degree": "the degree",
    "polynomial.l2": "the regularization strength",
    "scores.answers": "the cells that show a question mark",
}
# The options that change only how a panel looks. Every other could change its figures.
LOOKS: Mapping[str, tuple[str, ...]] = {
    "curve": ("show", "log", "log_time", "lowest", "against", "training_only"),
    "clusters": ("reveal", "centres", "ring"),
    "confusion": ("zoom",),
    "descent": ("tangent", "rule", "search", "reach", "flats"),
    "evidence": ("view", "reveal", "ranked", "first"),
    "hinge": ("batch", "selected", "curve", "zero_one", "band"),
    "landscape": ("relief", "turn", "tilt"),
    "matrices": ("picture", "sum", "loss", "gradient", "after", "product"),
    "paint": ("size", "colour"),
    "plane": (
        *("regions", "margins", "arrows", "mistakes", "batch", "ring", "validation"),
        *("add", "tool", "lift", "turn", "tilt", "query", "equal"),
    ),
    "polynomial": ("fit", "residuals", "test", "truth", "losses"),
    "scores": ("weights", "working", "highlight"),
    "softmax": ("reveal", "curve", "bars", "top_score", "full_bar"),
    "templates": ("scale", "means", "first", "matrix"),
}
# Patterns for the panels' figures that depend on which example is picked.
OF_THE_EXAMPLE = (
    *("softmax.*", "hinge.*", "evidence.*", "matrices.*", "step.*", "perturb.*", "pixels.*"),
    *("features.prediction", "paint.*", "scores.example", "scores.loss", "scores.*_loss"),
    "scores.predicted",
)
# Patterns for those that depend on which class or weight is picked.
OF_THE_CLASS = (
    *("step.*", "matches.*", "templates.class", "templates.weight", "matrices.running_sum"),
    *(f"evidence.{figure}" for figure in ("class", "for", "against", "bias", "score")),
)


class Situation(NamedTuple):
    """All that a goal's numbers depend on. `options` are those of the panels that it names."""

    moment: Moment
    options: Mapping[str, PanelOptions]
    selection: Selection
    has_own_picture: bool = False


def check_changeable(name: str) -> str:
    panel, _, option = name.partition(".")
    is_option = panel in PANELS and option in panel_class(panel).options_model.model_fields
    if not (is_option or name in ACTS or name in Settings.model_fields):
        raise LensError(
            f"“{name}” is not a setting, a panel's option such as descent.rate, or one of "
            f"{', '.join(ACTS)}"
        )
    return name


def title_of(name: str) -> str:
    """An entry of `may_change` as a phrase for a sentence, such as "the learning rate"."""
    panel, _, option = name.partition(".")
    if option:
        return OPTION_TITLES.get(name, f"“{option}” in “{PANELS[panel].title}”")
    if name in ACTS:
        return ACTS[name]
    title = Settings.model_fields[name].title or name
    return f"the {title if title[:2].isupper() else title[0].lower() + title[1:]}"


def describe_allowed(allowed: Collection[str]) -> str:
    titles = list(dict.fromkeys(title_of(name) for name in allowed if name != "steps"))
    change = f"You may change only {listing(titles)}." if titles else ""
    train = "Space trains, and R goes back to step 0." if "steps" in allowed else ""
    return f"{change} {train}".strip()


def broken_limits(
    allowed: Collection[str], names: Collection[str], start: Situation, now: Situation
) -> Iterator[str]:
    """Yield a sentence for each change that is not allowed. `names` are the goal's numbers."""
    if now.moment.data is not start.moment.data:
        yield "The data must stay as it was."
        return
    yield from _of_the_run(allowed, start.moment, now.moment)
    for panel, options in now.options.items():
        for option, value in options:
            is_free = option in LOOKS.get(panel, ()) or f"{panel}.{option}" in allowed
            if not is_free and value != getattr(start.options[panel], option):
                yield _must_stay(f"{panel}.{option}")
    if "selection" in allowed:
        return
    first = start.selection
    picked = now.selection
    is_other = (picked.split, picked.row) != (first.split, first.row) or now.has_own_picture
    if is_other and _reads(names, OF_THE_EXAMPLE):
        yield "This task is about the example that was picked at the start."
    if (picked.klass, picked.column) != (first.klass, first.column) and _reads(names, OF_THE_CLASS):
        yield "This task is about the class and weight that were picked at the start."


def _must_stay(name: str) -> str:
    return f"You may not change {title_of(name)}."


def _reads(names: Collection[str], patterns: tuple[str, ...]) -> bool:
    return any(fnmatchcase(name, pattern) for name in names for pattern in patterns)


def _of_the_run(allowed: Collection[str], start: Moment, now: Moment) -> Iterator[str]:
    """Yield each limit on the run that has been broken.

    Every change on the way to this step counts, even one that was later put back.
    """
    if now.iteration != start.iteration and "steps" not in allowed:
        yield "This task is to be done by hand, with no training steps."
    for change in now.branch.changes:
        if change.iteration > now.iteration or change in start.branch.changes:
            continue
        for name in change.settings.differences(start.settings):
            if name not in allowed:
                yield _must_stay(name)
        free = {"weights", "bias"} if "scores" in allowed else set(allowed)
        for part in sorted(_edited_parts(change, start) - free):
            rule = "change only by training" if "steps" in allowed else "stay as they were"
            yield f"The {'biases' if part == 'bias' else part} must {rule}."


def _edited_parts(change: Change, start: Moment) -> set[str]:
    """Which of "weights" and "bias" a change sets to something other than the task gave."""
    if change.recording:
        return {"weights", "bias"}
    if change.params is None:
        return set()
    given = {0: start.branch.changes[0].params, start.iteration: start.params}.get(change.iteration)
    is_comparable = change.settings.inputs_key == start.settings.inputs_key
    # New initial weights, from other features or another seed, do not count as an edit.
    is_fresh = not change.edited and not (is_comparable and start.branch.changes[0].edited)
    if is_fresh:
        return set()
    if given is None or not is_comparable:
        return {"weights", "bias"}
    moved = differ(change.params, given)
    parts = {"weights": moved[:, :-1], "bias": moved[:, -1]}
    return {part for part, entries in parts.items() if entries.any()}
