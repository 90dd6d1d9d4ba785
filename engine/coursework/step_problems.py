"""Problems on one weight: its partial derivative, and its update by SGD or momentum."""

from typing import NamedTuple

import numpy as np
from numpy.random import RandomState

from linearlens.engine.common.arrays import Floats
from linearlens.engine.coursework.loss_problems import (
    CLASS_NAMES,
    as_data,
    probability_working,
    small_model,
    term_working,
    weights_table,
)
from linearlens.engine.coursework.problem import EXACT_TOLERANCE, ROUNDED_TOLERANCE, Blank, Problem
from linearlens.engine.coursework.table import NumberTable
from linearlens.engine.explain.arithmetic import line_of
from linearlens.engine.explain.wording import significant
from linearlens.engine.kernels.products import scores_of
from linearlens.engine.model.formula import Equation, Number, call
from linearlens.engine.model.losses.hinge import HingeLoss
from linearlens.engine.model.objective import example_slopes, penalty
from linearlens.engine.model.optimizers.base import Update
from linearlens.engine.settings import Settings

DEFINITIONS = {
    "svm": "the SVM loss, the sum over j ≠ y of max(0, s_j − s_y + 1)",
    "softmax": "the cross-entropy loss, −ln(exp(s_y) / Σ_j exp(s_j))",
}
LARGEST_SCORE = 5


class Weight(NamedTuple):
    """One weight of a small model, on one example. `derivatives` are dL_i/ds for each score."""

    params: Floats
    x: Floats
    label: int
    scores: Floats
    derivatives: Floats
    gradient: Floats
    at: tuple[int, int]

    def __str__(self) -> str:
        return f"the weight in row {CLASS_NAMES[self.at[0]]}, column {self.at[1] + 1}"


def _weight(random: RandomState, settings: Settings) -> Weight:
    """A random weight whose value and derivative are not 0, with no hinge term at its corner."""
    while True:
        params, x, label = small_model(random, 3, 2)
        at = (random.randint(3), random.randint(2))
        scores = scores_of(x[None], params)
        derivatives = example_slopes(scores, np.array([label]), settings)[0]
        s = scores[0]
        is_easy = abs(s).max() <= LARGEST_SCORE and s[label] - 1 not in s
        if is_easy and params[at] and abs(derivatives[at[0]]) > 0.1:
            gradient = np.outer(derivatives, np.append(x, 1)) + penalty(params, settings)[1]
            return Weight(params, x, label, s, derivatives, gradient, at)


def gradient_problem(random: RandomState) -> Problem:
    name = str(random.choice(list(DEFINITIONS)))
    strength = float(random.choice([0.1, 0.2, 0.3]))
    settings = Settings(loss=name, l2=strength)
    params, x, label, scores, derivatives, gradient, (k, j) = weight = _weight(random, settings)
    loss = settings.loss_function
    a = Number(derivatives[k], "a")
    g = gradient.item(k, j)
    from_data = a.value * x[j]
    from_l2 = penalty(params, settings)[1].item(k, j)
    mistakes = {
        "the derivative of the regularization term is left out": from_data,
        "the derivative of λ w² loses its factor of 2": from_data + from_l2 / 2,
        "the derivative of the data loss has the wrong sign": from_l2 - from_data,
        "the chain rule is missed: dL/ds is not multiplied by the input": a.value + from_l2,
        "the other input is used": a.value * x[1 - j] + from_l2,
    }
    if isinstance(loss, HingeLoss):
        mistakes["only one class that violates the margin is counted"] = (
            np.sign(a.value) * x[j] + from_l2
        )
        working = term_working(
            loss, scores, label, loss.classes_with_terms(k, 3) if k == label else [k]
        )
        tolerance = EXACT_TOLERANCE
        precision = ""
    else:
        if k == label:
            mistakes["the correct class’s 1 is not subtracted"] = g + x[j]
        else:
            mistakes["1 is subtracted from an incorrect class’s probability"] = g - x[j]
        working = probability_working(scores, [k])
        tolerance = 2 * ROUNDED_TOLERANCE
        precision = ", to two decimals"
    derivative = loss.slope_working(scores, label, k)
    assert derivative is not None
    l2_working = call("product", 2, Number(strength, "λ"), Number(params[k, j], "w"))
    working += [
        Equation("dL/ds", a, derivative),
        Equation("dL/dw", Number(g, "g"), a * Number(x[j], "x") + l2_working),
    ]
    return Problem(
        f"The scores are s = W x + b, and the correct class y is {CLASS_NAMES[label]}. L is "
        f"{DEFINITIONS[name]}, plus λ Σ w² with λ = {strength:g}. Work out dL/dw for "
        f"{weight}{precision}.",
        [weights_table(params), *map(NumberTable.of, "xbs", (x, params[:, -1], scores))],
        [Blank("dL/dw", g, mistakes, ("dW", k, j), tolerance)],
        list(map(line_of, working)),
        as_data(params, x, label, loss=name, l2=strength),
    )


