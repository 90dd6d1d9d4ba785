"""The layout, panel options, selection and pen strokes that are saved with a run."""

from functools import cache
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError, create_model

from linearlens.engine import storage
from linearlens.engine.common.errors import LensError, describe
from linearlens.engine.common.progress import Progress, silent
from linearlens.engine.run import Run
from linearlens.gui.panels import PANELS, panel_class
from linearlens.gui.panels.base import PanelOptions
from linearlens.gui.plots.strokes import Strokes
from linearlens.gui.session.selection import Selection
from linearlens.gui.stage.layout import STANDARD, Layout, layout_for


@cache
def _holder_of(panel: str) -> type[BaseModel]:
    """A model that wraps a panel's options, so that a validation error names the panel."""
    fields: dict[str, Any] = {panel: (panel_class(panel).options_model, ...)}
    return create_model("Options", **fields)


def _check_options(options: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    for panel, values in options.items():
        if panel not in PANELS:
            raise ValueError(f"there is no panel {panel!r}")
        _holder_of(panel).model_validate({panel: values})
    return options


# For each panel, the options that are not at their default.
PanelChoices = Annotated[dict[str, dict[str, Any]], AfterValidator(_check_options)]


class View(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    layout: Layout = STANDARD
    options: PanelChoices = {}
    selection: Selection = Selection()
    ink: Strokes = ()

    @property
    def painting(self) -> list[list[int]]:
        """The pixels painted in the Paint panel. Like ink, they are stored outside the run."""
        return list(self.options.get("paint", {}).get("pixels", []))

    def options_of(self, panel: str) -> PanelOptions:
        """All of a panel's options, including those that are at their default."""
        options: PanelOptions = panel_class(panel).options_model(**self.options.get(panel, {}))
        return options


def open_run(path: Path, progress: Progress = silent) -> tuple[Run, View]:
    timelines, saved = storage.read(path, progress)
    try:
        usual = layout_for(timelines.current.data) or STANDARD
        view = View.model_validate({"layout": usual} | saved)
        for experiment in timelines.experiments:
            _check_options({experiment.kind: dict(experiment.options)})
    except ValidationError as error:
        raise LensError(f"{path.name} is damaged: {describe(error)}.") from error
    return Run.resume(timelines), view
