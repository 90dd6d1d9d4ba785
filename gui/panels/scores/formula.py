"""One example's loss, typeset with its numbers filled in."""

from collections.abc import Iterator
from functools import cache, partial

from linearlens.engine.explain.notation import tex
from linearlens.engine.explain.score_table import COVERED, ScoreSheet
from linearlens.engine.explain.score_working import HingeWorking, ProbabilityWorking, Working
from linearlens.engine.explain.wording import MINUS, significant
from linearlens.gui.painting.typeset import BREAK, Digits, Piece, Tex, Words

# The most hinge terms that are written as numbers, and the most that are written as max(0, …).
MOST_TERMS = 12
MOST_IN_FULL = 9
# The line cannot break at this space.
GLUE = "\N{NO-BREAK SPACE}"


def versions(sheet: ScoreSheet, working: Working) -> Iterator[list[Piece]]:
    """The sum for the example in focus, from the fullest way to write it to the shortest."""
    if working is sheet.workings[0]:
        name = Words(f"{sheet.titles[sheet.focus]}:  ", "muted")
        yield from ([name, *written_sum] for written_sum in _unnamed_sums(sheet, working))
    yield from _unnamed_sums(sheet, working)


def _unnamed_sums(sheet: ScoreSheet, working: Working) -> Iterator[list[Piece]]:
    """The versions of the sum without the example's name."""
    if isinstance(working, HingeWorking):
        return _hinge_sums(sheet, working)
    if isinstance(working, ProbabilityWorking):
        return _probability_sums(sheet, working)
    return iter([[Tex("L"), *_result(sheet, working)]])


def _hinge_sums(sheet: ScoreSheet, working: HingeWorking) -> Iterator[list[Piece]]:
    """The versions of a hinge loss, with fewer and fewer of its terms written out."""
    index = sheet.focus
    loss = working.loss
    scores = sheet.scores
    if not sheet.steps_revealed(index):
        rule = tex(loss.series(scores.values[index], scores.labels[index]))
        # Use a capital sigma, because a real summation sign would make the line taller.
        yield [Tex("L = " + rule.replace(r"\sum", r"\Sigma"))]
        return
    term_classes = working.term_classes[index]
    revealed = term_classes[: sheet.steps_revealed(index)]
    result = _result(sheet, working)
    sign = working.terms_sign(index)
    term_in_full = cache(partial(working.term_in_full, index))

    def combined(equals: str, texts: list[str], is_cut: bool, colour: str) -> list[Piece]:
        first, *later = [*texts, "…"] if is_cut else texts
        if loss.combined_by == "sum" or not later:
            parts = [f" {equals} {first}", *(f" + {text}" for text in later)]
        else:
            *middle, last = later
            parts = [f" {equals} max({first}, ", *(f"{text}, " for text in middle), f"{last})"]
        return [Digits(part, colour) for part in parts]

    def in_full(classes: list[int]) -> list[Piece]:
        texts = list(map(term_in_full, classes))
        return [Tex("L"), *combined("=", texts, len(classes) < len(term_classes), "ink")]

    def evaluated(classes: list[int]) -> list[Piece]:
        texts = [working.term_text(working.terms.item(index, klass)) for klass in classes]
        if rest := [klass for klass in revealed if klass not in classes]:
            pooled = working.pooled_text(index, rest)
            texts.append(f"{pooled} (the other {len(rest)})" if len(rest) > 1 else pooled)
        return combined(sign, texts, len(revealed) < len(term_classes), "warm")

    # If not all terms fit, write the largest ones, which have the smallest score differences.
    differences = loss.score_differences(scores.values, scores.labels)[index]
    ranked = sorted(revealed, key=differences.item)
    subsets = [ranked[:written] for written in (3, 2, 1) if written < len(revealed)]
    for classes in [revealed, *subsets] if len(revealed) <= MOST_IN_FULL else subsets:
        # A second line starts at the second equals sign, never in the middle of a sum.
        yield [*in_full(classes), BREAK, Digits("    "), *evaluated(classes), *result]
        yield [*in_full(classes), *evaluated(classes), *result]
    for count in (MOST_TERMS, 3, 1):
        classes = revealed if len(revealed) <= count else ranked[:count]
        yield [Tex("L"), *evaluated(classes), *result]
    # With no terms shown, this one sign must also say whether they were rounded.
    yield [Tex("L"), Digits(" ≈") if sign == "≈" else result[0], *result[1:]]


def _probability_sums(sheet: ScoreSheet, working: ProbabilityWorking) -> Iterator[list[Piece]]:
    """The versions of a cross-entropy loss, with less and less of its fraction written out."""
    index = sheet.focus
    source = r"\log_{10}" if working.base_ten else r"\ln"
    start = Tex(rf"L = {{-}}{source}\,p_y")
    if sheet.steps_revealed(index) < (sheet.reveal_steps - 1 if len(sheet.workings) > 1 else 1):
        yield [start, Words(", where "), Tex(r"p_y = e^{s_y} \,/\, \Sigma_j\, e^{s_j}")]
        return
    numerator, denominator_terms, total = working.fraction(index)
    result = _result(sheet, working)
    log = f" {working.loss_sign(index)} {MINUS}{working.log}"
    probability = [Digits(f"{log} {working.p_text(index, sheet.scores.labels[index])}", "warm")]
    probability = probability if sheet.steps_revealed(index) >= sheet.reveal_steps - 1 else []
    written_out = [f"({' + '.join(denominator_terms)})"] if len(denominator_terms) > 1 else []
    for denominator in [*written_out, total]:
        yield [start, Digits(f"{log}({numerator} / {denominator})"), *probability, *result]
    yield [start, *probability, *result]
    yield [start, *result]


def _result(sheet: ScoreSheet, working: Working) -> list[Piece]:
    """The end of the sum: the loss, or a question mark until it is revealed."""
    index = sheet.focus
    if sheet.steps_revealed(index) < sheet.reveal_steps:
        return [Digits(" ="), Words(GLUE + COVERED, "muted")]
    text = working.loss_text(working.losses[index])
    pieces: list[Piece] = [Digits(f" {working.loss_sign(index)}"), Words(GLUE + text, bold=True)]
    if (weight := sheet.scores.weights[index]) != 1:
        pieces += [
            Words(f";  weighted by {significant(weight, 6)}: ", "muted"),
            Words(working.loss_text(working.weighted[index]), bold=True),
        ]
    return pieces
