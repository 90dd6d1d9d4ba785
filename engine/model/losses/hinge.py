"""The base of the hinge losses, which have a term of max(0, ε − d) for each class.

Here d is the score difference that `Loss.score_differences` gives, such as s_y − s_j.
"""

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from linearlens.engine.common.arrays import Floats, Ints
from linearlens.engine.model.choice import Span, setting
from linearlens.engine.model.formula import Equation, Formula, Number, Series, call
from linearlens.engine.model.losses.base import Loss


@dataclass(frozen=True)
class HingeLoss(Loss):
    margin: float = setting(
        1.0,
        "Margin ε",
        "How far the correct class's score must exceed an incorrect class's for that hinge term to "
        "be zero.",
        Span(0, 5),
        sweep=(0.0, 0.3, 1.0, 3.0, 10.0),
    )

    stages = ("hinge",)
    # How the terms are combined into the loss, and the index that is written under the Σ or max.
    combined_by: ClassVar[Literal["sum", "max"]] = "sum"
    over: ClassVar[str] = "j≠y"

    @property
    def power(self) -> int:
        """The power to which each term is raised: 2 for a squared hinge, and otherwise 1."""
        return 1

    def term_loss(self, differences: Floats) -> Floats:
        shortfall: Floats = np.maximum(self.margin - differences, 0)
        return shortfall if self.power == 1 else shortfall**self.power

    def terms(self, scores: Floats, labels: Ints) -> Floats:
        """(N, K): each class's hinge, with 0 for a class that has no term."""
        terms = self.term_loss(self.score_differences(scores, labels))
        if not self.correct_class_has_term:
            terms[np.arange(len(labels)), labels] = 0
        return terms

    def terms_of(self, scores: Floats, label: int) -> Floats:
        """The (K,) hinge terms of one example."""
        terms: Floats = self.terms(scores[None], np.array([label]))[0]
        return terms

    def combine(self, terms: Floats) -> Floats:
        losses: Floats = terms.sum(axis=-1) if self.combined_by == "sum" else terms.max(axis=-1)
        return losses

    def values(self, scores: Floats, labels: Ints) -> Floats:
        return self.combine(self.terms(scores, labels))

    def term_working(self, scores: Floats, label: int, klass: int) -> Formula:
        """The formula of one class's hinge term."""
        gap = Number(scores.item(klass), "s_j") - Number(scores.item(label), "s_y")
        term = call("max", 0, gap + Number(self.margin, "ε"))
        return term if self.power == 1 else term**self.power

    def series(self, scores: Floats, label: int) -> Series:
        """The formula of one example's loss, as the sum or the maximum of its hinge terms."""
        classes = self.classes_with_terms(label, len(scores))
        terms = self.terms_of(scores, label)[classes].tolist()
        return Series(
            self.combined_by,
            self.over,
            terms,
            lambda place: self.term_working(scores, label, classes[place]),
        )

    def working(self, scores: Floats, label: int) -> list[Equation]:
        loss = Number(self.value(scores, label), "L_i")
        return [Equation("Example’s loss", loss, self.series(scores, label))]
