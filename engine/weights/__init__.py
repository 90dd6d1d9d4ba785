"""Importing weights that were trained elsewhere.

A file of weights does not say how it is laid out, or how its inputs were preprocessed. So every
usual combination is tried on the data, and each is offered as an `Interpretation`.
"""

from linearlens.engine.weights.interpretations import Interpretation, read_weights

__all__ = ["Interpretation", "read_weights"]
