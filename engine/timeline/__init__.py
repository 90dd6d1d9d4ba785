"""The history of a run: its branches, their checkpoints and their curves.

From the outside in: a run's `Timelines` hold a `History` for each version of its data. A `History`
holds `Branch`es, and a `Playhead` for each that is being trained or replayed. The `Editor` makes
all changes to them, and a `Moment` is a read-only picture of them for the panels.
"""
