"""The lines of text that describe the confusion matrix's results."""

from linearlens.engine.analysis.predictions import SplitPredictions
from linearlens.engine.explain.results import class_listing
from linearlens.engine.explain.wording import fixed, percent, significant
from linearlens.engine.model.imbalance import is_imbalanced
from linearlens.gui.painting.typeset import Words
from linearlens.gui.panels.confusion.threshold_plots import Decision

UNDEFINED = "undefined"


def share_text(share: float | None, decimals: int = 1) -> str:
    return UNDEFINED if share is None else percent(share, decimals)


def accuracy_notes(heading: str, predictions: SplitPredictions, hint: str) -> list[str]:
    """Versions of the line under the title, the longest first."""
    data = predictions.inputs.data
    missed = predictions.never_predicted
    accuracy = f"{percent(predictions.accuracy)} correct"
    baseline = f", baseline {percent(predictions.baseline_accuracy)}"
    needed = baseline if is_imbalanced(data) else ""
    whole = f"{heading}: {accuracy} of {len(predictions.labels):,}"
    never = f" Never predicts {class_listing(data, missed, most=3)}." if missed else ""
    return [
        f"{whole}{baseline}.{never} {hint}",
        f"{whole}{needed}.{never} {hint}",
        f"{heading}: {accuracy}{needed}.{never} {hint}",
        f"{heading}: {accuracy}{needed}.{never}",
        f"{heading}: {accuracy}{needed}",
        heading,
    ]


def threshold_pieces(predictions: SplitPredictions, decision: Decision) -> list[list[Words]]:
    """Versions of the line that gives the threshold, precision and recall, the longest first."""
    ranking, threshold, _ = decision
    positive = ranking.positive
    number = fixed(threshold, ranking.decimals)
    opening = Words(f"Threshold {number}", "violet", True)
    probability = predictions.probability_at(threshold)
    as_probability = "" if probability is None else f" (p = {significant(probability, 2)})"
    precision = share_text(predictions.precision(positive), 0)
    recall = share_text(predictions.recall(positive), 0)
    figures = Words(f"precision {precision}, recall {recall}", bold=True)
    subject = Words(f"{as_probability}: for {ranking.names[0]}, ")
    scope = Words(". Only this panel uses the threshold; elsewhere it is 0.", "muted")
    brief = Words(". This panel only.", "muted")
    return [
        [opening, subject, figures, scope],
        [opening, subject, figures, brief],
        [opening, Words(": "), figures, brief],
        [opening, Words(", in this panel only", "muted")],
    ]
