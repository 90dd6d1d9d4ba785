"""Weights that were trained elsewhere, which a branch shows in place of training its own."""

from dataclasses import dataclass
from typing import NamedTuple

from linearlens.engine.common.arrays import Floats
from linearlens.engine.common.errors import LensError

MOST_SNAPSHOTS = 20_000
MOST_RECORDING_BYTES = 1_000_000_000
# This limit is on all the recordings of a run together, since a saved run must hold them all.
MOST_RECORDED_BYTES = 2_000_000_000
LONGEST_GAP = 1_000_000


class WrongStep(NamedTuple):
    """The first step, from 1, at which a student's function gave a wrong answer.

    Each array stacks three things: the student's numbers, the right ones, and 1 where they differ.
    `losses` is (3,) and `gradients` is (3, K, D + 1). Either is None if the function gave none.
    """

    step: int
    losses: Floats | None = None
    gradients: Floats | None = None


class Findings(NamedTuple):
    """What a recording shows. `mistakes` are short names, which the `remarks` explain."""

    ok: bool
    verdict: str
    remarks: list[str]
    mistakes: list[str]
    wrong_step: WrongStep | None = None


@dataclass(frozen=True, eq=False)
class Recording:
    """Weights that were trained elsewhere.

    `snapshots` are (K, D + 1) parameters at steps 0, `every`, 2 × `every` and so on.

    Between two snapshots the weights are those of the earlier one. `examples` is the size of the
    training split, which is needed to work out each step's batch.
    """

    snapshots: list[Floats]
    every: int
    examples: int
    findings: Findings

    @property
    def length(self) -> int:
        return (len(self.snapshots) - 1) * self.every

    @property
    def nbytes(self) -> int:
        return len(self.snapshots) * self.snapshots[0].nbytes

    def snapshot_step(self, iteration: int) -> int:
        """The step of the snapshot that is on show at an iteration."""
        return iteration - iteration % self.every


def check_size(count: int, bytes_each: int, advice: str) -> None:
    """Refuse a recording of too many snapshots, before any is made."""
    most = min(MOST_SNAPSHOTS, MOST_RECORDING_BYTES // bytes_each)
    if count > most:
        raise LensError(
            f"A recording of this model holds at most {most:,} snapshots, not {count:,}. {advice}"
        )
