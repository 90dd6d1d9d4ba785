"""The text around a map: how far it can be trusted, and what its marks mean."""

from linearlens.engine.explain.landscape import (
    arrow_meaning,
    arrow_name,
    examples_in_brief,
    examples_in_full,
)
from linearlens.engine.explain.wording import percent
from linearlens.engine.landscape.chart import Chart, LossGrid
from linearlens.engine.landscape.views import Arrow, free_pair
from linearlens.engine.model.losses import LOSSES
from linearlens.gui.panels.landscape.terrain import is_terraced
from linearlens.gui.plots.legend import Key
from linearlens.gui.theme.look import Look

ARROW_COLOURS = {"batch": "warm", "velocity": "violet"}


def arrow_colour(look: Look, arrow: Arrow) -> str:
    colour: str = getattr(look.theme, ARROW_COLOURS.get(arrow.kind, "good"))
    return colour


def arrow_label(chart: Chart, arrow: Arrow) -> str:
    """An arrow's name, with a minus sign because the arrow points downhill."""
    return f"−{arrow_name(chart, arrow)}"


def notes_of(chart: Chart, playing: bool) -> list[str]:
    """The small print, from the fullest to the shortest."""
    note = chart.plane_note
    examples = chart.examples
    where = examples_in_full(examples)
    brief = examples_in_brief(examples)
    if examples.is_batch and playing:
        where = f"the batch of step {chart.moment.iteration:,}"
    return [
        f"{note.full} · surface computed on {where}",
        f"{note.full} · {where}",
        f"{note.short} · {where}",
        f"{note.short} · {brief}",
        note.short,
    ]


def caveats_of(chart: Chart) -> list[str]:
    """The warnings that always show.

    There are none if the path is exact and the surface uses every example.
    """
    framing = chart.framing
    examples = chart.examples
    short = chart.plane_note.short
    if framing.step and framing.step[0].change.recording:
        return ["The reference’s step, from your weights", "The reference’s step"]
    is_exact = len(framing.step) == 2 or (framing.pair and free_pair(chart.moment))
    if examples.is_whole:
        return [] if is_exact else [short]
    counts = examples_in_full(examples), examples_in_brief(examples)
    if is_exact:
        return [f"Loss on {count}" for count in counts]
    return [*(f"{short} · loss on {count}" for count in counts), f"{short} · {counts[1]}", short]


def keys_of(chart: Chart, look: Look) -> list[Key]:
    keys = []
    for arrow in chart.framing.arrows:
        held = f" ({percent(arrow.held, 0)} in plane)" if arrow.held < 0.995 else ""
        label = arrow_label(chart, arrow) + held
        colour = arrow_colour(look, arrow)
        keys.append(Key(label, colour, tip=arrow_meaning(chart, arrow)))
    return keys


def title_of(loss_grid: LossGrid, chart: Chart, look: Look, space: float) -> str:
    if is_terraced(loss_grid):
        return "0-1 loss"
    settings = chart.moment.settings
    penalty = " + regularization" if settings.l1 or settings.l2 else ""
    title = f"{LOSSES[settings.loss].title} loss{penalty}"
    fits = look.text_width(title, "small", bold=True) <= space
    return title if fits else look.fitting(space, "total loss", "loss")
