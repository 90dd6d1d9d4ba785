"""Which lines the curve draws, and what each is called."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from pydantic import Field

from linearlens.engine.timeline.curves import Clock, Curve, curve_of
from linearlens.engine.timeline.moment import Moment
from linearlens.gui.panels.base import PanelOptions
from linearlens.gui.plots.legend import Key
from linearlens.gui.theme.look import Look

CURRENT_WIDTH = 3.0


class CurveOptions(PanelOptions):
    show: Literal["loss", "parts", "accuracy"] = Field(
        default="loss", description="What is plotted; `parts` adds the regularization loss."
    )
    log: bool | None = Field(
        default=None,
        description="A logarithmic loss axis. Unless set, `loss` has one until it reaches 0.",
    )
    log_time: bool | None = Field(
        default=None,
        description="A time axis that turns logarithmic after the first steps. Unless set, it "
        "does until the run is changed part way.",
    )
    lowest: float = Field(
        default=0, ge=0, description="A log axis reaches down to this at least, if it is not 0."
    )
    against: Clock = Field(default="steps", description="What the horizontal axis counts.")
    training_only: bool = Field(
        default=False, description="Draw one line for each run, to compare them."
    )


class Quantity(NamedTuple):
    """A quantity that can be plotted.

    `colour` names a colour of the theme, or is "run" for the run's own. A `width` of 0 draws a
    faint hairline, as for the batch loss.
    """

    quantity: str
    name: str
    tip: str
    colour: str
    width: float = 2.0
    dashes: tuple[int, ...] = ()


_BATCH_TIP = "Data loss on the batch alone, just before its step. A small batch is noisy."
SERIES = {
    "loss": (
        Quantity("batch_loss", "batch", _BATCH_TIP, "axis", 0),
        Quantity("train_loss", "training", "Data loss on every training example.", "run"),
        Quantity(
            "val_loss", "validation", "Data loss on examples never trained on.", "warm", 2, (3, 2)
        ),
    ),
    "parts": (
        Quantity(
            "total_loss",
            "total",
            "Data loss plus regularization loss: what gradient descent minimizes.",
            "ink",
            2,
            (3, 2),
        ),
        Quantity("train_loss", "data loss", "The mean loss of the training examples.", "run"),
        Quantity(
            "penalty", "regularization", "The L2 and L1 regularization loss.", "violet", 2, (1, 2)
        ),
    ),
    "accuracy": (
        Quantity("train_accuracy", "training", "On every training example.", "run"),
        Quantity("val_accuracy", "validation", "On examples never trained on.", "warm", 2, (3, 2)),
    ),
}
Y_TITLES = {"loss": "data loss", "parts": "training loss", "accuracy": "accuracy"}


class CurveLine(NamedTuple):
    curve: Curve
    key: Key
    width: float
    branch: int


def lines_of(
    moment: Moment, options: CurveOptions, look: Look, names: Mapping[int, str]
) -> list[CurveLine]:
    """All the current run's lines, then the main line of each other run.

    In a race, or with `training_only`, the current run also has only its main line.
    """
    series = SERIES[options.show]
    main = next(each for each in series if each.colour == "run")
    lines = []
    for branch in (moment.branch, *moment.others):
        is_current = branch is moment.branch
        in_full = is_current and not (options.training_only or moment.racers)
        for each in series if in_full else [main]:
            name = each.name
            tip = each.tip
            width = each.width
            if each is main and moment.others:
                tip = f"{name.capitalize()}: {tip}"
                name = names[branch.number]
                width = CURRENT_WIDTH if is_current else width
            if stopped := moment.stopped.get(branch.number):
                name = f"{name} diverged"
                tip = stopped.reason
            colour = (
                look.run_colour(branch.colour) if each is main else getattr(look.theme, each.colour)
            )
            curve = curve_of(branch, each.quantity, options.against, moment.data)
            key = Key(name, colour, dashes=each.dashes, tip=tip)
            lines.append(CurveLine(curve, key, width, branch.number))
    return [line for line in lines if line.curve.exists]
