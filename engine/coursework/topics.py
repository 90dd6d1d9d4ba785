"""The topics to practise, each with the function that makes its problems."""

from collections.abc import Callable
from itertools import cycle
from typing import NamedTuple

from numpy.random import RandomState

from linearlens.engine.common import checks
from linearlens.engine.common.arrays import seeded
from linearlens.engine.coursework import loss_problems, step_problems
from linearlens.engine.coursework.problem import Problem

MOST_PROBLEMS = 200
LARGEST_SEED = 2**31 - 1


class Topic(NamedTuple):
    title: str
    make: Callable[[RandomState], Problem]


# The keys are saved in each student's record of progress, so they must not change.
TOPICS = {
    "scores": Topic("Scores", loss_problems.scores_problem),
    "hinge": Topic("Hinge terms", loss_problems.hinge_problem),
    "softmax": Topic("Softmax", loss_problems.softmax_problem),
    "penalty": Topic("Regularization", loss_problems.regularization_problem),
    "gradient": Topic("A gradient entry", step_problems.gradient_problem),
    "descent": Topic("An SGD step", step_problems.descent_problem),
    "momentum": Topic("A momentum step", step_problems.momentum_problem),
    "neighbours": Topic("A kNN vote", loss_problems.neighbours_problem),
}


def problem_sheet(seed: int, count: int) -> list[tuple[Topic, Problem]]:
    """Problems on each topic in turn. With the same seed, a longer sheet begins the same way."""
    seed = checks.whole_number(seed, "The seed", 0, LARGEST_SEED)
    count = checks.whole_number(count, "The count", 1, MOST_PROBLEMS)
    return [
        (topic, topic.make(seeded(seed, number)))
        for number, topic in zip(range(count), cycle(TOPICS.values()))
    ]
