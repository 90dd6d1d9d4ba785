"""The pixel inspector's options, and the values that it shows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from pydantic import Field

from linearlens.engine.common.arrays import Array, Pixels
from linearlens.engine.explain.wording import fixed
from linearlens.engine.model.inputs import Inputs
from linearlens.gui.painting.pictures import signed_pixels
from linearlens.gui.panels.shared.subject import Subject, SubjectOptions
from linearlens.gui.theme.look import Theme

CHANNELS = ("red", "green", "blue")
FEWEST_CELLS = 3


class PixelsOptions(SubjectOptions):
    view: Literal["zoom", "channels", "vector"] = Field(
        default="zoom", description="Magnify the image, split its channels, or unroll it."
    )
    zoom: float = Field(default=5, ge=1, le=256, description="How many times to magnify.")
    down: float = Field(
        default=0.5, ge=0, le=1, description="The window's middle, from the top (0) to the bottom."
    )
    across: float = Field(
        default=0.5, ge=0, le=1, description="The window's middle, from the left (0) to the right."
    )
    preprocessed: bool = Field(
        default=False, description="Show the values as the classifier sees them."
    )
    entry: int = Field(
        default=-1,
        ge=-1,
        description="The picked value's place in the vector, where it is not one of the "
        "classifier's inputs. At −1 it is in the window's middle.",
    )


@dataclass(frozen=True)
class PixelContent:
    """What the pixel inspector shows.

    If `inputs` is given, the values are preprocessed as the classifier sees them. `picked` is an
    index into the flattened image.
    """

    subject: Subject
    options: PixelsOptions
    inputs: Inputs | None
    picked: int | None

    @cached_property
    def values(self) -> Array:
        """The (H, W, C) values to show, which are preprocessed if `inputs` is given."""
        image = self.subject.image
        return self.inputs.transform(image[None]).reshape(image.shape) if self.inputs else image

    @cached_property
    def window(self) -> tuple[slice, slice]:
        """The rows and the columns that are magnified."""
        height, width, _ = self.subject.image.shape
        side = max(FEWEST_CELLS, round(max(height, width) / self.options.zoom))

        def span(size: int, middle: float) -> slice:
            count = min(side, size)
            start = min(max(0, int(middle * size - count / 2 + 0.5)), size - count)
            return slice(start, start + count)

        return span(height, self.options.down), span(width, self.options.across)

    @cached_property
    def entry(self) -> int:
        """The flat index of the value in focus: the picked one, or else the window's middle."""
        if self.picked is not None:
            return self.picked
        row, column = ((span.start + span.stop) // 2 for span in self.window)
        return self.entry_at(row, column)

    @property
    def place(self) -> tuple[int, int, int]:
        """The row, column and channel of `entry`."""
        row, column, channel = np.unravel_index(self.entry, self.subject.image.shape)
        return int(row), int(column), int(channel)

    @property
    def shows_entry(self) -> bool:
        return all(s.start <= at < s.stop for s, at in zip(self.window, self.place, strict=False))

    def entry_at(self, row: int, column: int, channel: int = 0) -> int:
        return int(np.ravel_multi_index((row, column, channel), self.subject.image.shape, "clip"))

    def text(self, value: float) -> str:
        return fixed(value) if self.inputs else str(int(value))

    def colours(self, theme: Theme, channel: int | None = None) -> Pixels:
        """(H, W, 3): the whole image, or one channel of it in its own colour."""
        if self.inputs:
            values = self.values if channel is None else self.values[..., channel]
            return signed_pixels(values, theme, float(np.abs(self.values).max()))
        image = self.subject.image
        if image.shape[2] == 1:
            return image.repeat(3, axis=2)
        return image if channel is None else image * np.eye(3, dtype=np.uint8)[channel]
