"""The next step's arithmetic, and the effect of a learning rate in words."""

from typing import TypeAlias

from linearlens.engine import one_weight
from linearlens.engine.explain.arithmetic import relation
from linearlens.engine.explain.wording import read_number, significant
from linearlens.engine.one_weight import START
from linearlens.gui.painting.typeset import BREAK, Digits, Piece, Tex, Words

Figures: TypeAlias = dict[str, str | None]


def describe_convergence(rate: float) -> tuple[str, str]:
    """Whether this learning rate converges, as a long sentence and a short one."""
    before, after = one_weight.descend(START, rate, 1).derivatives
    ratio = round(after / before, 9)
    if ratio == 0:
        return "This learning rate reaches the minimum in one step.", "It reaches the minimum."
    cases = {
        "It diverges": ratio < -1,
        "It oscillates for ever": ratio == -1,
        "It overshoots": ratio < 0,
        "It stands still": ratio == 1,
        "It converges slowly": ratio > 0.85,
    }
    word = next((word for word, holds in cases.items() if holds), "It converges")
    factor = significant(abs(ratio))
    return f"{word}: each step multiplies the distance to the minimum by {factor}.", f"{word}."


def written_rule(figures: Figures, ripple: float, stacked: bool) -> list[list[Piece]]:
    """The rule with its numbers, from the fullest version to the shortest."""
    weight, derivative, rate, after = (
        figures[k] for k in ("weight", "slope", "rate", "next_weight")
    )
    becomes: list[Piece] = [Tex("w"), Digits(" ← ")]
    rule: list[Piece] = [
        *becomes,
        Tex("w"),
        Digits(" − "),
        Tex(r"\alpha", "violet"),
        Tex(r"\,\frac{dL}{dw}", "warm"),
    ]
    numbers: list[Piece] = [
        Digits(f"{weight} − "),
        Digits(str(rate), "violet"),
        Digits(" × "),
        Digits(f"({derivative})" if read_number(str(derivative)) < 0 else str(derivative), "warm"),
        Digits(f" {_sign(figures)} {after}", "accent")
        if after
        else Words(" is off the chart", "bad"),
    ]
    hills = rf" + {ripple:g}(1 - \cos(w-6))" if ripple else ""
    loss: list[Piece] = [Tex(r"L = \frac{1}{2}(w-6)^2" + hills), Digits("        ")]
    full = [*rule, Digits(" = "), *numbers]
    second: list[Piece] = [BREAK, *becomes, *numbers]
    roomy = [loss + rule + second, rule + second] if stacked else [loss + full, full]
    return [*roomy, becomes + numbers, numbers]


def _sign(figures: Figures) -> str:
    """ "=" if the rounded numbers on screen give the next weight exactly, and otherwise "≈"."""
    weight, derivative, rate = (str(figures[key]) for key in ("weight", "slope", "rate"))
    step = (1 / 3 if rate == "1/3" else read_number(rate)) * read_number(derivative)
    return relation(round(read_number(weight) - step, 12), [str(figures["next_weight"])])
