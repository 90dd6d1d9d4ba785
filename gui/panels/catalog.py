"""The list of panels. A panel is imported only when it is first shown."""

from typing import NamedTuple


class PanelEntry(NamedTuple):
    """A panel's title and subtitle. Its class is in `ID.py`, or in `ID/panel.py`."""

    title: str
    class_name: str
    subtitle: str = ""
    # False for a slide, which is empty unless a lesson gives it content.
    in_menus: bool = True


PANELS = {
    "curve": PanelEntry("Loss curve", "CurvePanel", "How the classifier is doing, step by step"),
    "landscape": PanelEntry("Loss landscape", "LandscapePanel", "The path of gradient descent"),
    "scores": PanelEntry("Score table", "ScoresPanel", "Each example’s scores and loss"),
    "hinge": PanelEntry(
        "Hinge and 0-1 loss", "HingePanel", "The loss against the score difference"
    ),
    "templates": PanelEntry("Templates", "TemplatesPanel", "What a class looks for"),
    "step": PanelEntry("One step, taken apart", "StepPanel"),
    "matrices": PanelEntry("Matrices", "MatricesPanel"),
    "softmax": PanelEntry("From scores to probabilities", "SoftmaxPanel"),
    "evidence": PanelEntry("Pixel × weight", "EvidencePanel"),
    "paint": PanelEntry("Paint", "PaintPanel", "Change an image or a template by hand"),
    "matches": PanelEntry("Best and worst matches", "MatchesPanel"),
    "worst": PanelEntry("Highest loss", "WorstPanel", "The examples that are classified worst"),
    "confusion": PanelEntry("Confusion matrix", "ConfusionPanel"),
    "pixels": PanelEntry("Pixel inspector", "PixelsPanel"),
    "perturb": PanelEntry("Same object, other numbers", "PerturbPanel"),
    "features": PanelEntry("Image features", "FeaturesPanel"),
    "network": PanelEntry("Pretrained network", "NetworkPanel"),
    "neighbours": PanelEntry("Nearest neighbours", "NeighboursPanel"),
    "clusters": PanelEntry("k-means clusters", "ClustersPanel"),
    "plane": PanelEntry("2-D view", "PlanePanel"),
    "descent": PanelEntry("One weight", "DescentPanel"),
    "search": PanelEntry("Random search", "SearchPanel"),
    "polynomial": PanelEntry("Polynomial fit", "PolynomialPanel"),
    "runs": PanelEntry("Runs compared", "RunsPanel", "Their settings and their results"),
    "sweep": PanelEntry("Validation sweep", "SweepPanel"),
    "dataset": PanelEntry("The dataset", "DatasetPanel", "Examples of each class"),
    "code": PanelEntry("Pseudocode", "CodePanel"),
    "title": PanelEntry("Title", "TitlePanel", in_menus=False),
    "points": PanelEntry("Points", "PointsPanel", in_menus=False),
    "picture": PanelEntry("Picture", "PicturePanel", in_menus=False),
    "derivation": PanelEntry("Derivation", "DerivationPanel", in_menus=False),
    "pipeline": PanelEntry("Pipeline", "PipelinePanel", in_menus=False),
    "page": PanelEntry("PDF page", "PagePanel", in_menus=False),
    "whiteboard": PanelEntry("Whiteboard", "WhiteboardPanel", in_menus=False),
}


def id_of(kind: type) -> str:
    return next(key for key, entry in PANELS.items() if entry.class_name == kind.__name__)
