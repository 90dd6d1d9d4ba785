"""A lesson's text: formulas, emphasis, coloured terms, and `{names}` for live numbers."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial

from linearlens.engine.common.errors import LensError
from linearlens.engine.explain.wording import fixed, percent, significant
from linearlens.engine.model.imbalance import shown_baseline
from linearlens.engine.settings import DECLARED, span_of
from linearlens.engine.timeline.moment import Moment
from linearlens.engine.training.evaluation import Evaluation
from linearlens.gui.painting.formulas import svg_of
from linearlens.gui.painting.pictures import sign_colour
from linearlens.gui.painting.typeset import Digits, Piece, Tex, Words, marked_up
from linearlens.gui.theme.look import TEXT_COLOURS, Look, Theme

PLACEHOLDER = re.compile(r"\{([A-Za-z_][\w.]*)\}")
COLOUR = rf"(?:{'|'.join(TEXT_COLOURS)}|positive|negative|class\d|run[1-6])"
# A formula is matched too, so that the colours inside it are left to the typesetter.
COLOURED_WORDS = re.compile(rf"\$[^$]+\$|\\({COLOUR})\{{((?:\$[^$]+\$|\{{[\w.]*\}}|[^{{}}$])*)\}}")
COLOURED_TERM = re.compile(rf"\\({COLOUR})\{{")
UNKNOWN = "…"


def _declared_number(name: str, moment: Moment) -> str:
    value = getattr(moment.settings, name)
    return f"{value:,}" if isinstance(value, int) else significant(value)


# The live numbers that are always known, because they need no evaluation.
OF_THE_MOMENT: Mapping[str, Callable[[Moment], str]] = {
    "step": lambda m: f"{m.iteration:,}",
    "epoch": lambda m: significant(m.epoch, 3),
    "rate": lambda m: significant(m.state.rate),
    **{name: partial(_declared_number, name) for name in DECLARED if span_of(name)},
    "l2": lambda m: significant(m.settings.l2),
    "l1": lambda m: significant(m.settings.l1),
    "batch_size": lambda m: f"{min(m.settings.batch_size, len(m.data.train)):,}",
    "data": lambda m: m.data.name,
    "examples": lambda m: f"{len(m.data.train):,}",
    "classes": lambda m: f"{len(m.data.class_names):,}",
    "baseline_accuracy": lambda m: percent(shown_baseline(m.data)),
    "inputs": lambda m: f"{m.inputs.width:,}",
    "parameters": lambda m: f"{m.params.size:,}",
}
# `{loss}` is the current run's loss at this step. `{run1.loss}` is the first racer's loss at this
# step or, with no race, the first pinned run's final loss.
OF_AN_EVALUATION: Mapping[str, Callable[[Evaluation], str | None]] = {
    "steps": lambda e: f"{e.iteration:,}",
    "seen": lambda e: f"{e.seen:,}",
    "loss": lambda e: fixed(e.train.loss),
    "penalty": lambda e: fixed(e.penalty),
    "total": lambda e: fixed(e.total_loss),
    "train_accuracy": lambda e: percent(e.train.accuracy),
    "val_loss": lambda e: e.val and fixed(e.val.loss),
    "val_accuracy": lambda e: e.val and percent(e.val.accuracy),
    "balanced_accuracy": lambda e: (
        None if e.balanced_accuracy is None else percent(e.balanced_accuracy)
    ),
    "gap": lambda e: e.val and fixed(100 * (e.train.accuracy - e.val.accuracy), 1),
}


def value_of(name: str, moment: Moment) -> str | None:
    """A live number as text.

    It is None for a name that belongs to a panel, and while the number is being worked out.
    """
    owner, _, key = name.rpartition(".")
    if name in OF_THE_MOMENT:
        return OF_THE_MOMENT[name](moment)
    evaluation = None
    if not owner and (moment.is_measured or moment.iteration == moment.branch.length):
        evaluation = moment.evaluation
    elif number := _run_number(owner):
        evaluation = _evaluation_of_run(number, moment)
    return evaluation and OF_AN_EVALUATION[key](evaluation)


@cache
def named_colours(theme: Theme) -> dict[str, str]:
    """The colours that a lesson can name, as the panels use them."""
    look = Look(theme)
    return (
        {name: getattr(theme, name) for name in TEXT_COLOURS}
        | {"positive": sign_colour(look, 1).name(), "negative": sign_colour(look, -1).name()}
        | {f"class{klass}": look.class_colour(klass) for klass in range(10)}
        | {f"run{index + 1}": look.run_colour(index) for index in range(6)}
    )


def pieces_of(
    text: str, theme: Theme, value: Callable[[str], str], is_formula: bool = False
) -> list[Piece]:
    """Parse marked-up text into pieces to typeset. `value` gives the text for each `{name}`.

    Values are substituted after the markup is parsed, so that a class's name is never read as
    markup.
    """
    colours = named_colours(theme)
    pieces: list[Piece] = []
    for span, name in _spans(" ".join(text.split())):
        number_colour = colours[name or "accent"]
        for piece in marked_up(span, colours[name or "ink"]):
            if isinstance(piece, Tex):
                source = COLOURED_TERM.sub(
                    lambda m: rf"\textcolor{{{colours[m[1]]}}}{{", piece.text
                )
                pieces.append(replace(piece, text=source))
                continue
            for index, part in enumerate(PLACEHOLDER.split(piece.text)):
                if index % 2 and is_formula:
                    pieces.append(Digits(value(part), number_colour))
                elif index % 2:
                    pieces.append(Words(value(part), number_colour, bold=True))
                elif part:
                    pieces.append(replace(piece, text=part))
    return pieces


def check_text(text: str, panels: Sequence[str] = ()) -> str:
    """Validate a lesson's text, and return it.

    Raises `LensError` if a formula is not closed, or if a `{name}` is neither one of the run's
    numbers nor prefixed with one of `panels`.
    """

    def check_name(name: str) -> str:
        owner, _, key = name.rpartition(".")
        is_measure = key in OF_AN_EVALUATION and (not owner or _run_number(owner))
        if not (name in OF_THE_MOMENT or is_measure or owner in panels):
            known = ", ".join([*OF_THE_MOMENT, *OF_AN_EVALUATION])
            raise LensError(f"{{{name}}} is not a figure of a panel on show, nor one of {known}")
        return UNKNOWN

    if text.count("$") % 2:
        raise LensError("a formula that starts with $ is not closed")
    pieces_of(text, Look().theme, check_name)
    return text


def check_formulas(text: str) -> None:
    """Raise `LensError`, naming the cause, if a formula in the text cannot be typeset."""
    for piece in pieces_of(text, Look().theme, lambda name: UNKNOWN):
        if isinstance(piece, Tex):
            svg_of(piece.text)


def _spans(text: str) -> Iterator[tuple[str, str | None]]:
    """Each stretch of the text, with the name of its colour if it has one."""
    start = 0
    for match in COLOURED_WORDS.finditer(text):
        if match[1]:
            yield text[start : match.start()], None
            yield match[2], match[1]
            start = match.end()
    yield text[start:], None


def _evaluation_of_run(number: int, moment: Moment) -> Evaluation | None:
    runs = [(racer.branch, racer.state.iteration) for racer in moment.racers]
    runs += [(each, each.length) for each in moment.branches if each.pinned]
    if number > len(runs):
        return None
    branch, step = runs[number - 1]
    # During a race, evaluation lags behind training, so accept the latest one, as `value_of` does
    # for the current run.
    is_due = branch.is_measured_at(step) or (moment.racers and step == branch.length)
    return branch.evaluation_at(step) if is_due else None


def _run_number(owner: str) -> int | None:
    return int(owner[3:]) if re.fullmatch(r"run[1-9]", owner) else None
