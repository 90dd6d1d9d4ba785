"""Random search: guess all the weights at once, again and again, and keep the best guess."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from linearlens.engine.common import checks
from linearlens.engine.common.arrays import Floats, frozen, in_groups, seeded
from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress, silent
from linearlens.engine.model.inputs import Inputs
from linearlens.engine.model.objective import hold_frozen, penalty
from linearlens.engine.settings import LARGEST_VALUE, Settings
from linearlens.engine.training.evaluation import Evaluation, evaluate, measure
from linearlens.engine.training.state import Change, State, first_state, fitted, starting_params

MOST_TRIES = 100_000
# Several tries are scored in one matrix product, as long as their weights and scores stay within
# this many values.
STACKED_VALUES = 1 << 23
MOST_STACKED = 50


@dataclass(frozen=True, eq=False)
class Search:
    """The total loss of each try on the whole training split, and the best try's parameters."""

    losses: Floats
    params: Floats
    evaluation: Evaluation
    # Each try's accuracy on the training split.
    accuracies: Floats

    @property
    def best_losses(self) -> Floats:
        """The lowest loss so far, at each try."""
        return np.minimum.accumulate(self.losses)

    @property
    def best_accuracies(self) -> Floats:
        """The accuracy of the best so far. It can fall, as the best is chosen by its loss."""
        is_record = np.diff(self.best_losses, prepend=np.inf) < 0
        kept: Floats = self.accuracies[is_record][is_record.cumsum() - 1]
        return kept


def random_search(
    inputs: Inputs,
    settings: Settings,
    tries: int = 1000,
    spread: float = 1.0,
    progress: Progress = silent,
    report: Callable[[Search], None] | None = None,
) -> Search:
    """Guess weights at random, and keep those with the lowest total loss.

    Args:
        inputs: The preprocessed data, from `Run.preprocessing`.
        settings: The loss function and the seed to use. Frozen weights keep their first values.
        tries: How many guesses to make.
        spread: The typical size of a guess's scores.
        progress: Called now and then with the fraction that is done.
        report: Called now and then with the search so far.

    Example:
        >>> from linearlens.engine import Run, load_dataset
        >>> run = Run(load_dataset("blobs"))
        >>> search = random_search(run.preprocessing, run.settings, tries=50)
        >>> bool(search.best_losses[-1] < search.best_losses[0])
        True
    """
    checks.instance(inputs, "inputs", Inputs)
    settings = fitted(inputs, checks.instance(settings, "settings", Settings))
    tries = checks.whole_number(tries, "The number of tries", 1, MOST_TRIES)
    checks.function(progress, "progress")
    if report is not None:
        checks.function(report, "report")
    if not 0 < checks.number(spread, "spread") <= LARGEST_VALUE:
        raise LensError(f"The spread must be above 0 and at most {LARGEST_VALUE:g}, not {spread}.")
    random = seeded(settings.seed, 2)
    start = starting_params(inputs, settings)
    free = hold_frozen(np.ones(start.shape), settings) > 0

    def guess() -> State:
        drawn = random.normal(0, spread / inputs.typical_length, start.shape)
        params = frozen(np.where(free, drawn, start).astype(inputs.dtype))
        return first_state(Change(0, settings, 0.0, params))

    values_each = len(start) * max(len(inputs.data.train), inputs.width)
    size = min(STACKED_VALUES // values_each, MOST_STACKED)
    losses = np.empty(tries)
    accuracies = np.empty(tries)
    for few, stage in in_groups(range(tries), size, progress):
        first = few[0]
        end = few[-1] + 1
        states = [guess() for _ in few]
        results = measure(inputs, states, "train", stage)
        losses[first:end] = [
            result.loss + penalty(state.params, settings)[0]
            for state, result in zip(states, results, strict=True)
        ]
        accuracies[first:end] = [result.accuracy for result in results]
        if (place := int(losses[:end].argmin()) - first) >= 0:
            best = states[place]
            evaluation = evaluate(inputs, [best])[0]
        search = Search(frozen(losses[:end]), best.params, evaluation, frozen(accuracies[:end]))
        if report:
            report(search)
    return search
