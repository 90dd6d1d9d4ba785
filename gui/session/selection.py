"""What the user has picked. Every panel shows the same pick."""

from typing import Any, Literal, TypeAlias

from pydantic import BaseModel, ConfigDict, NonNegativeInt

from linearlens.engine.common.arrays import Pixels
from linearlens.engine.data.dataset import SplitName
from linearlens.engine.timeline.moment import Moment

Phase: TypeAlias = Literal["batch", "scores", "loss", "gradient", "update"]


class Selection(BaseModel):
    """One example is always picked. `column` picks an input, and with `klass` one weight."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    split: SplitName = "train"
    row: NonNegativeInt = 0
    klass: NonNegativeInt | None = None
    column: NonNegativeInt | None = None
    # The part of the next step that the step inspector is showing.
    phase: Phase | None = None

    def label(self, moment: Moment) -> int:
        """The picked example's correct class."""
        return int(moment.data.split(self.split).y[self.row])

    def class_in_focus(self, moment: Moment) -> int:
        """The picked class, or else the picked example's."""
        return self.label(moment) if self.klass is None else self.klass

    def within(self, moment: Moment) -> "Selection":
        """This selection without any example, class or input that the moment's data lacks."""
        classes, columns = moment.params.shape
        mended: dict[str, object] = {}
        if self.row >= len(moment.data.split(self.split)):
            mended |= {"split": "train", "row": 0}
        if self.klass is not None and self.klass >= classes:
            mended["klass"] = None
        if self.column is not None and self.column >= columns:
            mended["column"] = None
        return self.model_copy(update=mended) if mended else self


class Picks:
    """Holds the selection, and any picture that the user brought from outside the dataset."""

    def __init__(self) -> None:
        # Kept whole, so that a pick comes back with the data that has it.
        self._wanted = Selection()
        # This is as much of the wanted selection as the moment on show has.
        self.selection = self._wanted
        self.picture: Pixels | None = None

    def select(self, moment: Moment, **changes: Any) -> bool:
        """Change some fields of the selection. False if that changed nothing."""
        wanted = Selection.model_validate(dict(self.selection) | changes)
        # A phase is about an example of the next batch, so picking any other example ends it.
        picks_example = wanted.phase and "row" in changes and "phase" not in changes
        if picks_example and not (wanted.split == "train" and wanted.row in moment.next_batch):
            wanted = wanted.model_copy(update={"phase": None})
        if wanted == self._wanted:
            return False
        self._wanted = wanted
        self.fit_selection(moment)
        return True

    def fit_selection(self, moment: Moment) -> None:
        self.selection = self._wanted.within(moment)

    def drop_unfit_picture(self, moment: Moment) -> None:
        if self.picture is None:
            return
        fits = self.picture.shape == moment.data.shape
        if not (fits and moment.inputs.feature.can_describe(moment.data, self.picture)):
            self.picture = None
