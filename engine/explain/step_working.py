"""The lines of working for each phase of a step: a formula, its numbers and its result."""

import numpy as np

from linearlens.engine.analysis.evidence import Evidence
from linearlens.engine.analysis.step import Explanation, GradientCheck, is_frozen
from linearlens.engine.common.arrays import Floats
from linearlens.engine.data.listing import counted
from linearlens.engine.explain.arithmetic import Line, Worked, extra_digits, line_of, work_out
from linearlens.engine.explain.notation import tex
from linearlens.engine.explain.wording import significant
from linearlens.engine.model.formula import Equation, Number, Operand, call
from linearlens.engine.model.objective import example_weights
from linearlens.engine.model.optimizers.base import Update
from linearlens.engine.settings import Settings

# A longer sum shows its largest terms, and the rest as one number.
MOST_TERMS = 4
DIVERGES = "This step would make the weights overflow, so it is not taken. Lower the learning rate."


def batch_lines(explanation: Explanation) -> list[Line]:
    size = len(explanation.labels)
    count = len(explanation.inputs.data.train)
    epoch, used = divmod(explanation.state.cursor.seen, count)
    how = f"Examples {used + 1:,} to {used + size:,} of epoch {epoch + 1}’s shuffle."
    if size == count:
        how = "A full batch: every step uses the whole training split."
    share = work_out(Number(size) / count, size / count)
    return [
        Line("Batch", "B / N", share, "of the training split"),
        Line("", remark=how, rank=3),
        Line("To minimize", r"L = \frac{1}{B} \sum_i L_i + R(W)", rank=3),
        Line("Inputs", remark=explanation.inputs.description, rank=4),
    ]


def score_line(
    weights: Floats, x: Floats, bias: float, score: float, column: int, title: str
) -> Line:
    """One score as a sum of products. With many inputs, only the product at `column` is shown."""
    remark = ""
    products = list[Operand]()
    if len(x) > MOST_TERMS:
        column = min(column, len(x) - 1)
        others = np.delete(weights, column).astype(np.float64) @ np.delete(x, column)
        products += [Number(weights.item(column)) * x.item(column), float(others)]
        remark = f"(one product, the other {len(x) - 1:,}, the bias)"
    else:
        products += [Number(w) * v for w, v in zip(weights.tolist(), x.tolist(), strict=True)]
    return Line(title, r"w_k \cdot x + b_k", work_out(call("sum", *products, bias), score), remark)


def evidence_sum(evidence: Evidence, klass: int) -> Worked | None:
    """A score as the sum of its positive products, its negative products and the bias."""
    terms = (each.item(klass) for each in (evidence.support, evidence.against, evidence.bias))
    return work_out(call("sum", *terms), evidence.scores.item(klass))


def scores_lines(explanation: Explanation, place: int, klass: int, column: int) -> list[Line]:
    inputs = explanation.inputs
    params = explanation.state.params
    step = explanation.step
    x = inputs.rows([step.rows[place]])[0]
    scores = step.scores[place]
    lines = []
    for k in dict.fromkeys([klass, int(explanation.labels[place]), int(scores.argmax())]):
        title = f"{inputs.data.class_names[k]} score"
        line = score_line(params[k, :-1], x, params.item(k, -1), scores.item(k), column, title)
        lines.append(line._replace(rank=0 if k == klass else 2))
    right = int((step.scores.argmax(axis=1) == explanation.labels).sum())
    tally = (
        f"The largest score wins: {right:,} of {len(explanation.labels):,} correct in this batch."
    )
    return [*lines, Line("", remark=tally, rank=1)]


def example_loss_lines(scores: Floats, label: int, settings: Settings) -> list[Line]:
    """One example's loss from its scores, with its class weight if there are any."""
    function = settings.loss_function
    loss = function.value(scores, label)
    lines = _lines_of(function.working(scores, label))
    lines = lines or [_plain("Example’s loss", Number(loss, "L_i"))]
    if settings.class_weights is not None:
        weight = example_weights(np.array([label]), settings).item()
        weighted = work_out(Number(weight) * loss, weight * loss)
        lines.append(Line("Class weight", "c_y L_i", weighted, rank=1))
    return lines


def loss_lines(explanation: Explanation, place: int) -> list[Line]:
    settings = explanation.settings
    before = explanation.before
    label = int(explanation.labels[place])
    lines = example_loss_lines(explanation.step.scores[place], label, settings)
    few = len(explanation.losses) <= MOST_TERMS
    added = call("sum", *explanation.losses.tolist() if few else [float(explanation.losses.sum())])
    mean = r"\frac{1}{B} \sum_i " + ("L_i" if settings.class_weights is None else "c_y L_i")
    lines.append(Line("Batch’s mean", mean, work_out(added / len(explanation.losses), before.data)))
    weights = explanation.state.params[:, :-1].astype(np.float64)
    terms = {}
    if settings.l2:
        terms[r"\lambda_2 \sum w^2"] = Number(settings.l2) * float(np.vdot(weights, weights))
    if settings.l1:
        terms[r"\lambda_1 \sum |w|"] = Number(settings.l1) * float(np.abs(weights).sum())
    if not terms:
        return [*lines, Line("Regularization", remark="None, so that mean is the total.", rank=3)]
    worked = work_out(call("sum", *terms.values()), before.penalty)
    total = work_out(Number(before.data) + before.penalty, before.total)
    return [
        *lines,
        Line("Regularization", " + ".join(terms), worked, rank=2),
        Line("Batch’s total", "L", total, rank=1),
    ]


