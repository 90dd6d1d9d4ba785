"""Problems on the way from the weights to the loss, and on the nearest neighbours' vote."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.random import RandomState

from linearlens.engine.common.arrays import Floats
from linearlens.engine.coursework.problem import EXACT, ROUNDED, Blank, Problem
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

NAMES = ("cat", "car", "frog", "ship")
VOTERS = 3


def small_model(random: RandomState, classes: int, inputs: int) -> tuple[Floats, Floats, int]:
    """W with b as its last column, an input x, and a label."""
    params = random.randint(-4, 5, (classes, inputs + 1)) / 2
    x = random.choice([-3.0, -2.0, -1.0, 2.0, 3.0], inputs, replace=False)
    return params, x, int(random.randint(classes))


def as_data(params: Floats, x: Floats, label: int, **presets: Any) -> Dataset:
    inputs = tuple(f"x{place + 1}" for place in range(len(x)))
    names = list(NAMES[: len(params)])
    return worked_example(names, x[None], [label], inputs, params.tolist(), **presets)


def weights_table(params: Floats, title: str = "W") -> NumberTable:
    return NumberTable.of(title, params[:, :-1], NAMES[: len(params)])


def term_working(
    loss: HingeLoss, scores: Floats, label: int, classes: Iterable[int]
) -> list[Equation]:
    terms = loss.terms_of(scores, label)
    return [
        Equation(f"{NAMES[k]} term", Number(terms[k], "m_j"), loss.term_working(scores, label, k))
        for k in classes
    ]


def probability_working(scores: Floats, classes: Iterable[int]) -> list[Equation]:
    powers = np.exp(scores)
    p = probabilities(scores[None])[0]
    total = Number(powers.sum(), "Z")
    added = Series("sum", "j", powers.tolist(), lambda j: call("exp", Number(scores[j], "s_j")))
    shares = (
        Equation(
            f"{NAMES[k]} p", Number(p[k], "p_k"), call("exp", Number(scores[k], "s_k")) / total
        )
        for k in classes
    )
    return [Equation("Sum", total, added), *shares]


def scores_problem(random: RandomState) -> Problem:
    params, x, label = small_model(random, 3, 3)
    w = params[:, :-1]
    b = params[:, -1]
    scores = scores_of(x[None], params)[0]
    slips = {
        "the bias is left out": scores - b,
        "a column of W is used in place of the class’s row": x @ w + b,
        "the bias is subtracted": scores - 2 * b,
        "the minus signs in x are lost": w @ abs(x) + b,
    }
    rows = list(enumerate(NAMES[:3]))
    return Problem(
        "Work out each class’s score, s = W x + b.",
        [weights_table(params), NumberTable.of("x", x), NumberTable.of("b", b)],
        [Blank(f"{name} score", scores[k], _at(slips, k), ("s", k, 0)) for k, name in rows],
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
        leads = loss.leads(*batch)[0]
        # With some terms clamped and some not, and none at its kink.
        if np.count_nonzero(terms) == 2 and abs(leads - loss.margin).min() > EXACT:
            break
    slips = {
        "the margin is left out": loss.cost(leads + loss.margin),
        "the two scores are swapped": loss.cost(-leads),
        "a term below zero is not clamped": loss.margin - leads,
        "the margin is subtracted": loss.cost(leads + 2 * loss.margin),
    }
    wrong = loss.charged(label, 4)
    total = loss.value(scores, label)
    of_total = {
        "the true class is counted too": total + loss.margin,
        "only the largest term is kept": terms.max(),
        "the terms are averaged": total / len(wrong),
        **{advice: each[wrong].sum() for advice, each in slips.items()},
    }
    working = term_working(loss, scores, label, wrong)
    added = work_out(call("sum", *terms[wrong]), total)
    return Problem(
        f"The true class y is {NAMES[label]}, and the margin is ε = {loss.margin:g}. Work out each "
        "other class’s hinge term, max(0, s_j − s_y + ε), and their sum, the SVM loss.",
        [NumberTable.of("s", scores, NAMES)],
        [
            *(Blank(f"{NAMES[k]} term", terms[k], _at(slips, k), ("hinge", k, 0)) for k in wrong),
            Blank("loss", total, of_total, ("hinge", len(scores), 0)),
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
    powers = np.exp(scores)
    loss = Softmax().value(scores, label)
    slips = {
        "the scores are shared out with no exponential": scores / scores.sum(),
        "the exponential is not divided by the sum": powers,
        "the class’s own exponential is left out of the sum": p / (1 - p),
    }
    of_loss = {
        "the logarithm is to base 10": loss / math.log(10),
        "the logarithm is to base 2": loss / math.log(2),
        "the minus sign is lost": -loss,
        "the largest probability is used, not the true class’s": -math.log(p.max()),
        "every class’s −ln p is added": -np.log(p).sum(),
    }
    working = probability_working(scores, range(3))
    # The logarithm magnifies the rounding of p.
    slack = ROUNDED + abs(loss + math.log(round(p[label], 2)))
    return Problem(
        f"The true class y is {NAMES[label]}. To two decimals, work out each class’s probability, "
        "p_k = exp(s_k) / Σ_j exp(s_j), and the softmax loss, −ln p_y.",
        [NumberTable.of("s", scores, NAMES[:3])],
        [
            *(Blank(f"{NAMES[k]} p", p[k], _at(slips, k), ("p", k, 0), ROUNDED) for k in range(3)),
            Blank("loss", loss, of_loss, ("p", len(scores), 0), slack),
        ],
        [*map(line_of, working), example_loss_lines(scores, label, Settings(loss="softmax"))[-1]],
        _score_data(scores, label, loss="softmax"),
    )


def penalty_problem(random: RandomState) -> Problem:
    params, x, label = small_model(random, 2, 3)
    params = params * 2
    strength = float(random.choice([0.1, 0.2, 0.5, 2]))
    w = params[:, :-1].ravel()
    is_l2 = bool(random.randint(3))
    settings = Settings(l2=strength) if is_l2 else Settings(l1=strength, l2=0)
    value = penalty(params, settings)[0]
    charge = np.square if is_l2 else np.abs
    slips = {
        "the bias is penalised too": strength * charge(params).sum(),
        "λ is left out": value / strength,
        "the penalty is halved": value / 2,
        "the weights are added first": strength * charge(w.sum()),
        "L1 and L2 are mixed up": strength * (abs(w) if is_l2 else w**2).sum(),
        "negative weights count as negative": strength * (np.sign(w) * charge(w)).sum(),
    }
    terms = (Number(each) ** 2 if is_l2 else call("abs", each) for each in w.tolist())
    name, rule, tex = ("L2", "w²", "w^2") if is_l2 else ("L1", "|w|", "|w|")
    worked = work_out(Number(strength) * call("sum", *terms), value)
    return Problem(
        f"Work out the {name} penalty, R = λ Σ {rule} over the weights, with λ = {strength:g}. "
        "A bias is not a weight.",
        [weights_table(params), NumberTable.of("b", params[:, -1])],
        [Blank("penalty", value, slips)],
        [Line("Penalty", rf"R = \lambda \sum {tex}", worked)],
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
        votes = found.first(VOTERS).votes[0]
        # No tie has to be broken.
        if ranked[0] and ranked[VOTERS] - ranked[VOTERS - 1] > 0.1 and votes.max() == 2:
            break
    distances = ranked[found.rows[0].argsort()].astype(float)
    gaps = np.array(points) - query
    slips = {
        "L1 and L2 are mixed up": np.linalg.norm(gaps, 2 if metric == "l1" else 1, axis=1),
        "the differences are squared and no root is taken": (gaps**2).sum(axis=1),
        "the differences are added with their signs": gaps.sum(axis=1),
        "the differences are added before their signs are dropped": abs(gaps.sum(axis=1)),
    }
    of_vote = {
        "only the nearest point votes": found.labels[0, 0],
        "the farthest points vote": np.bincount(found.labels[0, -VOTERS:]).argmax(),
        "every point votes": found.predictions[0],
    }
    letters = "ABCDE"
    winner = int(votes.argmax())
    voters = ", ".join(f"{letters[i]} ({NAMES[labels[i]]})" for i in found.rows[0, :VOTERS])
    rule, tolerance = {
        "l1": ("L1 distance from the query, the sum of the absolute differences", EXACT),
        "l2": ("L2 distance from the query, √(Σ difference²), to two decimals", ROUNDED),
    }[metric]
    blanks = []
    working = []
    for i, letter in enumerate(letters):
        title = f"{letter}’s distance"
        place = ("distance", i, 0)
        blanks.append(Blank(title, distances[i], _at(slips, i), place, tolerance))
        worked = work_out(_distance(points[i], query, metric), distances[i])
        working.append(Line(title, worked=worked))
    names = [f"{letter}: {NAMES[label]}" for letter, label in zip(letters, labels, strict=True)]
    return Problem(
        f"Work out each point’s {rule}. Which class do the k = {VOTERS} nearest vote for?",
        [NumberTable.of("query", query[None]), NumberTable.of("points", points, names)],
        [*blanks, Blank("class", winner, of_vote, choices=NAMES[:3])],
        [*working, Line("Vote", remark=f"The nearest are {voters}, so {NAMES[winner]} wins.")],
    )


def _distance(point: Floats, query: Floats, metric: str) -> Formula:
    gaps = [Number(a) - b for a, b in zip(point, query, strict=True)]
    if metric == "l1":
        return call("sum", *(call("abs", gap) for gap in gaps))
    return call("sqrt", call("sum", *(gap**2 for gap in gaps)))


def _at(slips: dict[str, Floats], place: int) -> dict[str, float]:
    return {advice: values.item(place) for advice, values in slips.items()}


def _score_data(scores: Floats, label: int, **presets: Any) -> Dataset:
    """A dataset that has these scores: with an input of 1, the weights are the scores."""
    return as_data(np.column_stack([scores, 0 * scores]), np.ones(1), label, bias=False, **presets)
