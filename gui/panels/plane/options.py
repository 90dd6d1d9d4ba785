"""What can be set in the 2-D view."""

from typing import Literal

from pydantic import Field

from linearlens.gui.panels.base import PanelOptions


class PlaneOptions(PanelOptions):
    model: Literal["linear", "knn"] = Field(default="linear", description="Whose regions to show.")
    regions: bool = Field(default=True, description="Shade where each class is predicted.")
    margins: bool = Field(
        default=False, description="Show where a class wins by the SVM's margin ε."
    )
    arrows: bool = Field(default=False, description="Draw each class's weights as an arrow.")
    mistakes: bool = Field(default=True, description="Ring the points that are misclassified.")
    batch: bool = Field(default=True, description="Light up the next batch.")
    ring: bool = Field(
        default=True, description="Ring the selected point. Picking a point turns this on."
    )
    validation: bool = Field(default=False, description="Show the validation points, hollow.")
    k: int = Field(default=5, ge=1, le=100, description="How many neighbours vote.")
    metric: Literal["l1", "l2"] = Field(default="l2", description="The distance that kNN uses.")
    add: int = Field(default=-1, ge=-1, description="The class that a click adds; −1 for none.")
    tool: Literal["pick", "brush", "eraser", "line"] = Field(
        default="pick", description="What a drag does. The brush paints the class in `add`."
    )
    lift: bool = Field(
        default=False,
        description="Raise each point by the selected class's score minus the best other score, "
        "around a plane at 0.",
    )
    turn: float = Field(default=-20, description="The azimuth of the lifted view, in degrees.")
    tilt: float = Field(
        default=12, ge=0, le=90, description="The elevation of the lifted view, in degrees."
    )
    query: tuple[float, float] | None = Field(
        default=None, description="A place whose neighbours are shown, under kNN."
    )
    across: int = Field(default=0, ge=0, description="The column along the bottom.")
    up: int = Field(default=1, ge=0, description="The column up the side.")
    equal: bool = Field(
        default=True, description="Keep one scale on both axes, as arrows and kNN always do."
    )
