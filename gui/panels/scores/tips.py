"""What each cell of the table means."""

from linearlens.engine.explain.score_table import ScoreSheet
from linearlens.engine.explain.score_working import HingeWorking
from linearlens.engine.explain.wording import MINUS, significant
from linearlens.engine.model.losses import LOSSES
from linearlens.gui.panels.shared.corrections import with_file_and_hint

_GENERAL = (
    "Each stage is worked from the figures shown before it, so you can check it by hand. Training "
    "keeps every digit, so its loss can differ in the last place."
)
_PARTS = {
    "exp": "e to the power of the score: always positive, and larger for a larger score.",
    "p": "This class's share of the sum of the exponentials.",
}


def tip_for(sheet: ScoreSheet, row: int, column: int) -> str:
    """The tooltip of a cell of `sheet.grid`. The row and column are -1 where there is no cell."""
    scores = sheet.scores
    if sheet.question_at(row, column):
        return "Work this out, and then double-click or type to give your answer."
    if row > len(sheet.lines):
        return (
            "This loss is of the examples shown; the data loss is of all that train. The "
            "regularization loss penalizes large weights, and the total is their sum. "
            f"{sheet.caveat}"
        )
    if row < 0 or row == column == 0:
        return _GENERAL
    index, place = divmod(column - 1, len(sheet.parts))
    if row == 0:
        true, predicted = (sheet.names[k[index]] for k in (scores.labels, scores.predicted))
        about = f"{sheet.titles[index]}\nCorrect class: {true}\nPredicted: {predicted}"
        return with_file_and_hint(about, sheet.inputs.data, *sheet.examples[index])
    line = sheet.lines[row - 1]
    if line.kind == "others":
        return "The classes that there is no space for, added up."
    if line.klass is None:
        if line.kind == "weighted":
            return "The loss times the correct class's weight. Double-click a weight to change it."
        kinds = " and ".join(LOSSES[loss].title for loss in sheet.form.losses)
        return f"Each example's {kinds} loss. {_GENERAL}"
    if not column:
        return (
            f"{line.title}\nDouble-click to weight this class, and make its mistakes count "
            "for more."
        )
    if place:
        return _PARTS.get(sheet.parts[place]) or _hinge_tip(sheet)
    return (
        f"{line.title} scores {significant(scores.exact[index, line.klass], 7)} on "
        f"{sheet.titles[index]}.\nDouble-click or type to change it. The class's weights move as "
        "little as they can to give your score."
    )


def _hinge_tip(sheet: ScoreSheet) -> str:
    loss = next(each.loss for each in sheet.workings if isinstance(each, HingeWorking))
    sentences = [
        f"max(0, ε {MINUS} d), where d is the score difference: {loss.difference_meaning}."
    ]
    if len(loss.classes_with_terms(0, 2)) == 1:
        sentences.append("The correct class has no term.")
    if loss.power == 2:
        sentences.append("Each term is squared.")
    if loss.combined_by == "max":
        sentences.append("Only the largest term counts.")
    return " ".join(sentences)
