"""What a user, a lesson or a saved file can set in the landscape."""

from typing import Annotated, Literal

from pydantic import Field

from linearlens.gui.panels.base import PanelOptions
from linearlens.gui.plots.camera import HIGHEST_TILT, LOWEST_TILT, Camera

LARGEST = 1e18

_Place = Annotated[float, Field(ge=-LARGEST, le=LARGEST)]


class LandscapeOptions(PanelOptions):
    view: Literal["run", "step", "weights"] = Field(
        default="run",
        description="The plane: of the whole run, of the next step, or of the two weights in the "
        "`trainable` setting.",
    )
    surface: Literal["loss", "zero-one", "both"] = Field(
        default="loss", description="The total loss, the 0-1 loss, or the two side by side."
    )
    on_batch: bool = Field(
        default=False, description="Compute the surface on the next batch alone."
    )
    centre: tuple[_Place, _Place] = Field(
        default=(0, 0), description="The middle of the frame, if `span` is given."
    )
    span: float = Field(
        default=0, ge=0, le=LARGEST, description="The frame's width; 0 keeps the path in view."
    )
    relief: bool = Field(default=False, description="Tilt the map into a surface in 3-D.")
    turn: float = Field(
        default=25,
        ge=-180,
        le=180,
        description="The azimuth of the 3-D view, in degrees anticlockwise from the bottom of "
        "the map.",
    )
    tilt: float = Field(
        default=38,
        ge=LOWEST_TILT,
        le=HIGHEST_TILT,
        description="The elevation of the 3-D view, in degrees; 90 is straight above.",
    )

    @property
    def camera(self) -> Camera:
        return Camera(1, self.turn, self.tilt) if self.relief else Camera()
