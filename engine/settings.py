"""Every choice that shapes training. Controls, flags and saved files all derive from this."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeInt,
    TypeAdapter,
    create_model,
    field_validator,
)

from linearlens.engine.common.arrays import Ints
from linearlens.engine.common.errors import LensError
from linearlens.engine.data.batch_size import USUAL_BATCH
from linearlens.engine.features import FEATURES, InputsKey, inputs_key
from linearlens.engine.model.choice import LARGEST_VALUE as LARGEST_VALUE
from linearlens.engine.model.choice import Choice, Declaration
from linearlens.engine.model.choice import Span as Span
from linearlens.engine.model.imbalance import balanced_weights
from linearlens.engine.model.losses import LOSSES, Loss
from linearlens.engine.model.optimizers import OPTIMIZERS
from linearlens.engine.model.optimizers.base import Optimizer
from linearlens.engine.model.schedules import SCHEDULES, Schedule

FULL_BATCH = 1_000_000_000


@dataclass(frozen=True)
class Choices:
    """Marks a setting whose value is a key of `registry`."""

    registry: Mapping[Any, Any]

    def check(self, name: object) -> object:
        if name not in self.registry:
            raise ValueError(f"{name!r} is not one of {', '.join(map(str, self.registry))}")
        return name


class _Titled(NamedTuple):
    title: str


_RANGES = Choices({1: _Titled("0 to 1"), 255: _Titled("0 to 255")})
_LOSSES = Choices(LOSSES)
_OPTIMIZERS = Choices(OPTIMIZERS)
_FEATURES = Choices(FEATURES)
_SCHEDULES = Choices(SCHEDULES)
# The settings whose choices declare further settings of their own.
REGISTRIES: dict[str, Mapping[str, type[Choice]]] = {
    "loss": LOSSES,
    "optimizer": OPTIMIZERS,
    "schedule": SCHEDULES,
}
_Amount = Annotated[float, Field(ge=0, le=LARGEST_VALUE)]


class Declared(NamedTuple):
    """A setting that a loss, an optimizer or a schedule declares.

    `owner` is "loss", "optimizer" or "schedule".
    """

    owner: str
    annotation: Any
    declaration: Declaration

    def as_field(self) -> tuple[Any, Any]:
        """The setting's type and its `Field`, as pydantic's `create_model` takes them."""
        given = self.declaration
        described: dict[str, Any] = {"title": given.label, "description": given.help}
        if self.annotation is bool:
            return bool, Field(given.default, **described)
        if given.below is None:
            described["le"] = given.at_most
        else:
            described["lt"] = given.below
        number: Any = Annotated[self.annotation, given.usual]
        return number, Field(given.default, ge=given.at_least, **described)


def _declared_settings() -> dict[str, Declared]:
    found: dict[str, Declared] = {}
    for owner, registry in REGISTRIES.items():
        for choice in registry.values():
            for name, (annotation, declaration) in choice.declarations().items():
                declared = Declared(owner, annotation, declaration)
                if found.setdefault(name, declared) != declared:
                    raise TypeError(f"{choice.__name__}.{name} has the name of another setting.")
    return found


DECLARED = _declared_settings()


def with_options(name: str) -> tuple[str, ...]:
    """`name`, such as "loss", followed by the settings that its choices declare, like "margin"."""
    return name, *(each for each, declared in DECLARED.items() if declared.owner == name)


# The settings that steer the descent, but do not change the loss function.
DESCENT_SETTINGS = (
    *with_options("optimizer"),
    "learning_rate",
    *with_options("schedule"),
    "batch_size",
)

if TYPE_CHECKING:
    from linearlens.engine.model.losses.svm import Svm
    from linearlens.engine.model.optimizers.momentum import Momentum
    from linearlens.engine.model.schedules import Decay

    class _DeclaredFields(BaseModel):
        """The declared settings that code reads straight from `Settings`, listed for type checkers.

        A new setting needs no line here, since its loss or optimizer reads its own field.
        """

        margin: float = Svm.margin
        squared: bool = Svm.squared
        momentum: float = Momentum.momentum
        decay_steps: int = Decay.decay_steps

else:
    # Names such as "loss" get a placeholder here, which `Settings` overrides. That fixes the field
    # order, so each declared setting comes just after the choice that it belongs to.
    _DeclaredFields = create_model(
        "_DeclaredFields",
        **{
            name: DECLARED[name].as_field() if name in DECLARED else (Any, None)
            for name in (*with_options("loss"), *DESCENT_SETTINGS)
        },
    )


class Settings(_DeclaredFields):
    """Every choice that shapes training. It cannot be changed once it is made.

    A field that is not given takes the dataset's preset, if it has one, or else its default.

    Args:
        **fields: Any of the fields below, and any setting that a loss, an optimizer or a schedule
            declares, such as `margin`, `squared`, `momentum` and `decay_steps`.

    Example:
        >>> settings = Settings(loss="svm", margin=2, learning_rate=0.01)
        >>> settings.margin, settings.optimizer
        (2.0, 'sgd')
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    loss: Annotated[str, _LOSSES, AfterValidator(_LOSSES.check)] = Field(
        default="svm",
        title="Loss function",
        description="Turns an example's scores into one number that says how wrong they are. The "
        "SVM's hinge loss is zero once the margin is met; softmax's cross-entropy never is.",
    )
    optimizer: Annotated[str, _OPTIMIZERS, AfterValidator(_OPTIMIZERS.check)] = Field(
        default="sgd",
        title="Optimizer",
        description="How a gradient becomes a step. Stochastic gradient descent (SGD) uses it as "
        "it is. Others add momentum, or adapt the step size of each weight.",
    )
    learning_rate: Annotated[_Amount | None, Span(1e-5, 100, log=True)] = Field(
        default=None,
        title="Learning rate",
        description="The size of a step for each unit of gradient. Too small a one converges "
        "slowly, and too large a one diverges. If it is not given, it is chosen to suit the data.",
    )
    schedule: Annotated[str, _SCHEDULES, AfterValidator(_SCHEDULES.check)] = Field(
        default="constant",
        title="Schedule",
        description="How the learning rate decays as training goes on, so that early steps are "
        "large and late ones converge. It restarts when the learning rate, the schedule or T is "
        "set.",
    )
    batch_size: Annotated[int, Span(1, 10_000, log=True)] = Field(
        default=USUAL_BATCH,
        ge=1,
        le=FULL_BATCH,
        title="Batch size",
        description="How many examples each gradient is averaged over. A small mini-batch is "
        "cheap and noisy; the full batch is exact and costly.",
    )
    l2: Annotated[_Amount, Span(1e-6, 10, log=True)] = Field(
        default=1e-3,
        title="L2 regularization",
        description="The regularization strength λ on the sum of squared weights, also called "
        "weight decay. It favours small, evenly spread weights, and so smooth templates.",
    )
    l1: Annotated[_Amount, Span(1e-7, 1, log=True)] = Field(
        default=0.0,
        title="L1 regularization",
        description="The regularization strength λ on the sum of absolute weights. It pulls weak "
        "weights to zero, which makes the weights sparse.",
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
        description="Pixels run from 0 to this before the mean image is subtracted. CS231n's "
        "assignment uses 255. A change starts a new branch at step 0.",
    )
    bias: bool = Field(
        default=True,
        title="Train the bias",
        description="The bias, or intercept, is added to a class's score whatever the input.",
    )
    seed: int = Field(
        default=0,
        ge=0,
        lt=2**31,
        title="Seed",
        description="Fixes the random initialization and the shuffles, so that a run repeats.",
    )
    start_spread: Annotated[_Amount, Span(0, 2)] = Field(
        default=0.05,
        title="Initial scale",
        description="The typical size of a score under the random initial weights. With 0, all "
        "weights start at zero. It acts only at step 0.",
    )
    class_weights: tuple[_Amount, ...] | Literal["balanced"] | None = Field(
        default=None,
        title="Class weights",
        description="A factor on the loss of each class's examples, so some mistakes cost more. "
        "Balanced weights give every class the same total weight, however rare it is.",
    )
    trainable: tuple[tuple[NonNegativeInt, NonNegativeInt], ...] | None = Field(
        default=None,
        min_length=1,
        title="Trainable weights",
        description="Only these (class, input) weights train, and the rest are frozen. Input D "
        "is the bias.",
    )

    @field_validator("class_weights", mode="before")
    @classmethod
    def _check_class_weights(cls, given: object) -> object:
        """Validate here to give one error. Pydantic would give one for each type in the union."""
        if isinstance(given, str):
            if given != "balanced":
                raise ValueError(f"give 'balanced' or a number for each class, not {given!r}")
            return given
        return None if given is None else TypeAdapter(tuple[_Amount, ...]).validate_python(given)

    def __repr_args__(self) -> list[tuple[str | None, Any]]:
        """Show only the fields that differ from the defaults."""
        return list(self.differences(Settings()).items())

    def changed(self, **changes: Any) -> Self:
        """A checked copy with some fields changed."""
        return self.model_validate(dict(self) | changes)

    def over(self, presets: Mapping[str, Any]) -> Self:
        """These settings, with `presets` in the fields that were not given."""
        return self.changed(**{k: v for k, v in presets.items() if k not in self.model_fields_set})

    def for_classes(self, counts: Ints) -> Self:
        """These settings, with "balanced" class weights worked out for classes of these sizes."""
        if self.class_weights == "balanced":
            return self.changed(class_weights=balanced_weights(counts))
        if self.class_weights is not None and len(self.class_weights) != len(counts):
            raise LensError(f"Give {len(counts)} class weights, not {len(self.class_weights)}.")
        return self

    def differences(self, other: "Settings") -> dict[str, Any]:
        """The fields in which `other` differs, with their values in these settings."""
        return {name: value for name, value in self if value != getattr(other, name)}

    def applies(self, name: str) -> bool:
        """Whether a field has any effect, given the others."""
        if name in DECLARED:
            owner = DECLARED[name].owner
            return name in REGISTRIES[owner][getattr(self, owner)].reads()
        return name != "pixel_range" or FEATURES[self.features].is_raw

    @property
    def class_factors(self) -> tuple[float, ...] | None:
        """The class weights as numbers. "balanced" must first be resolved by `for_classes`."""
        if isinstance(self.class_weights, str):
            raise LensError("Balanced class weights depend on the data. Use a run's settings.")
        return self.class_weights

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


if _clashes := DECLARED.keys() & Settings.__annotations__.keys():
    raise TypeError(f"{_clashes.pop()} cannot be declared, as Settings already has that field.")

# The settings that one control or one flag can set.
SIMPLE_SETTINGS = [n for n in Settings.model_fields if n not in ("class_weights", "trainable")]


def choices_of(name: str) -> dict[Any, str]:
    """The title of each value that a setting can take; empty for a number or a switch."""
    marks = [mark for mark in Settings.model_fields[name].metadata if isinstance(mark, Choices)]
    return {key: entry.title for mark in marks for key, entry in mark.registry.items()}


def full_choices_of(name: str) -> dict[Any, str]:
    """The titles of `choices_of`, each with its other name, as in "Softmax (cross-entropy)"."""
    titles = choices_of(name)
    for key, choice in REGISTRIES.get(name, {}).items():
        if choice.also_called:
            titles[key] += f" ({choice.also_called})"
    return titles


def span_of(name: str) -> Span | None:
    """The range of a setting's slider, if it has one."""
    return next((m for m in Settings.model_fields[name].metadata if isinstance(m, Span)), None)
