"""The one-click command that turns on balanced class weights."""

from linearlens.engine.explain.results import class_listing
from linearlens.engine.explain.wording import significant
from linearlens.engine.model.imbalance import (
    balanced_weights,
    class_counts,
    has_balanced_weights,
    is_imbalanced,
    majority_class,
    minority_class,
)
from linearlens.engine.timeline.moment import Moment
from linearlens.gui.session.session import Session

TITLE = "Balance class weights"
TIP = "From the next step on, give every class the same total weight in the loss, however rare."


def can_balance(moment: Moment) -> bool:
    data = moment.data
    return is_imbalanced(data) and not has_balanced_weights(data, moment.settings.class_weights)


def balance_classes(session: Session) -> None:
    """Turn on balanced class weights.

    No prediction changes until the next step, so the user is told what to do next.
    """
    data = session.moment.data
    if not can_balance(session.moment):
        session.notify("The classes already count about equally.")
        return
    session.change(class_weights="balanced")
    if not session.playing:
        weights = balanced_weights(class_counts(data))
        rare = minority_class(data)
        ratio = significant(weights[rare] / weights[majority_class(data)], 2)
        text = f"Each {class_listing(data, [rare])} now counts {ratio} times as much. Train on."
        session.notify(text, "Play", session.play)
