"""The names of a landscape's axes, arrows, paths and examples."""

from linearlens.engine.explain.wording import branch_labels
from linearlens.engine.landscape.chart import Chart
from linearlens.engine.landscape.examples import Examples
from linearlens.engine.landscape.views import Arrow, free_pair


def axis_titles(chart: Chart) -> list[tuple[str, ...]]:
    """The ways to write each axis's title, the longest first. A title may contain a newline."""
    framing = chart.framing
    moment = chart.moment
    if framing.step:
        return [("along the step", "along"), ("across the step", "across")]
    if framing.pair:
        names = [(moment.data.class_names[k], moment.inputs.name_of(d)) for k, d in framing.pair]
        return [_weight_titles(*each) for each in names]
    travelled = [
        ("first principal component", "main direction"),
        ("second principal component", "second direction", "sideways"),
    ]
    spare = [("one way to change the weights", "one way"), ("another way",)]
    return travelled[: framing.principal] + spare[framing.principal :]


def _weight_titles(klass: str, name: str) -> tuple[str, ...]:
    what = name if name == "bias" else f"weight of {name}"
    shorter = (f"{each}\nfor “{klass}”" for each in (what, name, name.removeprefix("pixel ")))
    return f"{what} for “{klass}”", *shorter, name


def arrow_name(chart: Chart, arrow: Arrow) -> str:
    if arrow.kind == "sample":
        return f"gradient of {len(chart.sample.rows):,}"
    return arrow.kind if arrow.kind == "velocity" else f"{arrow.kind} gradient"


def arrow_meaning(chart: Chart, arrow: Arrow) -> str:
    """A sentence or two that explain an arrow."""
    if arrow.kind == "velocity":
        return "The move that the velocity alone would make. It can point uphill."
    whose = {"batch": "the batch's loss", "full": "the training loss", "sample": "a sample's loss"}
    if chart.framing.rescaled:
        return (
            f"The direction of steepest descent on {whose[arrow.kind]}, scaled to compare "
            "with the step."
        )
    return (
        f"The direction of steepest descent on {whose[arrow.kind]}: the step that SGD would take."
    )


def path_labels(chart: Chart) -> dict[int, str]:
    """The name of each run on the chart, by its number."""
    branches = [chart.moment.branch, *(other.branch for other in chart.others)]
    labels = dict(zip((each.number for each in branches), branch_labels(branches), strict=True))
    for branch, track in chart.others:
        # This run's other weights differ, so its path is only a projection. Say so, because the
        # current run's path is exact.
        if chart.framing.pair and free_pair(chart.moment) and track.places[:, 2].any():
            labels[branch.number] += " (projected)"
    return labels


def examples_in_full(examples: Examples) -> str:
    count = len(examples.rows)
    noun = _noun(examples)
    if examples.is_whole:
        return f"all {count:,} training {noun}" if count > 1 else f"the one {noun}"
    if examples.is_batch:
        return f"this batch of {count:,}"
    return f"{count:,} of {len(examples.inputs.data.train):,} {noun}"


def examples_in_brief(examples: Examples) -> str:
    return f"{len(examples.rows):,} {'in batch' if examples.is_batch else _noun(examples)}"


def _noun(examples: Examples) -> str:
    noun = examples.inputs.data.noun
    return f"{noun}s" if len(examples.rows) > 1 else noun
