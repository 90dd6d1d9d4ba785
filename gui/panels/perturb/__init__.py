"""A small change to the eye is a large one to the pixels, and to the classifier."""

from linearlens.gui.panels.perturb.panel import PerturbPanel

__all__ = ["PerturbPanel"]
