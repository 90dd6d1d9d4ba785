"""The step inspector: the next step, one phase at a time."""

from linearlens.gui.panels.step.panel import StepPanel

__all__ = ["StepPanel"]
