"""Trials: models trained afresh under many settings, and scored."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from functools import partial
from typing import Any, NamedTuple

from linearlens.engine.common.arrays import Floats
from linearlens.engine.common.progress import Progress, in_stages, portion
from linearlens.engine.features import InputsKey
from linearlens.engine.kernels.threads import side_by_side
from linearlens.engine.model.inputs import Inputs
from linearlens.engine.settings import Settings
from linearlens.engine.training.evaluation import evaluate
from linearlens.engine.training.length import LossTrend
from linearlens.engine.training.rates import rate_for
from linearlens.engine.training.stacks import stacks_of, threads_for, train_stack
from linearlens.engine.training.state import Change, State, first_state, fitted, starting_params

# The share of a trial's progress that is training. The rest is scoring.
TRAINING_SHARE = 0.9


class Trial(NamedTuple):
    """One value tried, or in a grid a dict of them. If training diverged, the accuracies are None.

    A linear model has its `settings`, the `steps` that it was to take and, unless the sweep has
    dropped it to save memory, its last finite `state`. kNN has a `metric`.

    The last three fields are a linear model's too. `balanced_accuracy` and the classes in
    `never_predicted` are on validation. `still_falling` says that its loss had not levelled off.
    """

    value: Any
    train_accuracy: float | None
    val_accuracy: float | None
    inputs: Inputs
    state: State | None = None
    metric: str | None = None
    diverged_at: int | None = None
    settings: Settings | None = None
    steps: int = 0
    balanced_accuracy: float | None = None
    never_predicted: tuple[int, ...] = ()
    still_falling: bool = False

    def __repr__(self) -> str:
        tried = f"{self.value!r} by {self.metric}" if self.metric else repr(self.value)
        if self.diverged_at is not None:
            return f"<Trial {tried}: diverged at step {self.diverged_at:,}>"
        return f"<Trial {tried}: train {self.train_accuracy:.1%}, val {self.val_accuracy:.1%}>"


def train_trials(
    inputs: Inputs,
    plans: Sequence[Settings],
    steps_for: Callable[[Settings], int],
    progress: Progress,
) -> Generator[tuple[int, Trial]]:
    """Train each plan, and yield its index and its trial as it finishes. `value` is left None."""
    alike: dict[InputsKey, list[int]] = {}
    for index, plan in enumerate(plans):
        alike.setdefault(plan.inputs_key, []).append(index)
    for (key, indices), stage in in_stages(alike.items(), progress, lambda each: len(each[1])):
        own = inputs
        if key != inputs.key:
            own = Inputs(inputs.data, key[0], portion(stage, 0, 0.5), key[1])
            stage = portion(stage, 0.5, 1)
        group = [fitted(own, plans[index]) for index in indices]
        stacks = stacks_of(own, group)
        jobs = [partial(_trained, own, [group[i] for i in stack], steps_for) for stack in stacks]
        threads = threads_for(own, len(stacks[0]), max(plan.batch_size for plan in group))
        with closing(side_by_side(jobs, stage, threads)) as results:
            for stack, trials in zip(stacks, results, strict=True):
                yield from zip((indices[i] for i in stack), trials, strict=True)


def _trained(
    inputs: Inputs, plans: list[Settings], steps_for: Callable[[Settings], int], progress: Progress
) -> list[Trial]:
    """Train one stack of plans, and evaluate those that do not diverge."""
    # A stack has one seed, so plans with the same `start_spread` can share their initial weights.
    spreads = {plan.start_spread: plan for plan in plans}
    params: dict[float, Floats] = {key: starting_params(inputs, p) for key, p in spreads.items()}
    starts = [first_state(Change(0, p, rate_for(inputs, p), params[p.start_spread])) for p in plans]
    steps = steps_for(plans[0])
    trends = [LossTrend(inputs, steps) for _ in starts]
    for trend, start in zip(trends, starts, strict=True):
        trend.observe(start)
    observers = [trend.observe for trend in trends]
    ends = train_stack(inputs, starts, steps, portion(progress, 0, TRAINING_SHARE), observers)
    sound = [state for state in ends if state.iteration == steps]
    scored = iter(evaluate(inputs, sound, portion(progress, TRAINING_SHARE, 1)))

    def trial(state: State, trend: LossTrend) -> Trial:
        bare = Trial(None, None, None, inputs, state, settings=state.settings, steps=steps)
        if state.iteration < steps:
            return bare._replace(diverged_at=state.iteration + 1)
        result = next(scored)
        assert result.val is not None
        return bare._replace(
            train_accuracy=result.train.accuracy,
            val_accuracy=result.val.accuracy,
            balanced_accuracy=result.balanced_accuracy,
            never_predicted=result.never_predicted,
            still_falling=trend.is_falling,
        )

    return list(map(trial, ends, trends))
