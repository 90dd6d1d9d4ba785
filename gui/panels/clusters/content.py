"""One step of k-means, with what the panel says about it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from linearlens.engine.analysis.queries import SampledRows
from linearlens.engine.clusters import Clustering
from linearlens.engine.common.arrays import Ints
from linearlens.engine.data.listing import counted
from linearlens.engine.explain.wording import percent, significant
from linearlens.engine.model.inputs import Inputs

MOST_LISTED = 6


@dataclass(frozen=True, eq=False)
class ClusterContent:
    """What the clusters panel shows.

    `reveal` is whether the labels are shown. `selected` is the selected example's index in the
    sample, or None.
    """

    inputs: Inputs
    sample: SampledRows
    state: Clustering
    reveal: bool
    selected: int | None

    @cached_property
    def counts(self) -> Ints:
        """How many members of each class each cluster has, as (clusters, classes)."""
        return self.state.label_counts(self.sample.labels, len(self.inputs.data.class_names))

    @cached_property
    def inertia(self) -> str | None:
        if (inertia := self.state.inertia) is None:
            return None
        return f"{inertia:,.0f}" if inertia >= 1000 else significant(inertia, 4)

    @cached_property
    def purity(self) -> str | None:
        return percent(self.state.purity(self.sample.labels)) if self.state.steps else None

    def majority(self, cluster: int) -> tuple[int, str] | None:
        """A cluster's commonest class and its share, once the labels are on show."""
        counts = self.counts[cluster]
        if not (self.reveal and counts.any()):
            return None
        return int(counts.argmax()), percent(counts.max() / counts.sum(), 0)

    def about(self, cluster: int) -> str:
        """A cluster's tooltip."""
        counts = self.counts[cluster]
        names = self.inputs.data.class_names
        if not self.state.steps:
            return f"Centroid {cluster + 1} starts on one of the examples."
        members = counted(counts.sum(), "example")
        lines = [f"Cluster {cluster + 1}: {members}. Their mean is its next centroid."]
        commonest = np.argsort(-counts, kind="stable")[: MOST_LISTED * self.reveal]
        return "\n".join(lines + [f"{names[k]}: {counts[k]:,}" for k in commonest if counts[k]])
