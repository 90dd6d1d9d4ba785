"""What a sweep is asked to try. Its results are out of date once the plan changes."""

import math
from collections.abc import Sequence
from typing import Annotated, Any, Literal, NamedTuple, Self, TypeAlias

from pydantic import AfterValidator, Field, model_validator

from linearlens.engine.common.progress import Progress
from linearlens.engine.data.dataset import Dataset
from linearlens.engine.explain.sweeps import trial_text
from linearlens.engine.explain.wording import percent
from linearlens.engine.kernels.nearest import METRICS
from linearlens.engine.settings import LARGEST_VALUE, SIMPLE_SETTINGS, Choices, Settings, choices_of
from linearlens.engine.sweeps import (
    USUAL_KS,
    Report,
    Sweep,
    sweep_grid,
    sweep_neighbours,
    sweep_setting,
)
from linearlens.engine.timeline.experiment import Experiment
from linearlens.engine.timeline.moment import Moment
from linearlens.engine.training.length import USUAL_LENGTH
from linearlens.engine.training.usual_values import usual_axis, usual_values
from linearlens.gui.panels.base import PanelOptions
from linearlens.gui.panels.shared.job_bar import Work

Over: TypeAlias = Literal["k", "learning_rate", "l2", "l1", "features", "grid"]
Setting = Annotated[str, AfterValidator(Choices(dict.fromkeys(SIMPLE_SETTINGS)).check)]
Values = Annotated[tuple[bool | int | float | str, ...], Field(max_length=30)]
# The options that a sweep's results depend on, and those that a grid's do.
PLANNED = {"over", "values", "epochs", "metric"}
GRID_PLANNED = {"over", "across", "across_values", "up", "up_values", "steps"}


class SweepOptions(PanelOptions):
    over: Over = Field(default="l2", description="The setting to try values of, or a grid of two.")
    values: tuple[Annotated[float, Field(ge=0, le=LARGEST_VALUE)], ...] = Field(
        default=(), max_length=30, description="The numbers to try; empty for the usual ones."
    )
    epochs: int = Field(
        default=0, ge=0, le=1000, description=f"How long each trial trains; 0 for {USUAL_LENGTH}."
    )
    metric: Literal["l1", "l2", "both"] = Field(default="l2", description="kNN's distance.")
    across: Setting = Field(default="learning_rate", description="The setting of a grid's columns.")
    across_values: Values = Field(default=(), description="Its values; empty for the usual ones.")
    up: Setting = Field(default="l2", description="The setting of a grid's rows.")
    up_values: Values = Field(default=(), description="Its values; empty for the usual ones.")
    steps: int = Field(
        default=0,
        ge=0,
        le=1_000_000,
        description="How long each cell of a grid trains; 0 as for `epochs`.",
    )
    auto: bool = Field(default=False, description="Sweep without waiting for the button.")
    picked: int = Field(default=-1, ge=-1, description="The trial to apply; −1 for the best.")
    test: bool = Field(default=False, description="Open the test split, for the best trial only.")

    @model_validator(mode="after")
    def _check_axes(self) -> Self:
        if self.across == self.up:
            raise ValueError("a grid needs two different settings")
        _axis(self.across, self.across_values)
        _axis(self.up, self.up_values)
        return self


class SweepPlan(NamedTuple):
    """A sweep that is ready to run.

    `length` is how long each trial trains: steps for a grid, epochs otherwise, or None for the
    default. `fixed` holds the other settings that the results depend on.
    """

    data: Dataset
    over: Over
    axes: dict[str, tuple[Any, ...]]
    metrics: tuple[str, ...]
    length: int | None
    fixed: dict[str, Any]

    @property
    def values(self) -> tuple[Any, ...]:
        """The values to try, in a sweep of one setting."""
        return self.axes[self.over]

    @property
    def size(self) -> int:
        return math.prod(map(len, self.axes.values())) * max(1, len(self.metrics))

    def work(self, moment: Moment) -> Work:
        inputs = moment.inputs
        settings = moment.settings

        def sweep(progress: Progress, show: Report) -> Sweep:
            # The run stores every sweep, so save memory by keeping only the best trial's weights.
            watch = progress, lambda so_far: show(so_far.with_best_state_only())
            if self.over == "k":
                return sweep_neighbours(inputs, self.values, self.metrics, *watch, first_look=show)
            if self.over == "grid":
                return sweep_grid(inputs, settings, self.axes, self.length, None, *watch)
            return sweep_setting(inputs, settings, self.over, self.values, self.length, *watch)

        return lambda progress, show: sweep(progress, show).with_best_state_only()


def plan_of(experiment: Experiment) -> SweepPlan:
    return plan_for(experiment, SweepOptions.model_validate(experiment.options))


def summary_of(experiment: Experiment) -> str:
    sweep = experiment.outcome
    assert isinstance(sweep, Sweep)
    if (best := sweep.best) is None:
        return "every trial diverged"
    return f"{trial_text(sweep, best)}, {percent(best.val_accuracy or 0)}"


def plan_for(moment: Moment | Experiment, options: SweepOptions) -> SweepPlan:
    data = moment.data
    settings = moment.settings
    over = options.over
    if over == "k":
        ks = {min(max(round(k), 1), len(data.train)) for k in options.values or USUAL_KS}
        metrics = tuple(METRICS) if options.metric == "both" else (options.metric,)
        return SweepPlan(
            data, over, {over: tuple(sorted(ks))}, metrics, None, {"on": settings.features}
        )
    if over == "grid":
        typed = {options.across: options.across_values, options.up: options.up_values}
        # Base the usual values on the two settings' defaults. Opening a cell changes those
        # settings, and must not shift the grid.
        around = settings.changed(**{name: getattr(Settings(), name) for name in typed})
        axes = {n: _axis(n, each or usual_axis(n, data, around)) for n, each in typed.items()}
    elif over == "features":
        axes = {over: tuple(usual_values(data, settings)[over])}
    else:
        usual = usual_values(data, settings)[over]
        axes = {
            over: _axis(over, options.values or (usual if over == "learning_rate" else (0, *usual)))
        }
    swept = (*axes, "learning_rate", "trainable") if "features" in axes else axes
    fixed = {name: value for name, value in settings if name not in swept}
    length = options.steps if over == "grid" else options.epochs
    return SweepPlan(data, over, axes, (), length or None, fixed)


def _axis(name: str, values: Sequence[Any]) -> tuple[Any, ...]:
    """Validate a setting's values and remove duplicates. Numbers are also sorted."""
    checked = dict.fromkeys(getattr(Settings(**{name: value}), name) for value in values)
    return tuple(checked if choices_of(name) else sorted(checked))
