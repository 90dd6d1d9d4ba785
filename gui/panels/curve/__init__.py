"""Loss or accuracy against time, for this run and those beside it."""
