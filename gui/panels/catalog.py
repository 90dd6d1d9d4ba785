"""The list of panels. A panel is imported only when it is first shown."""

from typing import NamedTuple


class Entry(NamedTuple):
    """The class is in `ID.py`, or in `ID/panel.py`. `gist` says plainly what it shows."""

    title: str
    class_name: str
    gist: str = ""
    # False for one that a lesson fills, which is of no use from a menu.
    in_menus: bool = True


PANELS = {
    "curve": Entry("Loss curve", "CurvePanel", "How the classifier is doing, step by step"),
    "landscape": Entry("Loss landscape", "LandscapePanel", "The weights’ path downhill"),
    "scores": Entry("Score table", "ScoresPanel", "Each example’s scores, and what they cost"),
    "hinge": Entry("Hinge and 0-1 loss", "HingePanel", "What a wrong or a narrow answer costs"),
    "templates": Entry("Templates", "TemplatesPanel", "What a class looks for"),
    "step": Entry("One step, taken apart", "StepPanel"),
    "matrices": Entry("Matrices", "MatricesPanel"),
    "softmax": Entry("From scores to probabilities", "SoftmaxPanel"),
    "evidence": Entry("Pixel × weight", "EvidencePanel"),
    "matches": Entry("Best and worst matches", "MatchesPanel"),
    "confusion": Entry("Confusion matrix", "ConfusionPanel"),
    "pixels": Entry("Pixel inspector", "PixelsPanel"),
    "perturb": Entry("Same object, other numbers", "PerturbPanel"),
    "features": Entry("Image features", "FeaturesPanel"),
    "neighbours": Entry("Nearest neighbours", "NeighboursPanel"),
    "clusters": Entry("k-means clusters", "ClustersPanel"),
    "plane": Entry("2-D view", "PlanePanel"),
    "descent": Entry("One weight", "DescentPanel"),
    "search": Entry("Random search", "SearchPanel"),
    "polynomial": Entry("Polynomial fit", "PolynomialPanel"),
    "runs": Entry("Runs compared", "RunsPanel", "What differs, and which is ahead"),
    "sweep": Entry("Validation sweep", "SweepPanel"),
    "dataset": Entry("The dataset", "DatasetPanel", "Examples of each class"),
    "code": Entry("Pseudocode", "CodePanel"),
    "title": Entry("Title", "TitlePanel", in_menus=False),
    "points": Entry("Points", "PointsPanel", in_menus=False),
    "picture": Entry("Picture", "PicturePanel", in_menus=False),
    "derivation": Entry("Derivation", "DerivationPanel", in_menus=False),
    "pipeline": Entry("Pipeline", "PipelinePanel", in_menus=False),
}


def id_of(kind: type) -> str:
    return next(key for key, entry in PANELS.items() if entry.class_name == kind.__name__)
