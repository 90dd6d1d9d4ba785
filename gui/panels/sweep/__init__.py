"""Choosing a setting by its accuracy on the validation split."""

from linearlens.gui.panels.sweep.panel import SweepPanel

__all__ = ["SweepPanel"]
