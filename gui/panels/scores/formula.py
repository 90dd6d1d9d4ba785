"""One example's loss, typeset with its numbers filled in."""

from collections.abc import Iterator
from functools import cache, partial

from linearlens.engine.explain.notation import tex
from linearlens.engine.explain.score_table import COVERED, ScoreSheet
from linearlens.engine.explain.score_working import HingeWorking, ProbabilityWorking, Working
from linearlens.engine.explain.wording import MINUS, significant
from linearlens.gui.painting.typeset import BREAK, Digits, Piece, Tex, Words

MOST_TERMS = 12
MOST_IN_FULL = 9
GLUE = "\N{NO-BREAK SPACE}"


def versions(sheet: ScoreSheet, working: Working) -> Iterator[list[Piece]]:
    """The sum for the example in focus, from the fullest way to write it to the shortest."""
    if working is sheet.workings[0]:
        name = Words(f"{sheet.titles[sheet.focus]}:  ", "muted")
        yield from ([name, *way] for way in _ways(sheet, working))
    yield from _ways(sheet, working)


def _ways(sheet: ScoreSheet, working: Working) -> Iterator[list[Piece]]:
    if isinstance(working, HingeWorking):
        return _hinge_sums(sheet, working)
    if isinstance(working, ProbabilityWorking):
        return _probability_sums(sheet, working)
    return iter([[Tex("L"), *_result(sheet, working)]])


def _hinge_sums(sheet: ScoreSheet, working: HingeWorking) -> Iterator[list[Piece]]:
    index = sheet.focus
    loss = working.loss
    scores = sheet.scores
    if not sheet.uncovered(index):
        rule = tex(loss.series(scores.values[index], scores.labels[index]))
        # A true summation sign would make the line taller.
        yield [Tex("L = " + rule.replace(r"\sum", r"\Sigma"))]
        return
    charged = working.charged[index]
    known = charged[: sheet.uncovered(index)]
    result = _result(sheet, working)
    sign = working.terms_sign(index)
    term_in_full = cache(partial(working.term_in_full, index))

    def joined(equals: str, texts: list[str], is_cut: bool, colour: str) -> list[Piece]:
        first, *later = [*texts, "…"] if is_cut else texts
        if loss.combined_by == "sum" or not later:
            parts = [f" {equals} {first}", *(f" + {text}" for text in later)]
        else:
            *middle, last = later
            parts = [f" {equals} max({first}, ", *(f"{text}, " for text in middle), f"{last})"]
        return [Digits(part, colour) for part in parts]

    def in_full(classes: list[int]) -> list[Piece]:
        texts = list(map(term_in_full, classes))
        return [Tex("L"), *joined("=", texts, len(classes) < len(charged), "ink")]

    def worked(classes: list[int]) -> list[Piece]:
        texts = [working.term_text(working.terms.item(index, klass)) for klass in classes]
        if rest := [klass for klass in known if klass not in classes]:
            pooled = working.pooled_text(index, rest)
            texts.append(f"{pooled} (the other {len(rest)})" if len(rest) > 1 else pooled)
        return joined(sign, texts, len(known) < len(charged), "warm")

    # If not all terms fit, write the largest ones, which have the smallest score differences.
    differences = loss.leads(scores.values, scores.labels)[index]
    ranked = sorted(known, key=differences.item)
    choices = [ranked[:written] for written in (3, 2, 1) if written < len(known)]
    for classes in [known, *choices] if len(known) <= MOST_IN_FULL else choices:
        # A second line starts at the second equals sign, never in the middle of a sum.
        yield [*in_full(classes), BREAK, Digits("    "), *worked(classes), *result]
        yield [*in_full(classes), *worked(classes), *result]
    for added in (MOST_TERMS, 3, 1):
        yield [Tex("L"), *worked(known if len(known) <= added else ranked[:added]), *result]
    # With no terms shown, this one sign must also say whether they were rounded.
    yield [Tex("L"), Digits(" ≈") if sign == "≈" else result[0], *result[1:]]


def _probability_sums(sheet: ScoreSheet, working: ProbabilityWorking) -> Iterator[list[Piece]]:
    index = sheet.focus
    source = r"\log_{10}" if working.base_ten else r"\ln"
    start = Tex(rf"L = {{-}}{source}\,p_y")
    if sheet.uncovered(index) < (sheet.pieces - 1 if len(sheet.workings) > 1 else 1):
        yield [start, Words(", where "), Tex(r"p_y = e^{s_y} \,/\, \Sigma_j\, e^{s_j}")]
        return
    top, each, total = working.fraction(index)
    result = _result(sheet, working)
    log = f" {working.loss_sign(index)} {MINUS}{working.log}"
    share = [Digits(f"{log} {working.p_text(index, sheet.scores.labels[index])}", "warm")]
    share = share if sheet.uncovered(index) >= sheet.pieces - 1 else []
    for bottom in [f"({' + '.join(each)})", total] if len(each) > 1 else [total]:
        yield [start, Digits(f"{log}({top} / {bottom})"), *share, *result]
    yield [start, *share, *result]
    yield [start, *result]


def _result(sheet: ScoreSheet, working: Working) -> list[Piece]:
    index = sheet.focus
    if sheet.uncovered(index) < sheet.pieces:
        return [Digits(" ="), Words(GLUE + COVERED, "muted")]
    text = working.loss_text(working.losses[index])
    pieces: list[Piece] = [Digits(f" {working.loss_sign(index)}"), Words(GLUE + text, bold=True)]
    if (weight := sheet.scores.weights[index]) != 1:
        pieces += [
            Words(f";  weighted by {significant(weight, 6)}: ", "muted"),
            Words(working.loss_text(working.weighted[index]), bold=True),
        ]
    return pieces
