"""Every choice that shapes training. Controls, flags and saved files all derive from this."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, NonNegativeInt

from linearlens.engine.features import FEATURES, InputsKey, inputs_key
from linearlens.engine.model.choice import Choice
from linearlens.engine.model.losses import LOSSES, Loss
from linearlens.engine.model.optimizers import OPTIMIZERS
from linearlens.engine.model.optimizers.base import Optimizer
from linearlens.engine.model.schedules import SCHEDULES, Schedule

LARGEST_VALUE = 1e9
FULL_BATCH = 1_000_000_000


@dataclass(frozen=True)
class Choices:
    """Marks a setting whose value is a key of `registry`."""

    registry: Mapping[Any, Any]

    def check(self, name: object) -> object:
        if name not in self.registry:
            raise ValueError(f"{name!r} is not one of {', '.join(map(str, self.registry))}")
        return name


@dataclass(frozen=True)
class Span:
    """The range that is usual for a number, which a slider covers. Others can be typed."""

    low: float
    high: float
    log: bool = False


class _Titled(NamedTuple):
    title: str


_RANGES = Choices({1: _Titled("0 to 1"), 255: _Titled("0 to 255")})
_LOSSES = Choices(LOSSES)
_OPTIMIZERS = Choices(OPTIMIZERS)
_FEATURES = Choices(FEATURES)
_SCHEDULES = Choices(SCHEDULES)
# The settings whose choices read further settings of their own.
_READERS: dict[str, Mapping[str, type[Choice]]] = {
    "loss": LOSSES,
    "optimizer": OPTIMIZERS,
    "schedule": SCHEDULES,
}
_Amount = Annotated[float, Field(ge=0, le=LARGEST_VALUE)]


class Settings(BaseModel):
    """A field that is not given takes the dataset's preset, if it has one, or the default here."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    loss: Annotated[str, _LOSSES, AfterValidator(_LOSSES.check)] = Field(
        default="svm",
        title="Loss",
        description="How wrong scores become one number. The SVM is content once the true class "
        "leads by the margin; softmax always wants a larger lead.",
    )
    margin: Annotated[_Amount, Span(0, 5)] = Field(
        default=1.0,
        title="Margin ε",
        description="How far the true class must lead each other class before the SVM stops "
        "charging for it.",
    )
    squared: bool = Field(
        default=False,
        title="Squared hinge",
        description="Square each SVM term, so that large mistakes cost far more than small ones.",
    )
    optimizer: Annotated[str, _OPTIMIZERS, AfterValidator(_OPTIMIZERS.check)] = Field(
        default="sgd",
        title="Optimizer",
        description="How a gradient becomes a step. Some rules build up speed, and some give "
        "each weight its own step size.",
    )
    momentum: Annotated[float, Span(0, 0.99)] = Field(
        default=0.9,
        ge=0,
        lt=1,
        title="Momentum μ",
        description="The share of the last velocity that carries into the next step.",
    )
    learning_rate: Annotated[_Amount | None, Span(1e-5, 100, log=True)] = Field(
        default=None,
        title="Rate",
        description="The length of a step for each unit of gradient. Too small crawls, too large "
        "overshoots. If not given, it is chosen to suit the data.",
    )
    schedule: Annotated[str, _SCHEDULES, AfterValidator(_SCHEDULES.check)] = Field(
        default="constant",
        title="Schedule",
        description="How the rate falls as training goes on, so that early steps are bold and "
        "late ones settle. It starts afresh when the rate, the schedule or T is set.",
    )
    decay_steps: Annotated[int, Span(10, 10_000, log=True)] = Field(
        default=500,
        ge=1,
        le=FULL_BATCH,
        title="Decay steps T",
        description="The steps after which the rate has halved or, on the cosine, reached zero.",
    )
    batch_size: Annotated[int, Span(1, 10_000, log=True)] = Field(
        default=200,
        ge=1,
        le=FULL_BATCH,
        title="Batch size",
        description="How many examples each gradient is averaged over. Few are cheap and noisy; "
        "the whole set is exact and costly.",
    )
    l2: Annotated[_Amount, Span(1e-6, 10, log=True)] = Field(
        default=1e-3,
        title="L2 penalty",
        description="The charge on the sum of squared weights. It favours small, evenly spread "
        "weights, and so smooth templates.",
    )
    l1: Annotated[_Amount, Span(1e-7, 1, log=True)] = Field(
        default=0.0,
        title="L1 penalty",
        description="The charge on the sum of absolute weights. It pulls weak weights to zero.",
    )
    features: Annotated[str, _FEATURES, AfterValidator(_FEATURES.check)] = Field(
        default="pixels",
        title="Features",
        description="What the classifier sees of an example. Other features need other weights, so "
        "a change starts a new branch at step 0.",
    )
    pixel_range: Annotated[int, _RANGES, AfterValidator(_RANGES.check)] = Field(
        default=1,
        title="Pixel range",
        description="Pixels run from 0 to this before the mean image is taken off. CS231n's "
        "assignment uses 255. A change starts a new branch at step 0.",
    )
    bias: bool = Field(
        default=True,
        title="Train the bias",
        description="The bias is a head start for each class, whatever the image.",
    )
    seed: int = Field(
        default=0,
        ge=0,
        lt=2**31,
        title="Seed",
        description="Fixes the random start and the shuffles. The same seed gives the same run.",
    )
    start_spread: Annotated[_Amount, Span(0, 2)] = Field(
        default=0.05,
        title="Starting spread",
        description="The typical size of a score under the random starting weights; 0 starts "
        "with all weights at zero. It acts at step 0.",
    )
    class_weights: tuple[_Amount, ...] | None = Field(
        default=None,
        title="Class weights",
        description="A factor on the loss of each class's examples, to make some mistakes dearer.",
    )
    trainable: tuple[tuple[NonNegativeInt, NonNegativeInt], ...] | None = Field(
        default=None,
        min_length=1,
        title="Weights that train",
        description="Only these (class, input) weights train; input D is the bias.",
    )

    def __repr_args__(self) -> list[tuple[str | None, Any]]:
        """Only the fields that differ from the defaults."""
        return list(self.differences(Settings()).items())

    def changed(self, **changes: Any) -> Self:
        """A checked copy with some fields changed."""
        return self.model_validate(dict(self) | changes)

    def over(self, presets: Mapping[str, Any]) -> Self:
        """These settings, with `presets` in the fields that were not given."""
        return self.changed(**{k: v for k, v in presets.items() if k not in self.model_fields_set})

    def differences(self, other: "Settings") -> dict[str, Any]:
        """This one's value of each field in which `other` differs."""
        return {name: value for name, value in self if value != getattr(other, name)}

    def applies(self, name: str) -> bool:
        """Whether a field has any effect, given the others."""
        for owner, registry in _READERS.items():
            if name in with_options(owner)[1:]:
                return name in registry[getattr(self, owner)].reads()
        return name != "pixel_range" or FEATURES[self.features].is_raw

    @property
    def inputs_key(self) -> InputsKey:
        return inputs_key(self.features, self.pixel_range)

    @property
    def loss_function(self) -> Loss:
        return LOSSES[self.loss].under(self)

    @property
    def update_rule(self) -> Optimizer:
        return OPTIMIZERS[self.optimizer].under(self)

    @property
    def rate_schedule(self) -> Schedule:
        return SCHEDULES[self.schedule].under(self)


def with_options(name: str) -> tuple[str, ...]:
    """A setting such as "loss", then each setting that some choice of it reads."""
    return name, *dict.fromkeys(read for each in _READERS[name].values() for read in each.reads())


# Those that steer the descent, and leave the loss that is descended as it is.
DESCENT_SETTINGS = (
    *with_options("optimizer"),
    "learning_rate",
    *with_options("schedule"),
    "batch_size",
)
# Those that one control or one flag can set.
SIMPLE_SETTINGS = [n for n in Settings.model_fields if n not in ("class_weights", "trainable")]


def choices_of(name: str) -> dict[Any, str]:
    """The title of each value that a setting can take; empty for a number or a switch."""
    marks = [mark for mark in Settings.model_fields[name].metadata if isinstance(mark, Choices)]
    return {key: entry.title for mark in marks for key, entry in mark.registry.items()}


def span_of(name: str) -> Span | None:
    return next((m for m in Settings.model_fields[name].metadata if isinstance(m, Span)), None)
