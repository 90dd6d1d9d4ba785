"""Problems on scores, loss functions, regularization and k-nearest neighbours."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.random import RandomState

from linearlens.engine.common.arrays import Floats
from linearlens.engine.coursework.problem import EXACT_TOLERANCE, ROUNDED_TOLERANCE, Blank, Problem
from linearlens.engine.coursework.table import NumberTable
from linearlens.engine.data.dataset import Dataset
from linearlens.engine.data.worked import worked_example
from linearlens.engine.explain.arithmetic import Line, line_of, work_out
from linearlens.engine.explain.step_working import example_loss_lines, score_line
from linearlens.engine.kernels.products import scores_of
from linearlens.engine.model.formula import Equation, Formula, Number, Series, call
from linearlens.engine.model.losses.hinge import HingeLoss
from linearlens.engine.model.losses.softmax import Softmax, probabilities
from linearlens.engine.model.losses.svm import Svm
from linearlens.engine.model.objective import penalty
from linearlens.engine.neighbours import find_neighbours
from linearlens.engine.settings import Settings

CLASS_NAMES = ("cat", "car", "frog", "ship")
NEIGHBOURS = 3


def small_model(random: RandomState, classes: int, inputs: int) -> tuple[Floats, Floats, int]:
    """Random small numbers: W with the bias b as its last column, an input x, and a label."""
    params = random.randint(-4, 5, (classes, inputs + 1)) / 2
    x = random.choice([-3.0, -2.0, -1.0, 2.0, 3.0], inputs, replace=False)
    return params, x, int(random.randint(classes))


def as_data(params: Floats, x: Floats, label: int, **presets: Any) -> Dataset:
    inputs = tuple(f"x{place + 1}" for place in range(len(x)))
    names = list(CLASS_NAMES[: len(params)])
    return worked_example(names, x[None], [label], inputs, params.tolist(), **presets)


def weights_table(params: Floats, title: str = "W") -> NumberTable:
    return NumberTable.of(title, params[:, :-1], CLASS_NAMES[: len(params)])


def term_working(
    loss: HingeLoss, scores: Floats, label: int, classes: Iterable[int]
) -> list[Equation]:
    terms = loss.terms_of(scores, label)
    return [
        Equation(
            f"{CLASS_NAMES[k]} term", Number(terms[k], "m_j"), loss.term_working(scores, label, k)
        )
        for k in classes
    ]


def probability_working(scores: Floats, classes: Iterable[int]) -> list[Equation]:
    exponentials = np.exp(scores)
    p = probabilities(scores[None])[0]
    total = Number(exponentials.sum(), "Z")
    added = Series(
        "sum", "j", exponentials.tolist(), lambda j: call("exp", Number(scores[j], "s_j"))
    )
    per_class = (
        Equation(
            f"{CLASS_NAMES[k]} p",
            Number(p[k], "p_k"),
            call("exp", Number(scores[k], "s_k")) / total,
        )
        for k in classes
    )
    return [Equation("Sum", total, added), *per_class]


def scores_problem(random: RandomState) -> Problem:
    params, x, label = small_model(random, 3, 3)
    w = params[:, :-1]
    b = params[:, -1]
    scores = scores_of(x[None], params)[0]
    mistakes = {
        "the bias is left out": scores - b,
        "a column of W is used in place of the class’s row": x @ w + b,
        "the bias is subtracted": scores - 2 * b,
        "the minus signs in x are lost": w @ abs(x) + b,
    }
    rows = list(enumerate(CLASS_NAMES[:3]))
    return Problem(
        "Work out each class’s score, s = W x + b.",
        [weights_table(params), NumberTable.of("x", x), NumberTable.of("b", b)],
        [Blank(f"{name} score", scores[k], _entry(mistakes, k), ("s", k, 0)) for k, name in rows],
        [score_line(w[k], x, b[k], scores[k], 0, f"{name} score") for k, name in rows],
        as_data(params, x, label),
    )


def hinge_problem(random: RandomState) -> Problem:
    while True:
        scores = random.randint(-20, 51, 4) / 10
        label = int(random.randint(4))
        loss = Svm(float(random.choice([1, 1, 2, 0.5])), False)
        batch = scores[None], np.array([label])
        terms = loss.terms(*batch)[0]
        differences = loss.score_differences(*batch)[0]
        # Some hinge terms must be zero and some positive, and none exactly at the margin.
        if np.count_nonzero(terms) == 2 and abs(differences - loss.margin).min() > EXACT_TOLERANCE:
            break
    mistakes = {
        "the margin is left out": loss.term_loss(differences + loss.margin),
        "the two scores are swapped": loss.term_loss(-differences),
        "max(0, ·) is left out, so a negative term is kept": loss.margin - differences,
        "the margin is subtracted": loss.term_loss(differences + 2 * loss.margin),
    }
    incorrect = loss.classes_with_terms(label, 4)
    total = loss.value(scores, label)
    total_mistakes = {
        "the correct class is counted too": total + loss.margin,
        "only the largest term is kept": terms.max(),
        "the terms are averaged": total / len(incorrect),
        **{advice: each[incorrect].sum() for advice, each in mistakes.items()},
    }
    working = term_working(loss, scores, label, incorrect)
    added = work_out(call("sum", *terms[incorrect]), total)
    return Problem(
        f"The correct class y is {CLASS_NAMES[label]}, and the margin is ε = {loss.margin:g}. "
        "Work out each incorrect class’s hinge term, max(0, s_j − s_y + ε), and their sum, "
        "the SVM loss.",
        [NumberTable.of("s", scores, CLASS_NAMES)],
        [
            *(
                Blank(f"{CLASS_NAMES[k]} term", terms[k], _entry(mistakes, k), ("hinge", k, 0))
                for k in incorrect
            ),
            Blank("loss", total, total_mistakes, ("hinge", len(scores), 0)),
        ],
        [*map(line_of, working), Line("Loss", r"L_i = \sum m_j", added)],
        _score_data(scores, label, margin=loss.margin),
    )


def softmax_problem(random: RandomState) -> Problem:
    while True:
        scores = random.choice(np.arange(-3, 6) / 2, 3, replace=False)
        label = int(random.randint(3))
        p = probabilities(scores[None])[0]
        if p[label] > 0.1 and scores.sum():
            break
    exponentials = np.exp(scores)
    loss = Softmax().value(scores, label)
    mistakes = {
        "the scores are normalized without being exponentiated": scores / scores.sum(),
        "the exponential is not divided by the sum": exponentials,
        "the class’s own exponential is left out of the sum": p / (1 - p),
    }
    loss_mistakes = {
        "the logarithm is to base 10": loss / math.log(10),
        "the logarithm is to base 2": loss / math.log(2),
        "the minus sign is lost": -loss,
        "the largest probability is used, not the correct class’s": -math.log(p.max()),
        "every class’s −ln p is added": -np.log(p).sum(),
    }
    working = probability_working(scores, range(3))
    # A student may round p first, and the logarithm magnifies that error.
    tolerance = ROUNDED_TOLERANCE + abs(loss + math.log(round(p[label], 2)))
    return Problem(
        f"The correct class y is {CLASS_NAMES[label]}. To two decimals, work out each class’s "
        "probability, p_k = exp(s_k) / Σ_j exp(s_j), and the cross-entropy loss, −ln p_y.",
        [NumberTable.of("s", scores, CLASS_NAMES[:3])],
        [
            *(
                Blank(
                    f"{CLASS_NAMES[k]} p", p[k], _entry(mistakes, k), ("p", k, 0), ROUNDED_TOLERANCE
                )
                for k in range(3)
            ),
            Blank("loss", loss, loss_mistakes, ("p", len(scores), 0), tolerance),
        ],
        [*map(line_of, working), example_loss_lines(scores, label, Settings(loss="softmax"))[-1]],
        _score_data(scores, label, loss="softmax"),
    )


def regularization_problem(random: RandomState) -> Problem:
    params, x, label = small_model(random, 2, 3)
    params = params * 2
    strength = float(random.choice([0.1, 0.2, 0.5, 2]))
    w = params[:, :-1].ravel()
    is_l2 = bool(random.randint(3))
    settings = Settings(l2=strength) if is_l2 else Settings(l1=strength, l2=0)
    value = penalty(params, settings)[0]
    norm_term = np.square if is_l2 else np.abs
    mistakes = {
        "the bias is regularized too": strength * norm_term(params).sum(),
        "λ is left out": value / strength,
        "the result is halved": value / 2,
        "the weights are added first": strength * norm_term(w.sum()),
        "L1 and L2 are mixed up": strength * (abs(w) if is_l2 else w**2).sum(),
        "negative weights count as negative": strength * (np.sign(w) * norm_term(w)).sum(),
    }
    terms = (Number(each) ** 2 if is_l2 else call("abs", each) for each in w.tolist())
    name, rule, tex = ("L2", "w²", "w^2") if is_l2 else ("L1", "|w|", "|w|")
    worked = work_out(Number(strength) * call("sum", *terms), value)
    return Problem(
        f"Work out the {name} regularization term, R = λ Σ {rule} over the weights, with strength "
        f"λ = {strength:g}. The bias is not regularized.",
        [weights_table(params), NumberTable.of("b", params[:, -1])],
        [Blank("R", value, mistakes)],
        [Line("Regularization", rf"R = \lambda \sum {tex}", worked)],
        as_data(params, x, label),
    )


def neighbours_problem(random: RandomState) -> Problem:
    metric = str(random.choice(["l1", "l2"]))
    count = 5
    while True:
        query, *points = random.randint(0, 7, (count + 1, 2)).astype(float)
        labels = random.randint(3, size=count)
        found = find_neighbours(np.array(points), labels, query[None], count, metric)
        ranked = found.distances[0]
        votes = found.first(NEIGHBOURS).votes[0]
        # Avoid ties, both in distance and in the vote.
        if ranked[0] and ranked[NEIGHBOURS] - ranked[NEIGHBOURS - 1] > 0.1 and votes.max() == 2:
            break
    distances = ranked[found.rows[0].argsort()].astype(float)
    differences = np.array(points) - query
    mistakes = {
        "L1 and L2 are mixed up": np.linalg.norm(differences, 2 if metric == "l1" else 1, axis=1),
        "the differences are squared and no root is taken": (differences**2).sum(axis=1),
        "the differences are added with their signs": differences.sum(axis=1),
        "the differences are added before their signs are dropped": abs(differences.sum(axis=1)),
    }
    vote_mistakes = {
        "only the nearest neighbour votes": found.labels[0, 0],
        "the farthest points vote": np.bincount(found.labels[0, -NEIGHBOURS:]).argmax(),
        "every point votes": found.predictions[0],
    }
    letters = "ABCDE"
    winner = int(votes.argmax())
    voters = ", ".join(
        f"{letters[i]} ({CLASS_NAMES[labels[i]]})" for i in found.rows[0, :NEIGHBOURS]
    )
    rule, tolerance = {
        "l1": ("L1 distance from the query, the sum of the absolute differences", EXACT_TOLERANCE),
        "l2": ("L2 distance from the query, √(Σ difference²), to two decimals", ROUNDED_TOLERANCE),
    }[metric]
    blanks = []
    working = []
    for i, letter in enumerate(letters):
        title = f"{letter}’s distance"
        place = ("distance", i, 0)
        blanks.append(Blank(title, distances[i], _entry(mistakes, i), place, tolerance))
        worked = work_out(_distance(points[i], query, metric), distances[i])
        working.append(Line(title, worked=worked))
    names = [
        f"{letter}: {CLASS_NAMES[label]}" for letter, label in zip(letters, labels, strict=True)
    ]
    return Problem(
        f"Work out each point’s {rule}. Which class do the k = {NEIGHBOURS} nearest neighbours "
        "vote for?",
        [NumberTable.of("query", query[None]), NumberTable.of("points", points, names)],
        [*blanks, Blank("class", winner, vote_mistakes, choices=CLASS_NAMES[:3])],
        [
            *working,
            Line("Vote", remark=f"The nearest are {voters}, so {CLASS_NAMES[winner]} wins."),
        ],
    )


def _distance(point: Floats, query: Floats, metric: str) -> Formula:
    differences = [Number(a) - b for a, b in zip(point, query, strict=True)]
    if metric == "l1":
        return call("sum", *(call("abs", difference) for difference in differences))
    return call("sqrt", call("sum", *(difference**2 for difference in differences)))


def _entry(mistakes: dict[str, Floats], place: int) -> dict[str, float]:
    """Each mistake's answer for one blank, from its answers for all the blanks."""
    return {advice: values.item(place) for advice, values in mistakes.items()}


def _score_data(scores: Floats, label: int, **presets: Any) -> Dataset:
    """A dataset that gives these scores. Its only input is 1, so the weights are the scores."""
    names = list(CLASS_NAMES[: len(scores)])
    start = np.column_stack([scores, 0 * scores]).tolist()
    image = (f"{names[label]} image",)
    return worked_example(names, np.ones((1, 1)), [label], image, start, bias=False, **presets)
