"""The topics to practise, each with the function that makes its problems."""

from collections.abc import Callable, Sequence
from itertools import cycle
from typing import NamedTuple

from numpy.random import RandomState

from linearlens.engine.common import checks
from linearlens.engine.common.arrays import seeded
from linearlens.engine.common.errors import LensError
from linearlens.engine.coursework import (
    classifier_concepts,
    loss_problems,
    step_problems,
    training_concepts,
)
from linearlens.engine.coursework.problem import Problem

MOST_PROBLEMS = 200
LARGEST_SEED = 2**31 - 1


class Topic(NamedTuple):
    title: str
    make: Callable[[RandomState], Problem]


# The keys are saved in each student's record of progress, so they must not change.
TOPICS = {
    "distance": Topic("Pixel distance", classifier_concepts.distance_problem),
    "neighbours": Topic("A kNN vote", loss_problems.neighbours_problem),
    "validation": Topic("Choosing k", classifier_concepts.validation_problem),
    "kmeans": Topic("A round of k-means", classifier_concepts.kmeans_problem),
    "scores": Topic("Scores", loss_problems.scores_problem),
    "prediction": Topic("Changing W and b", classifier_concepts.prediction_problem),
    "template": Topic("Matching a template", classifier_concepts.template_problem),
    "hinge": Topic("Hinge terms", loss_problems.hinge_problem),
    "doubling": Topic("Doubling W", classifier_concepts.doubling_problem),
    "margin": Topic("The largest margin", classifier_concepts.margin_problem),
    "zero-gradient": Topic("No gradient", classifier_concepts.zero_gradient_problem),
    "separable": Topic("Linear separability", classifier_concepts.separable_problem),
    "softmax": Topic("Softmax", loss_problems.softmax_problem),
    "logits": Topic("Changing the logits", training_concepts.logits_problem),
    "initial-loss": Topic("The initial loss", training_concepts.initial_loss_problem),
    "learning-rate": Topic("The learning rate", training_concepts.learning_rate_problem),
    "descent": Topic("An SGD step", step_problems.descent_problem),
    "epochs": Topic("Steps and epochs", training_concepts.epochs_problem),
    "gradient": Topic("A gradient entry", step_problems.gradient_problem),
    "rows": Topic("Which rows change", training_concepts.rows_problem),
    "momentum": Topic("A momentum step", step_problems.momentum_problem),
    "velocity": Topic("Building up velocity", training_concepts.velocity_problem),
    "penalty": Topic("Regularization", loss_problems.regularization_problem),
    "norms": Topic("L1 against L2", training_concepts.norms_problem),
    "capacity": Topic("Model capacity", training_concepts.capacity_problem),
    "features": Topic("Choosing a feature", training_concepts.feature_problem),
}
# The default topics of a problem sheet. Reordering them changes the sheet that each seed gives.
ARITHMETIC = (
    *("scores", "hinge", "softmax", "penalty"),
    *("gradient", "descent", "momentum", "neighbours"),
)


def topic_named(key: str) -> Topic:
    if key not in TOPICS:
        raise LensError(f"There is no topic {key!r}. Choose from {', '.join(TOPICS)}.")
    return TOPICS[key]


def problem_sheet(
    seed: int, count: int, topics: Sequence[str] = ARITHMETIC
) -> list[tuple[Topic, Problem]]:
    """Problems on each topic in turn. With the same seed, a longer sheet begins the same way."""
    seed = checks.whole_number(seed, "The seed", 0, LARGEST_SEED)
    count = checks.whole_number(count, "The count", 1, MOST_PROBLEMS)
    chosen = [topic_named(key) for key in topics]
    if not chosen:
        raise LensError("A sheet needs at least one topic.")
    return [
        (topic, topic.make(seeded(seed, number)))
        for number, topic in zip(range(count), cycle(chosen))
    ]
