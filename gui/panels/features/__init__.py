"""The pipeline from an image, through its features and the classifier, to a prediction."""

from linearlens.gui.panels.features.panel import FeaturesPanel

__all__ = ["FeaturesPanel"]