def coefficient_line(explanation: Explanation, place: int, klass: int) -> Line:
    """The derivative of one example's loss with respect to one class's score."""
    settings = explanation.settings
    label = int(explanation.labels[place])
    slope = Number(explanation.slopes.item(place, klass), "a_i")
    formula = settings.loss_function.slope_working(explanation.step.scores[place], label, klass)
    if formula is None:
        return _plain("Coefficient", slope)._replace(rank=3)
    if settings.class_factors is not None:
        formula = Number(settings.class_factors[label], "c_y") * formula
    remark = "(m is a hinge term)" if "hinge" in settings.loss_function.stages else ""
    return line_of(Equation("Coefficient", slope, formula, remark), rank=3)


def gradient_lines(explanation: Explanation, klass: int, column: int) -> list[Line]:
    """One weight's gradient: from the data loss, from regularization, and their sum."""
    settings = explanation.settings
    at = (klass, column)
    slopes = explanation.slopes[:, klass].astype(np.float64)
    x = explanation.column(column)
    data = float(explanation.step.data_gradient[at])
    regularization = float(explanation.penalty_gradient[at])
    shown = np.arange(len(x)) if len(x) < MOST_TERMS else np.abs(slopes * x).argsort()[-1:]
    parts: list[Operand] = [Number(slopes.item(i)) * x.item(i) for i in shown]
    remark = ""
    if len(shown) < len(x):
        parts.append(float(np.delete(slopes * x, shown).sum()))
        remark = f"(the largest, and the other {len(x) - 1:,})"
    mean = work_out(call("sum", *parts) / len(x), data)
    lines = [Line("Data gradient", r"\frac{1}{B} \sum_i a_i x_i", mean, remark, rank=1)]
    weight = float(explanation.state.params[at])
    regularization_terms = {}
    if settings.l2:
        regularization_terms[r"2 \lambda_2 w"] = call("product", 2, settings.l2, weight)
    if settings.l1:
        regularization_terms[r"\lambda_1 \mathrm{sign}(w)"] = call(
            "product", settings.l1, int(np.sign(weight))
        )
    if regularization_terms and column < explanation.inputs.width:
        worked = work_out(call("sum", *regularization_terms.values()), regularization)
        lines.append(Line("Regularization", " + ".join(regularization_terms), worked, rank=2))
    else:
        why = (
            "0: the bias is not regularized."
            if regularization_terms
            else "None, so its gradient is 0."
        )
        lines.append(Line("Regularization", remark=why, rank=4))
    lines.append(
        Line(
            "Analytic gradient", "g", work_out(Number(data) + regularization, data + regularization)
        )
    )
    if is_frozen(explanation.state, *at):
        lines.append(Line("", remark="This weight is frozen: its step uses g = 0.", tone="warm"))
    return lines


def check_line(check: GradientCheck | None) -> Line:
    if check is None:
        return Line("Numerical gradient", remark="Being worked out…")
    rise = Number(check.above, near=check.below) - Number(check.below, near=check.above)
    remark, tone = {
        "agrees": ("It agrees.", "good"),
        "kink": ("It differs, as a kink lies within h of this weight.", "warm"),
        "rounding": ("It differs, as rounding limits it at this scale.", "warm"),
    }[check.outcome]
    worked = work_out(rise / (2 * Number(check.h)), check.numerical)
    return Line("Numerical gradient", r"(L_{w+h} - L_{w-h}) / 2h", worked, remark, tone=tone)


def update_lines(explanation: Explanation, klass: int, column: int) -> list[Line]:
    state = explanation.state
    at = (klass, column)
    lines, direction = _direction_lines(explanation, at)
    t = Number(state.iteration - state.schedule_start, "t")
    if scheduled := state.change.schedule.working(Number(state.change.rate, "α_0"), t):
        remark = f"({counted(int(t.value), 'step')} into the schedule)"
        lines.append(
            line_of(Equation("Learning rate", Number(state.rate, "α"), scheduled, remark), 1)
        )
    old, new = state.params.item(at), explanation.step.after.params.item(at)
    extra = min(3, max(0, extra_digits(old, new - old) - 1))
    moved = Number(old, "w", near=old * (1 + 10.0**-extra)) - Number(state.rate, "α") * direction
    formula = tex(moved)
    if explanation.after is None:
        return [*lines, Line("New value", formula, remark=DIVERGES, tone="bad")]
    before, after = explanation.before.total, explanation.after.total
    # Five significant digits, and up to three more if they are needed to show the change.
    digits = 5 + min(3, max(0, extra_digits(before, after - before) - 3))
    trend = "falls" if after < before else "rises" if after > before else "stays"
    outcome = (
        f"{significant(before, digits)} before, {significant(after, digits)} after: it {trend}."
    )
    return [
        *lines,
        Line("New value", formula, work_out(moved, new, extra)),
        Line("Batch’s total loss", remark=outcome, tone="warm" if after > before else "ink"),
    ]


def _direction_lines(explanation: Explanation, at: tuple[int, int]) -> tuple[list[Line], Number]:
    """The optimizer's equations for one weight, and the update direction that they give."""
    step = explanation.step
    optimizer = explanation.settings.update_rule
    g = Number(step.gradient.item(at), "g")
    d = Number(step.direction.item(at), "d")
    old, new = ([each.item(at) for each in s.memory] for s in (explanation.state, step.after))
    equations = optimizer.working(Update(g, old, new, d, Number(step.after.memory_steps, "t")))
    if equations is None:
        return [_plain("Direction", d)], d
    return _lines_of(equations), equations[-1].result if equations else g


def _lines_of(equations: list[Equation]) -> list[Line]:
    """A line for each equation. When space is short, the last one is kept the longest."""
    return [line_of(each, rank=int(each is not equations[-1])) for each in equations]


def _plain(title: str, number: Number) -> Line:
    """A line with only a result, for a loss or an optimizer that does not write out its formula."""
    return Line(title, tex(number), work_out(number, number.value))
