"""Which iterations to keep when there is space for only so many."""

from dataclasses import dataclass

MOST_PER_DOUBLING = 4


@dataclass(frozen=True)
class Spacing:
    """Every `stride`-th iteration, and more of the first ones, where training moves fastest.

    `early` is how many are kept each time that the iteration doubles, as from 64 to 128.
    Both are powers of two, so a longer run keeps a subset of what a shorter one kept.
    """

    stride: int
    early: int

    @classmethod
    def fit(cls, length: int, limit: int) -> "Spacing":
        """The finest spacing that keeps at most about `limit` of the iterations 0 to `length`."""
        early = MOST_PER_DOUBLING
        while early * 32 > limit and early:
            early //= 2
        evenly_spaced = max(1, limit - early * length.bit_length())
        return cls(1 << (length // evenly_spaced).bit_length(), early)

    def coarse(self, length: int) -> "Spacing":
        """A sparser spacing that has no regular stride, only `early` iterations per doubling."""
        return Spacing(1 << length.bit_length(), self.early)

    def gap_at(self, iteration: int) -> int:
        """The distance between kept iterations around this one."""
        if not self.early:
            return self.stride
        return min(self.stride, max(1, (1 << iteration.bit_length()) // (2 * self.early)))

    def floor(self, iteration: int) -> int:
        """The kept iteration at or before this one."""
        return iteration - iteration % self.gap_at(iteration)

    def next_after(self, iteration: int) -> int:
        return self.floor(iteration) + self.gap_at(iteration)
