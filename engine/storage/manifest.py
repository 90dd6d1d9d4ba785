"""The schema of `manifest.json`. An array is named by its file in the zip, without `.npy`."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, JsonValue

from linearlens.engine.data.packing import PackedData
from linearlens.engine.settings import LARGEST_VALUE, Settings
from linearlens.engine.timeline.branch import LONGEST_NAME
from linearlens.engine.training.evaluation import Evaluation
from linearlens.engine.training.recording import LONGEST_GAP, MOST_SNAPSHOTS

FORMAT = "linearlens"
VERSION = 3
MANIFEST = "manifest.json"
# Limits on the decompressed size, against zip bombs. For a larger file, its own size is the limit.
MOST_MANIFEST_BYTES = 100_000_000
MOST_BYTES = 4_000_000_000

Count = Annotated[int, Field(ge=0, lt=2**53)]
PositiveCount = Annotated[int, Field(ge=1, lt=2**53)]
Share = Annotated[float, Field(ge=0, le=1)]


def _check_evaluation(evaluation: Evaluation) -> Evaluation:
    if not all(0 <= count < 2**53 for count in (evaluation.iteration, evaluation.seen)):
        raise ValueError("a count of steps or examples is out of range")
    accuracies = [each.accuracy for each in (evaluation.train, evaluation.val) if each]
    if not all(0 <= each <= 1 for each in (*accuracies, evaluation.balanced_accuracy or 0)):
        raise ValueError("an accuracy is not between 0 and 1")
    return evaluation


SavedEvaluation = Annotated[Evaluation, AfterValidator(_check_evaluation)]


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def of(cls, source: object, **given: Any) -> Self:
        """Build one from `source`, copying each field not given from its attribute of that name."""
        copied = {name: getattr(source, name) for name in cls.model_fields if name not in given}
        return cls(**copied, **given)


class Preamble(BaseModel):
    """The part that every version has."""

    format: Literal["linearlens"]
    version: int = Field(ge=1, strict=True)


class SavedWrongStep(_Part):
    step: PositiveCount
    losses: str | None
    gradients: str | None


class SavedFindings(_Part):
    ok: bool
    verdict: str
    remarks: list[str]
    mistakes: list[str]
    wrong_step: SavedWrongStep | None


class SavedRecording(_Part):
    snapshots: list[str] = Field(min_length=1, max_length=MOST_SNAPSHOTS)
    every: int = Field(ge=1, le=LONGEST_GAP)
    findings: SavedFindings


class SavedChange(_Part):
    iteration: Count
    settings: Settings
    rate: float = Field(ge=0, le=LARGEST_VALUE)
    params: str | None
    edited: bool
    recording: SavedRecording | None = None


class SavedState(_Part):
    """A training state in a saved file.

    `seen` and `earlier_seeds` are the state's place in the stream of batches, its `Cursor`.
    """

    iteration: Count
    params: str
    memory: list[str]
    memory_steps: Count
    schedule_start: Count = 0
    seen: Count
    earlier_seeds: list[tuple[Count, Count]]


class SavedBranch(_Part):
    """A branch in a saved file.

    `changes` are indices into `SavedTimeline.changes`. The last of `states` is the branch's end.
    """

    changes: list[Count] = Field(min_length=1)
    forked_at: Count
    pinned: bool
    # If None, the colour follows the branch's position in the list.
    colour: Count | None = None
    name: str = Field(default="", max_length=LONGEST_NAME)
    race: Count = 0
    deleted: bool = False
    states: list[SavedState] = Field(min_length=1)
    trace: str
    trace_stride: PositiveCount
    evaluations: list[SavedEvaluation]
    # The weights that edits overwrote, each as (iteration, change index).
    replaced: list[tuple[Count, Count]] = []


class SavedTrial(_Part):
    """A sweep's trial in a saved file.

    `value` is one setting's value, or an object of several. `model` is (change index, state).

    With its `settings` and `steps`, a trial that has no model can be trained again.
    """

    value: JsonValue
    train_accuracy: Share | None
    val_accuracy: Share | None
    features: str
    pixel_range: int = 1
    model: tuple[Count, SavedState] | None
    metric: str | None
    diverged_at: Count | None
    settings: Settings | None = None
    steps: Count = 0
    balanced_accuracy: Share | None = None
    never_predicted: tuple[Count, ...] = ()
    still_falling: bool = False


class _SavedExperiment(_Part):
    settings: Settings
    options: dict[str, JsonValue]


class SavedSweep(_SavedExperiment):
    kind: Literal["sweep"] = "sweep"
    name: str
    planned: PositiveCount
    train_count: PositiveCount
    trials: list[SavedTrial] = Field(min_length=1)


class SavedSearch(_SavedExperiment):
    kind: Literal["search"] = "search"
    losses: str
    accuracies: str
    params: str
    evaluation: SavedEvaluation


class SavedTimeline(_Part):
    data: PackedData
    # The names of `train_x`, `train_y` and so on. Versions of the data share those that are alike.
    data_arrays: dict[str, str]
    changes: list[SavedChange]
    branches: list[SavedBranch] = Field(min_length=1)
    branch: Count
    iteration: Count
    left_behind: Count | None
    experiments: list[Annotated[SavedSweep | SavedSearch, Field(discriminator="kind")]] = []


class Manifest(_Part):
    format: str = FORMAT
    version: int = VERSION
    timelines: list[SavedTimeline] = Field(min_length=1)
    timeline: Count
    # The window's layout and selection, which the engine carries without reading.
    view: dict[str, Any]
