"""The step inspector: the next step, one phase at a time."""