def descent_problem(random: RandomState) -> Problem:
    return _step_problem(random, Settings(optimizer="sgd", l2=0), "w ← w − α g")


def momentum_problem(random: RandomState) -> Problem:
    momentum = float(random.choice([0.5, 0.8, 0.9]))
    velocity = random.choice([-4, -2, 3, 5])
    rule = (
        f"v ← μ v + g and then w ← w − α v. So far v = {significant(velocity)}, "
        f"and μ = {momentum:g}"
    )
    settings = Settings(optimizer="momentum", momentum=momentum, l2=0)
    return _step_problem(random, settings, rule, float(velocity))


def _step_problem(random: RandomState, settings: Settings, rule: str, *memory: float) -> Problem:
    weight = _weight(random, settings)
    rate = float(random.choice([0.1, 0.2, 0.5]))
    w = weight.params.item(weight.at)
    g = Number(weight.gradient.item(weight.at), "g")
    optimizer = settings.update_rule
    direction, kept = optimizer.update(np.array([g.value]), tuple(np.array([memory]).T), 1)
    d = direction.item()
    update = Update(g, list(memory), [each.item() for each in kept], Number(d, "d"), Number(1, "t"))
    working = optimizer.working(update) or []
    new = w - rate * d
    moved = Number(w, "w") - Number(rate, "α") * (working[-1].result if working else g)
    mistakes = {
        "the step goes uphill: it is added, not subtracted": w + rate * d,
        "the learning rate is left out": w - d,
        "the step is given in place of the new weight": -rate * d,
        "the learning rate multiplies the weight too": rate * (w - d),
    }
    blanks = []
    for v in memory:
        velocity_mistakes = {
            "the old velocity is left out": g.value,
            "μ is left out": v + g.value,
            "μ multiplies the gradient, not the velocity": v + settings.momentum * g.value,
            "the gradient is subtracted": d - 2 * g.value,
            "the gradient is scaled by 1 − μ": d - settings.momentum * g.value,
        }
        blanks.append(Blank("new v", d, velocity_mistakes))
        mistakes |= {advice: w - rate * each for advice, each in velocity_mistakes.items()}
        mistakes["the step uses the old velocity"] = w - rate * v
    presets = {"optimizer": settings.optimizer, "learning_rate": rate}
    return Problem(
        f"Take one step for {weight}, whose entry of dL/dW is g. The update rule is {rule}. "
        f"The learning rate is α = {rate:g}.",
        [weights_table(weight.params), weights_table(weight.gradient, "dL/dW")],
        [*blanks, Blank("new w", new, mistakes, ("W_next", *weight.at))],
        list(map(line_of, [*working, Equation("New weight", Number(new, "w"), moved)])),
        as_data(weight.params, weight.x, weight.label, **presets),
    )
