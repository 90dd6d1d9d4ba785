"""k-means, step by step, with the labels hidden until asked for."""

from linearlens.gui.panels.clusters.panel import ClustersPanel

__all__ = ["ClustersPanel"]
