"""Checks of `predict`, and of the distances and the vote of k-nearest neighbours."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from linearlens.engine.common.arrays import Array, Floats, Ints, seeded
from linearlens.engine.coursework import cases
from linearlens.engine.coursework.comparison import MOST_ROWS, side_by_side
from linearlens.engine.coursework.diagnosis import differs
from linearlens.engine.coursework.mistakes import Mistake
from linearlens.engine.coursework.report import UNKNOWN_MISTAKE, Report, not_supported, wrong
from linearlens.engine.coursework.student_function import (
    BIAS_ATTRIBUTES,
    EXAMPLES,
    LABELS,
    WEIGHTS,
    Slot,
    StudentFunction,
    call_with,
    is_like,
)
from linearlens.engine.coursework.table import NumberTable

Check = Callable[[], Report]
NOT_WRITTEN = Mistake("not written", "It returns only zeros: it seems not to be written yet.")


class Question(NamedTuple):
    """One way to call a function, with the right answer and the answer under each mistake.

    `how` describes that way. A function is right if it is right in any of the ways tried.
    """

    values: dict[Slot | None, Any]
    right: Array
    mistaken: dict[Mistake, Array]
    how: str


def predict_check(function: StudentFunction) -> Check | None:
    """A check of the function, or None unless it is like `predict(W, X)` or `predict(self, X)`."""
    about = function.about
    parameter = function.parameter_like(WEIGHTS)
    attribute = function.weights_attribute
    examples = function.parameter_like(EXAMPLES)
    weights = Slot(parameter) if parameter else Slot(attribute, True) if attribute else None
    if not (is_like(function.short_name, r"predict(_linear\w*)?") and weights and examples):
        return None
    if set(about.required) - {parameter, examples} or set(BIAS_ATTRIBUTES) & set(about.own_names):
        return None
    questions = list(_prediction_questions(weights, Slot(examples)))
    if "theta" in weights.name.lower():
        questions.reverse()
    # Only the assignment's `predict` is known to take these forms, so only it is called wrong when
    # no known mistake matches.
    is_assignments = is_like(
        function.name, r"(LinearClassifier|SVM|Softmax)\.predict|predict_linear\w*"
    )
    return lambda: _check(function, "predictions", questions, is_assignments)


def distances_check(function: StudentFunction) -> Check | None:
    """The check of `compute_distances(self, X)` or `compute_distances(x_train, x_test)`."""
    about = function.about
    if not re.search("distances|dists", function.short_name):
        return None
    if about.is_method and len(about.required) == 1 and "X_train" in about.class_names:
        slots = Slot("X_train", True), Slot(about.required[0])
    elif (train := function.parameter_like("x_?train")) and len(about.required) == 2:
        slots = Slot(train), Slot(next(name for name in about.required if name != train))
    else:
        return None
    questions = list(_distance_questions(function, *slots))
    is_assignments = function.short_name.endswith(("loop", "loops", "vectorized"))
    return lambda: _check(function, "distances", questions, is_assignments)


def vote_check(function: StudentFunction) -> Check | None:
    """The check of `predict_labels(self, dists, k)` or `predict_labels(dists, y_train, k)`."""
    about = function.about
    distances = function.parameter_like(r"dist\w*")
    parameter = function.parameter_like(LABELS)
    if function.short_name != "predict_labels" or not distances or "k" not in about.parameters:
        return None
    if not (parameter or "y_train" in about.class_names):
        return None
    if set(about.required) - {distances, parameter, "k"}:
        return None
    labels = Slot(parameter) if parameter else Slot("y_train", True)

    def check() -> Report:
        # Ties come last, so that a tie is blamed only when the rest is right.
        for k, has_ties in ((1, False), (3, False), (5, False), (2, True), (4, True)):
            questions = list(_vote_questions(Slot(distances), labels, k, has_ties))
            report = _check(function, "votes", questions, is_assignments=True)
            if not report.ok:
                break
        return replace(report, remarks=["Ties go to the smallest label."]) if report.ok else report

    return check


def _check(
    function: StudentFunction, subject: str, questions: list[Question], is_assignments: bool
) -> Report:
    """Ask each question, the most usual first, and return the report on the best answer."""
    reports = []
    for tensor_type in function.tensor_types:
        for question in questions:
            result = function.call(call_with(question.values, tensor_type))
            if result.fault:
                reports.append(wrong(function.name, "It stopped with an error.", [], result.fault))
            else:
                reports.append(_judged(function.name, subject, question, result.returned))
            if reports[-1].ok:
                return reports[-1]
    best = max(reports, key=lambda each: (bool(each.results and each.slips), not each.fault))
    if is_assignments or best.slips:
        return best
    return not_supported(function.name, "it is not in a form that is known here", best.fault)


def _judged(name: str, subject: str, question: Question, returned: Any) -> Report:
    try:
        theirs = np.squeeze(np.array(returned, float))
    except ValueError:
        return wrong(name, "It does not return an array of numbers.", [])
    right = question.right
    if theirs.shape == right.shape and not differs(theirs, right).any():
        return Report(name, True, f"The {subject} are right.", [f"It takes {question.how}."])
    found = [
        mistake
        for mistake, answer in question.mistaken.items()
        if answer.shape == theirs.shape and not differs(theirs, answer).any()
    ]
    if returned is None or not theirs.any():
        found = [NOT_WRITTEN]
    report = wrong(name, f"The {subject} are wrong.", found[:1])
    if theirs.shape != right.shape:
        shapes = f"Its result has shape {theirs.shape}, and should have {right.shape}."
        return replace(report, remarks=[*report.remarks, shapes])
    tables, note = side_by_side(subject, theirs, right, differs(theirs, right))
    inputs = [
        NumberTable.of(slot.name, value)
        for slot, value in question.values.items()
        if slot and isinstance(value, np.ndarray) and max(value.shape) <= MOST_ROWS + 1
    ]
    return replace(
        report,
        remarks=report.remarks or [UNKNOWN_MISTAKE],
        case=f"It was given {question.how}. {note}".strip(),
        inputs=inputs,
        results=tables,
    )


def _prediction_questions(weights: Slot, examples: Slot) -> Iterator[Question]:
    for case in (cases.UNEVEN, cases.assignment_cases()[0]):
        # A little noise breaks every tie between scores.
        w = case.w if case is cases.UNEVEN else case.w + seeded(0).normal(0, 0.01, case.w.shape)
        scores = case.x @ w
        mistaken: dict[Mistake, Array] = {
            Mistake("lowest score", "It picks the class with the lowest score."): scores.argmin(1),
            Mistake(
                "wrong axis", "It picks the best example for each class, along the wrong axis."
            ): scores.argmax(0),
            Mistake(
                "score for class", "It returns the highest score, not the class that has it."
            ): scores.max(1),
            Mistake("scores returned", "It returns every score, and picks no class."): scores,
        }
        layouts = {
            "W as (D, K) and X as (N, D)": (w, case.x),
            "W as (K, D) and X as (N, D)": (w.T, case.x),
            "W as (K, D) and X as (D, N)": (w.T, case.x.T),
        }
        if case is cases.UNEVEN:
            with_bias = "W with a row for the bias, and X as (N, D)"
            layouts[f"{with_bias}, to which it adds a last 1"] = np.pad(w, ((0, 1), (0, 0))), case.x
            layouts[f"{with_bias}, to which it adds a first 1"] = (
                np.pad(w, ((1, 0), (0, 0))),
                case.x,
            )
        for how, (its_w, its_x) in layouts.items():
            yield Question({weights: its_w, examples: its_x}, scores.argmax(1), mistaken, how)
    # One score is between 0 and 0.5, which exposes code that compares the score with 0.5.
    theta = np.array([-0.5, 0.4, 1.1])
    x = cases.LOGISTIC_CASES[-1].x
    mistaken = {
        Mistake(
            "wrong threshold",
            "It compares the score with 0.5. That is the probability’s threshold.",
        ): x @ theta >= 0.5
    }
    for how, its_theta in {"a column": theta[:, None], "a vector": theta}.items():
        values: dict[Slot | None, Any] = {weights: its_theta, examples: x}
        for right in ((x @ theta > 0) * 1.0, np.sign(x @ theta)):
            yield Question(values, right, mistaken, f"θ as {how} and X as (N, D)")


def _distance_questions(function: StudentFunction, train: Slot, test: Slot) -> Iterator[Question]:
    x_train = cases.UNEVEN.x[:, :3] + 0.5
    x_test = np.array([[1.0, 0, 2], [-1, 3, 1]])
    differences = x_test[:, None] - x_train
    squared = (differences**2).sum(axis=2)
    products = x_test @ x_train.T
    l1 = abs(differences).sum(axis=2)
    l2 = np.sqrt(squared)
    mistaken: dict[Mistake, Array] = {
        Mistake(
            "no square root", "The distances are squared: the square root is missing."
        ): squared,
        Mistake(
            "L1 distance",
            "These are L1 distances. For L2, the square root is taken after the sum.",
        ): l1,
        Mistake("cross term’s factor", "The cross term of (a − b)² has lost its factor of 2."): (
            np.sqrt(squared + products)
        ),
        Mistake("cross term’s sign", "The cross term of (a − b)² has the wrong sign."): np.sqrt(
            squared + 4 * products
        ),
        Mistake(
            "summed before squaring", "The differences are added up before they are squared."
        ): (abs(differences.sum(axis=2))),
        Mistake("transposed", "The result needs a row for each test point."): l2.T,
    }
    text = f"{function.name} {function.about.docstring}".lower()
    metrics = {"L2": l2}
    if re.search("l1|manhattan", text):
        metrics["L1"] = l1
    # Some courses ask for squared distances, and for a row for each training point.
    if "squared" in text or not train.is_attribute:
        metrics["squared L2"] = squared
    values: dict[Slot | None, Any] = {train: x_train, test: x_test}
    for metric, right in metrics.items():
        how = f"points as rows, for {metric} distances with a row for each"
        if not train.is_attribute:
            transposed = {mistake: answer.T for mistake, answer in mistaken.items()}
            yield Question(values, right.T, transposed, f"{how} training point")
        yield Question(values, right, mistaken, f"{how} test point")


def _vote_questions(distances: Slot, labels: Slot, k: int, has_ties: bool) -> Iterator[Question]:
    y_train = np.array([3, 1, 1, 3, 0, 1, 3])
    random = seeded(k)
    candidates = np.array([random.permutation(len(y_train)) + 1.0 for _ in range(200)])
    votes = _votes(y_train[candidates.argsort(axis=1)[:, :k]])
    is_tied = (votes == votes.max(axis=1, keepdims=True)).sum(axis=1) > 1
    table: Floats = candidates[is_tied == has_ties][:MOST_ROWS]
    order = table.argsort(axis=1)
    ranked = y_train[order]
    votes = _votes(ranked[:, :k])
    is_top = votes == votes.max(axis=1, keepdims=True)
    rows = np.arange(len(table))
    first_top = is_top[rows[:, None], ranked].argmax(axis=1)
    tie = Mistake("tie", "A tied vote must go to the smallest label. Votes with no tie are right.")
    mistaken: dict[Mistake, Array] = {
        Mistake("nearest only", "Only the nearest neighbour votes, whatever k is."): ranked[:, 0],
        Mistake("farthest vote", "The farthest points vote, not the nearest."): _votes(
            ranked[:, -k:]
        ).argmax(axis=1),
        Mistake("nearest left out", "The nearest neighbour is left out of the vote."): _votes(
            ranked[:, 1 : k + 1]
        ).argmax(axis=1),
        Mistake("index for label", "It returns a neighbour’s index, not its label."): order[:, 0],
        Mistake("count for label", "It returns the number of votes, not the label."): votes.max(1),
    }
    if has_ties:
        largest_top = is_top.shape[1] - 1 - is_top[:, ::-1].argmax(axis=1)
        mistaken = {
            tie._replace(advice=f"{tie.advice} Here the nearest wins."): ranked[rows, first_top],
            tie._replace(advice=f"{tie.advice} Here the largest wins."): largest_top,
        }
    for axis, its_table in {"test": table, "training": table.T}.items():
        values: dict[Slot | None, Any] = {distances: its_table, labels: y_train, Slot("k"): k}
        how = f"distances with a row for each {axis} point"
        yield Question(values, votes.argmax(axis=1), mistaken, f"{how}, and k = {k}")
        if labels.is_attribute:
            break


def _votes(labels: Ints) -> Ints:
    """(N, 4): how often each class occurs in each row."""
    counts: Ints = (labels[:, :, None] == np.arange(4)).sum(axis=1)
    return counts
